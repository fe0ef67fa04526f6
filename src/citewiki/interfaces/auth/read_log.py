"""`--log-reads`: a line for each request that the guard lets through."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewiki.interfaces.auth.middleware import user_of
from citewiki.store.access import read_log
from citewiki.text.sentences import one_line, shorten

_LARGEST_BODY, _LONGEST_LINE = 64 << 10, 500
_TELLING = ("method", "name", "uri", "query", "q", "question", "statement", "page", "source")
"""The fields that say what was asked for. Others may hold a password or a whole text."""


class ReadLog:
    """The line is written before the answer starts, so nothing is served unlogged."""

    def __init__(self, app: ASGIApp, root: Path) -> None:
        self._app, self._root = app, root
        read_log.create(root)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()

        async def overhear() -> Message:
            message = await receive()
            body.extend(message.get("body", b"")[: _LARGEST_BODY - len(body)])
            return message

        async def note(message: Message) -> None:
            if message["type"] == "http.response.start":
                time = datetime.now().astimezone().isoformat(timespec="seconds")
                read = read_log.Read(
                    time, user_of(scope) or "", _asked(scope, bytes(body)), message["status"]
                )
                read_log.append(self._root, read)
            await send(message)

        is_logged = scope["type"] == "http" and not scope["path"].startswith("/static/")
        await (self._app(scope, overhear, note) if is_logged else self._app(scope, receive, send))


def _asked(scope: Scope, body: bytes) -> str:
    fields = parse_qsl(scope["query_string"].decode(errors="replace"))
    if b"urlencoded" in dict(scope["headers"]).get(b"content-type", b""):
        fields += _telling(dict(parse_qsl(body.decode(errors="replace"))))
    with suppress(ValueError, RecursionError):
        fields += _telling(json.loads(body))
    line = " ".join([scope["method"], scope["path"], *(f"{key}: {value}" for key, value in fields)])
    return shorten(one_line(line.encode(errors="replace").decode()), _LONGEST_LINE)


def _telling(value: object) -> list[tuple[str, str]]:
    """MCP nests what a tool is given."""
    if not isinstance(value, dict):
        return []
    own = [(key, value[key]) for key in _TELLING if isinstance(value.get(key), str)]
    return own + _telling(value.get("params")) + _telling(value.get("arguments"))
