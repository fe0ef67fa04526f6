"""Finds people's names, from a list or with a recogniser."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from citewiki.text.patterns import lazy_compile
from citewiki.text.secrets.spans import Finder, Span
from citewiki.text.spellings import Spellings, parts_of

_WORD_OR_SIGN = lazy_compile(r"\w+|[^\w\s]")
_WINDOW_WORDS = 120
"""The number of words that the recogniser sees at once."""


def listed(names: Sequence[str]) -> Finder:
    """Return a finder for each whole name, also as a file's name spells it, and for each of its words."""
    parts: list[str] = []
    for name in names:
        parts += parts_of(name)
    whole_spellings = Spellings(names)
    part_spellings = Spellings(parts)

    def find(text: str) -> Iterator[Span]:
        for start, end in (*whole_spellings.spans(text), *part_spellings.capitalised(text)):
            yield Span("NAME", start, end)

    return find


def recognised(are_names: Callable[[Sequence[str]], list[bool]]) -> Finder:
    """Return a finder for each run of words that `are_names` takes for a name."""

    def find(text: str) -> Iterator[Span]:
        if text == text.lower():
            return
        words = list(_WORD_OR_SIGN.finditer(text))
        labels: list[bool] = []
        for start in range(0, len(words), _WINDOW_WORDS):
            labels += are_names([word[0] for word in words[start : start + _WINDOW_WORDS]])

        first = 0
        for is_name, run in groupby(labels):
            last = first + len(list(run)) - 1
            if is_name:
                yield Span("NAME", words[first].start(), words[last].end())
            first = last + 1

    return find
