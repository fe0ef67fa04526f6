"""A conflict of format 1, which had a flat list of sides."""

from collections.abc import Callable
from typing import Any

from citewiki.core.records.conflicts import answer_id
from citewiki.text.names import folded_words, numbers_in

Record = dict[str, Any]


def upgrade_conflict(old: Record) -> Record:
    """Group a flat list of sides into answers, and let `holds` name an answer instead of a side."""
    if "answers" in old:
        return old
    new = dict(old)
    sides = new.pop("sides")
    groups = _grouped(sides, _figures)
    if len(groups) < 2 or not all(_figures(side) for side in sides):
        groups = _grouped(sides, _words)
    if len(groups) < 2:
        groups = [[side] for side in sides]
    new["answers"] = []
    for quotes in groups:
        answer = {"id": answer_id(quotes[0]["id"]), "quotes": quotes}
        new["answers"].append(answer)
        if any(quote["id"] == old.get("holds") for quote in quotes):
            new["holds"] = answer["id"]
    return new


def _grouped(sides: list[Record], key: Callable[[Record], tuple[str, ...]]) -> list[list[Record]]:
    groups: dict[tuple[str, ...], list[Record]] = {}
    for side in sides:
        groups.setdefault(key(side), []).append(side)
    return list(groups.values())


def _words(side: Record) -> tuple[str, ...]:
    return tuple(folded_words(side["text"]))


def _figures(side: Record) -> tuple[str, ...]:
    return tuple(sorted(set(numbers_in(" ".join(_words(side))))))
