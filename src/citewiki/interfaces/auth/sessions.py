"""Signed-in browsers. A cookie names a session and never holds the token, so signing out ends it."""

import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

_LIFE_SECONDS = 14 * 24 * 3600
_MOST_FOR_A_TOKEN = 20


class Sessions:
    def __init__(self, name: str, *, secure: bool) -> None:
        self._cookie, self._secure = f"{'__Host-' * secure}{name}", secure
        self._open: dict[str, tuple[str, float]] = {}
        """The hash of each session's token, and when the session ends."""

    def token_of(self, request: Request) -> str | None:
        digest, end = self._open.get(request.cookies.get(self._cookie, ""), (None, 0))
        return digest if time.time() < end else None

    def begin(self, digest: str, response: Response) -> None:
        earlier = [session for session, (own, _) in self._open.items() if own == digest]
        if len(earlier) >= _MOST_FOR_A_TOKEN:
            del self._open[earlier[0]]
        session = secrets.token_urlsafe(32)
        self._open[session] = (digest, time.time() + _LIFE_SECONDS)
        response.set_cookie(self._cookie, session, _LIFE_SECONDS, secure=self._secure, httponly=True)

    def end(self, request: Request, response: Response) -> None:
        self._open.pop(request.cookies.get(self._cookie, ""), None)
        response.delete_cookie(self._cookie, secure=self._secure, httponly=True)
