"""Finds a personal value again where the keyword that identified it is missing.

A source says "account number 00442871", and a passage that cites it may say "pay into 00442871".
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from citewiki.text.escaping import escape
from citewiki.text.secrets.spans import Span

_WHOLE_SPELLING = r"(?<![A-Za-z0-9])\L<spellings>(?![A-Za-z0-9])"


@dataclass(frozen=True, order=True)
class PersonalValue:
    """A piece of personal data with its kind, such as "EMAIL"."""

    kind: str
    text: str


class RecurringValues:
    """Finds the given values, both as they are and as Markdown escapes them."""

    def __init__(self, values: Iterable[PersonalValue] = ()) -> None:
        self._values_by_spelling: dict[str, PersonalValue] = {}
        for value in sorted(values):
            escaped_at_line_start = escape(value.text)
            escaped_inside_line = escape(f"x {value.text}")[len("x ") :]
            for spelling in (value.text, escaped_at_line_start, escaped_inside_line):
                self._values_by_spelling.setdefault(spelling, value)
        self._pattern = regex.compile(_WHOLE_SPELLING, spellings=list(self._values_by_spelling))

    def find(self, text: str) -> Iterator[Span]:
        if not self._values_by_spelling:
            return
        for match in self._pattern.finditer(text):
            yield Span(self._values_by_spelling[match[0]].kind, *match.span())

    def without_escapes(self, spelling: str) -> str:
        """Return the value behind a spelling, so that all its spellings get the same placeholder."""
        value = self._values_by_spelling.get(spelling)
        return value.text if value else spelling
