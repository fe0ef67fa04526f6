"""People's names, from a list or from a recogniser."""

from collections.abc import Callable, Iterator, Sequence

import regex

from citewiki.text.secrets.spans import Finder, Span
from citewiki.text.spellings import Spellings, parts_of

_WORD = regex.compile(r"\w+|[^\w\s]")
_WINDOW = 120
"""Words that the recogniser sees at once."""


def listed(names: Sequence[str]) -> Finder:
    """Each whole name, as a file's name would hold it too, and each of its words alone."""
    whole, parts = Spellings(names), Spellings(part for name in names for part in parts_of(name))
    return lambda text: (Span("NAME", *own) for own in (*whole.spans(text), *parts.capitalised(text)))


def recognised(are_names: Callable[[Sequence[str]], list[bool]]) -> Finder:
    def find(text: str) -> Iterator[Span]:
        words = list(_WORD.finditer(text)) if text != text.lower() else []
        marks = [
            mark
            for start in range(0, len(words), _WINDOW)
            for mark in are_names([word[0] for word in words[start : start + _WINDOW]])
        ]
        for run in regex.finditer("n+", "".join("n" if mark else " " for mark in marks)):
            yield Span("NAME", words[run.start()].start(), words[run.end() - 1].end())

    return find
