"""Finding a personal value again where the words that gave it away are gone.

A source says "account number 00442871", and a passage that cites it may say "pay into 00442871".
"""

from collections.abc import Iterable, Iterator

import regex

from citewiki.text.escaping import escape
from citewiki.text.secrets.spans import Span


class RecurringValues:
    def __init__(self, values: Iterable[tuple[str, str]] = ()) -> None:
        """Each value comes with its kind, such as ("EMAIL", "a_@example.org")."""
        self._by_spelling: dict[str, tuple[str, str]] = {}
        for kind, value in sorted(values):
            for spelling in (value, escape(value), escape(f"x {value}")[2:]):
                self._by_spelling.setdefault(spelling, (kind, value))
        self._pattern = regex.compile(
            r"(?<![A-Za-z0-9])\L<spellings>(?![A-Za-z0-9])", spellings=list(self._by_spelling)
        )

    def find(self, text: str) -> Iterator[Span]:
        for match in self._pattern.finditer(text) if self._by_spelling else ():
            kind, _ = self._by_spelling[match[0]]
            yield Span(kind, *match.span())

    def without_escapes(self, words: str) -> str:
        """A value has one placeholder, also where Markdown escapes it."""
        return self._by_spelling[words][1] if words in self._by_spelling else words
