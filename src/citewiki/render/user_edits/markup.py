"""The little that telling edits apart needs to know of a line of Markdown."""

from collections.abc import Iterator, Sequence

import regex

from citewiki.text.wikilinks import without_wikilinks

FOOTNOTE_MARK = regex.compile(r"\[\^(~?\w+)\]")
_MARKER = regex.compile(r"[> \t]*(?:(?:[-*+]|\d+[.)]) +)?")
_FENCE = regex.compile(r"[> \t]*(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))(.*)")


def split_marker(line: str) -> tuple[str, str]:
    """Split a line into its indentation, quote marks and list marker, and the text after them."""
    found = _MARKER.match(line)
    end = found.end() if found else 0
    return line[:end], line[end:].rstrip()


def has_citation(text: str) -> bool:
    return "[^" in text or "[[text/" in text


def plain(text: str) -> str:
    """The text without footnote marks and asterisks, and with the label of each link in its place."""
    return " ".join(without_wikilinks(FOOTNOTE_MARK.sub("", text)).replace("*", "").split())


def words_of(text: str) -> tuple[str, ...]:
    return tuple(regex.findall(r"\w+", plain(text)))


def fenced_blocks(lines: Sequence[str]) -> Iterator[range]:
    """Yield the line numbers of each block of code or maths, with its fences. An unclosed one is no block."""
    start, fence = 0, ""
    for number, line in enumerate(lines):
        found = _FENCE.match(line)
        if found and not fence:
            start, fence = number, found[1]
        elif found and found[1].startswith(fence) and not found[2].strip():
            yield range(start, number + 1)
            fence = ""
