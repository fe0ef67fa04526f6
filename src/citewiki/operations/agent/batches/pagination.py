"""Pagination of a task's input. Each part is valid JSON with the input's own structure."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from citewiki.core.records.tasks import Json
from citewiki.text.patterns import lazy_compile

CONTINUES = "continues"
"""In a later part, this key says where the part before it stopped."""
_SMALL_VALUE = 800
"""A value of up to this many bytes is never split."""
_TEXT_PIECE = lazy_compile(r"(?s).{1,300}\Z|.{1,300}\n|.{1,300} (?=\[[0-9])|.{1,300}\s|.{1,300}")
"""A long text is split after a line, else before a sentence's number, else after a word."""
_PUNCTUATION = 6
"""The bytes of quotation marks, brackets and separators around a key."""

JsonPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


@dataclass(frozen=True)
class _Piece:
    """A small value, or a stretch of a long text. An offset counts these."""

    path: JsonPath
    value: object


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def size_of(value: object) -> int:
    """Return its bytes as JSON. Bytes follow a client's count of tokens better than characters do."""
    return len(compact_json(value).encode(errors="replace"))


def part_of(task_input: Json, offset: int, room: int) -> tuple[Json, int | None]:
    """Return the part that starts at `offset` and fits `room` bytes, and the offset of the next part."""
    if not offset and size_of(task_input) <= room:
        return task_input, None
    pieces = list(_split_into_pieces((), task_input))
    part: dict[str | int, Any] = {}
    if 0 < offset < len(pieces):
        part[CONTINUES] = _format_path(_common_prefix(pieces[offset - 1].path, pieces[offset].path))
    room -= size_of(part)
    previous: JsonPath = ()
    for index in range(offset, len(pieces)):
        piece = pieces[index]
        new_steps = piece.path[len(_common_prefix(previous, piece.path)) :]
        room -= size_of(piece.value) + sum(len(str(step)) + _PUNCTUATION for step in new_steps)
        if room < 0 and index > offset:
            return _restore_lists(part), index
        _insert(part, piece)
        previous = piece.path
    return _restore_lists(part), None


def _split_into_pieces(path: JsonPath, value: object) -> Iterator[_Piece]:
    if path and size_of(value) <= _SMALL_VALUE:
        yield _Piece(path, value)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _split_into_pieces((*path, key), member)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _split_into_pieces((*path, index), member)
    else:
        for text in _TEXT_PIECE.findall(str(value)):
            yield _Piece(path, text)


def _insert(part: dict[str | int, Any], piece: _Piece) -> None:
    """Lists are built as dictionaries by index, since a part may start in the middle of one."""
    *parents, last = piece.path
    for step in parents:
        part = part.setdefault(step, {})
    part[last] = part[last] + piece.value if last in part else piece.value


def _restore_lists(value: Any) -> Any:
    """Turn the dictionaries by index that `_insert` has built back into lists."""
    if not isinstance(value, dict):
        return value
    if any(isinstance(key, int) for key in value):
        return [_restore_lists(member) for member in value.values()]
    return {key: _restore_lists(member) for key, member in value.items()}


def _common_prefix(first: JsonPath, second: JsonPath) -> JsonPath:
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return first[:length]


def _format_path(path: JsonPath) -> str:
    return "input" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
