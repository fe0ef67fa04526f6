"""What an erasure destroys, and how it is struck from text that otherwise stays."""

import re
from dataclasses import dataclass

from citewiki.text.phrase_matcher import Phrase, PhraseMatcher, words

STRUCK = "(erased)"
_LOG_ENTRY = re.compile(r"(?m)^(?=## )")
_LOG_HEADING = re.compile(r"## \[[\d-]+\] [\w -]+ \| ")
_KIND = re.compile(r"[a-z]+: ")
_BEFORE_A_TITLE = re.compile(r": | \| ")


@dataclass(frozen=True)
class Warrant:
    ids: frozenset[str]
    """Of the sources."""
    digests: frozenset[str]
    """Of their files and images."""
    paths: frozenset[str]
    """Of files that were theirs alone."""
    titles: frozenset[Phrase]
    """Under which the log and git's messages list them and what went with them."""
    traces: PhraseMatcher
    """Their names and words, and what was written with them in sight."""

    def is_named_in(self, data: bytes) -> bool:
        return any(own.encode() in data for own in (*self.ids, *self.digests))

    def strike_log_entry(self, entry: str) -> str:
        heading, end, details = entry.partition("\n")
        if not (start := _LOG_HEADING.match(heading)):
            return self.strike_lines(entry)
        if self._is_about(heading, heading[start.end() :]):
            return f"{start[0]}{STRUCK}\n" + "\n" * entry.endswith("\n\n")
        return heading + end + self.strike_lines(details)

    def strike_lines(self, text: str) -> str:
        """Where words are wrapped over lines, their whole paragraph goes."""
        for pattern in (r"(?<=\n)", r"(?<=\n\n)|(?<=\n\r\n)", r"\Z"):
            if not self.traces.are_in(text):
                break
            text = "".join(piece for piece in re.split(pattern, text) if not self.traces.are_in(piece))
        return text

    def strike_message(self, message: str) -> str:
        first, end, rest = message.partition("\n")
        if self._is_about(first, first):
            kind = _KIND.match(first)
            first = (kind[0] if kind and not self.traces.are_in(kind[0]) else "") + STRUCK
        return first + end + self.strike_lines(rest)

    def _is_about(self, line: str, said: str) -> bool:
        endings = (words(line[mark.end() :]) for mark in _BEFORE_A_TITLE.finditer(line))
        return not self.titles.isdisjoint(endings) or self.traces.are_in(said)


def log_entries(log: str) -> list[str]:
    return _LOG_ENTRY.split(log)


def is_generated(text: str, page: str = r"\S+") -> bool:
    return bool(re.match(rf"---\r?\n(?:(?!---).*\n)*?citewiki: {page}", text))
