"""What an erasure destroys, and how that is redacted from text which otherwise stays."""

import re
from dataclasses import dataclass

from citewiki.text.phrase_matcher import Phrase, PhraseMatcher, words

REDACTED = "(erased)"

_LOG_ENTRY_START = re.compile(r"(?m)^(?=## )")
_LOG_HEADING_PREFIX = re.compile(r"## \[[\d-]+\] [\w -]+ \| ")
_COMMIT_KIND_PREFIX = re.compile(r"[a-z]+: ")
_TITLE_SEPARATOR = re.compile(r": | \| ")

_AFTER_LINE = re.compile(r"(?<=\n)")
_AFTER_PARAGRAPH = re.compile(r"(?<=\n\n)|(?<=\n\r\n)")
_AFTER_TEXT = re.compile(r"\Z")


@dataclass(frozen=True)
class ErasureScope:
    """All that identifies the erased sources.

    The commit stores it, under these field names, in a file that is deleted once the erasure is finished.
    """

    ids: frozenset[str]
    """The ids of the sources."""
    digests: frozenset[str]
    """The SHA-256 hashes of their files and images."""
    paths: frozenset[str]
    """The paths of the files that belonged to them alone."""
    titles: frozenset[Phrase]
    """The titles under which the log and git's messages list them, and whatever was deleted with them."""
    traces: PhraseMatcher
    """Matches their names and words, and what a model wrote after it had seen them."""

    def is_referenced_in(self, data: bytes) -> bool:
        """Return whether the data holds the id of an erased source, or the hash of one of its files."""
        return any(reference.encode() in data for reference in (*self.ids, *self.digests))

    def redact_log_entry(self, entry: str) -> str:
        """Reduce an entry about an erased source to its date and kind. Any other entry only loses lines."""
        heading, line_break, details = entry.partition("\n")
        prefix = _LOG_HEADING_PREFIX.match(heading)
        if not prefix:
            return self.redact_lines(entry)
        if self._ends_with_title(heading) or self.traces.are_in(heading[prefix.end() :]):
            ending = "\n\n" if entry.endswith("\n\n") else "\n"
            return prefix[0] + REDACTED + ending
        return heading + line_break + self.redact_lines(details)

    def redact_lines(self, text: str) -> str:
        """Drop the lines that match. A match across lines costs its paragraph, or else the whole text."""
        for boundary in (_AFTER_LINE, _AFTER_PARAGRAPH, _AFTER_TEXT):
            if not self.traces.are_in(text):
                break
            text = "".join(part for part in boundary.split(text) if not self.traces.are_in(part))
        return text

    def redact_commit_message(self, message: str) -> str:
        """Reduce a subject line about an erased source to its kind, and drop the lines that match."""
        subject, line_break, body = message.partition("\n")
        if self._ends_with_title(subject) or self.traces.are_in(subject):
            kind = _COMMIT_KIND_PREFIX.match(subject)
            subject = REDACTED
            if kind and not self.traces.are_in(kind[0]):
                subject = kind[0] + REDACTED
        return subject + line_break + self.redact_lines(body)

    def _ends_with_title(self, line: str) -> bool:
        endings = (words(line[separator.end() :]) for separator in _TITLE_SEPARATOR.finditer(line))
        return not self.titles.isdisjoint(endings)


def split_log(log: str) -> list[str]:
    """Split the text of the log into its entries."""
    return _LOG_ENTRY_START.split(log)
