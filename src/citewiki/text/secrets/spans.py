"""What a finder gives."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from citewiki.text.spellings import GLUED

_SPACED = rf"[[\w+]--{GLUED}]"
_SEAM = regex.compile(rf"(?V1)(?<={GLUED})(?={_SPACED})|(?<={_SPACED})(?={GLUED})")


class Span(NamedTuple):
    kind: str
    start: int
    end: int


Finder = Callable[[str], Iterable[Span]]


def matching(kind: str, pattern: str, is_valid: Callable[[str], object] = bool) -> Finder:
    """Finds each valid match, or just its group `value` where it has one."""
    compiled = regex.compile(pattern, regex.VERBOSE)
    group = "value" if "value" in compiled.groupindex else 0

    def find(text: str) -> Iterator[Span]:
        return (Span(kind, *own.span(group)) for own in compiled.finditer(text) if is_valid(own[group]))

    return find


def spaced(*finders: Finder) -> Finder:
    """They see a space wherever Chinese or a script like it touches a number or a Latin word."""

    def find(text: str) -> Iterator[Span]:
        seams = [] if text.isascii() else [own.start() + n for n, own in enumerate(_SEAM.finditer(text))]
        apart = _SEAM.sub(" ", text) if seams else text
        for kind, start, end in (span for finder in finders for span in finder(apart)):
            yield Span(kind, start - bisect_left(seams, start), end - bisect_left(seams, end))

    return find


def through_code_marks(finder: Finder) -> Finder:
    """It also searches the text without its backticks, which may stand inside a value or after its cue."""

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
