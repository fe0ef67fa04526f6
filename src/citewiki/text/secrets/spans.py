"""Spans of text that hold a secret, and the parts from which their finders are built."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from citewiki.text.patterns import lazy_compile
from citewiki.text.spellings import GLUED

_SPACED = rf"[[\w+]--{GLUED}]"
_SEAM = lazy_compile(rf"(?V1)(?<={GLUED})(?={_SPACED})|(?<={_SPACED})(?={GLUED})")


class Span(NamedTuple):
    """Where a secret of some kind stands in a text."""

    kind: str
    start: int
    end: int


Finder = Callable[[str], Iterable[Span]]


def matching(kind: str, pattern: str, is_valid: Callable[[str], object] = bool) -> Finder:
    """Return a finder of each valid match, or just its group `value` where it has one."""
    compiled = regex.compile(pattern, regex.VERBOSE)
    group = "value" if "value" in compiled.groupindex else 0

    def find(text: str) -> Iterator[Span]:
        for match in compiled.finditer(text):
            if is_valid(match[group]):
                yield Span(kind, *match.span(group))

    return find


def spaced(*finders: Finder) -> Finder:
    """Let finders see a space wherever Chinese or a script like it touches a number or a Latin word."""

    def find(text: str) -> Iterator[Span]:
        spaces = []  # The position of each inserted space in the spaced text.
        if not text.isascii():
            spaces = [seam.start() + number for number, seam in enumerate(_SEAM.finditer(text))]
        spaced_text = _SEAM.sub(" ", text) if spaces else text
        for finder in finders:
            for kind, start, end in finder(spaced_text):
                yield Span(kind, start - bisect_left(spaces, start), end - bisect_left(spaces, end))

    return find


def through_code_marks(finder: Finder) -> Finder:
    """Let a finder also search the text without its backticks, which may stand in or before a value."""

    def find(text: str) -> Iterator[Span]:
        yield from finder(text)
        if "`" in text:
            positions = [position for position, letter in enumerate(text) if letter != "`"]
            for kind, start, end in finder(text.replace("`", "")):
                if start < end:
                    yield Span(kind, positions[start], positions[end - 1] + 1)

    return find


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order. Those that overlap become one, of the kind that starts first."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def digits(text: str) -> str:
    return regex.sub(r"\D", "", text)
