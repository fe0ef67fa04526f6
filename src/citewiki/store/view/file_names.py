"""The names of page files. One whose name is taken gets a number, as in `Mercury (2).md`."""

import posixpath
from typing import NamedTuple

from citewiki.text.patterns import lazy_compile

_NUMBERED = lazy_compile(r"(?P<name>.+) \((?P<number>[0-9]{1,9})\)")


class NumberedName(NamedTuple):
    name: str
    number: int


def stem_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def with_stem(path: str, stem: str) -> str:
    return posixpath.join(posixpath.dirname(path), f"{stem}.md")


def split_number(stem: str) -> NumberedName | None:
    match = _NUMBERED.fullmatch(stem)
    return NumberedName(match["name"], int(match["number"])) if match else None


def without_number(stem: str) -> str:
    numbered = split_number(stem)
    return numbered.name if numbered else stem


def with_number(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"
