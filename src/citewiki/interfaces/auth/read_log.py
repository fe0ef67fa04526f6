"""Implements `--log-reads`, which logs a line for each authenticated request."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewiki.interfaces.auth.middleware import user_of
from citewiki.store.access import read_log
from citewiki.text.sentences import one_line, shorten

_MAX_BODY_BYTES = 64 * 1024
_MAX_LINE_LENGTH = 500
_LOGGED_FIELDS = ("method", "name", "uri", "query", "q", "question", "statement", "page", "source")
"""These fields of a body say what was asked for. Other fields may hold a password or a whole document."""


class ReadLogMiddleware:
    """Logs each request before its response starts, so that nothing is served without being logged."""

    def __init__(self, app: ASGIApp, root: Path) -> None:
        self._app = app
        self._root = root
        read_log.create(root)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith("/static/"):
            await self._app(scope, receive, send)
            return
        body = bytearray()

        async def receive_and_copy() -> Message:
            message = await receive()
            body.extend(message.get("body", b"")[: _MAX_BODY_BYTES - len(body)])
            return message

        async def log_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._log(scope, bytes(body), status=message["status"])
            await send(message)

        await self._app(scope, receive_and_copy, log_and_send)

    def _log(self, scope: Scope, body: bytes, *, status: int) -> None:
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        user = user_of(scope) or ""
        read_log.append(self._root, read_log.Read(time, user, _describe_request(scope, body), status))


def _describe_request(scope: Scope, body: bytes) -> str:
    """Return one line with a request's method, its path, its query and the logged fields of its body."""
    fields = parse_qsl(scope["query_string"].decode(errors="replace"))
    content_type = dict(scope["headers"]).get(b"content-type", b"")
    if b"urlencoded" in content_type:
        form = dict(parse_qsl(body.decode(errors="replace")))
        fields += _logged_fields(form)
    with suppress(ValueError, RecursionError):
        fields += _logged_fields(json.loads(body))

    parts = [scope["method"], scope["path"]]
    for name, value in fields:
        parts.append(f"{name}: {value}")
    # JSON can hold lone surrogates, which cannot be written to the log.
    line = " ".join(parts).encode(errors="replace").decode()
    return shorten(one_line(line), _MAX_LINE_LENGTH)


def _logged_fields(data: object) -> list[tuple[str, str]]:
    """Return the fields to log. MCP nests a tool's arguments under `params` and `arguments`."""
    if not isinstance(data, dict):
        return []
    fields = [(name, data[name]) for name in _LOGGED_FIELDS if isinstance(data.get(name), str)]
    return fields + _logged_fields(data.get("params")) + _logged_fields(data.get("arguments"))
