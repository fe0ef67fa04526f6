"""What every request and reply passes: the limit on size, and the browser's security policy."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewiki.operations.html.environment import POLICY

LARGEST_UPLOAD = 100 << 20
TOO_LARGE = (
    f"The reader takes up to {LARGEST_UPLOAD >> 20} MB at a time. "
    "Send fewer files, or add this one with `citewiki ingest`."
)
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class SecurityMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            receive, send = _limited(receive, Headers(scope=scope)), _with_headers(send)
        await self._app(scope, receive, send)


def _limited(receive: Receive, headers: Headers) -> Receive:
    """A body that is announced as too large is refused before any of it is read."""
    announced, received = int(headers.get("content-length", 0)), 0

    async def limited() -> Message:
        nonlocal received
        if max(announced, received) <= LARGEST_UPLOAD:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= LARGEST_UPLOAD:
                return message
        raise HTTPException(413, TOO_LARGE)

    return limited


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
