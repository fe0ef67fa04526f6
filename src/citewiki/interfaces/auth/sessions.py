"""Keeps the sessions of signed-in browsers.

A cookie holds the id of a session and never the token, so it is worthless once the user has signed out.
"""

import secrets
import time
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response

_LIFETIME_SECONDS = 14 * 24 * 3600
_MAX_SESSIONS_PER_TOKEN = 20


@dataclass(frozen=True)
class _Session:
    token_digest: str
    expires_at: float


class Sessions:
    """The open sessions of one server. They are held in memory, the oldest first."""

    def __init__(self, cookie_name: str, *, secure: bool) -> None:
        # Browsers accept a cookie with this prefix only over HTTPS, and only from the host itself.
        self._cookie_name = f"__Host-{cookie_name}" if secure else cookie_name
        self._secure = secure
        self._sessions: dict[str, _Session] = {}

    def find_token_digest(self, request: Request) -> str | None:
        """Return the hash of the token with which a request's browser signed in."""
        session = self._sessions.get(self._session_id(request))
        if session is None or session.expires_at <= time.time():
            return None
        return session.token_digest

    def begin(self, token_digest: str, response: Response) -> None:
        """Open a session and set its cookie. A token that has too many sessions loses its oldest one."""
        earlier_ids = []
        for session_id, session in self._sessions.items():
            if session.token_digest == token_digest:
                earlier_ids.append(session_id)
        if len(earlier_ids) >= _MAX_SESSIONS_PER_TOKEN:
            del self._sessions[earlier_ids[0]]

        new_id = secrets.token_urlsafe(32)
        self._sessions[new_id] = _Session(token_digest, expires_at=time.time() + _LIFETIME_SECONDS)
        response.set_cookie(
            self._cookie_name, new_id, max_age=_LIFETIME_SECONDS, secure=self._secure, httponly=True
        )

    def end(self, request: Request, response: Response) -> None:
        self._sessions.pop(self._session_id(request), None)
        response.delete_cookie(self._cookie_name, secure=self._secure, httponly=True)

    def _session_id(self, request: Request) -> str:
        return request.cookies.get(self._cookie_name, "")
