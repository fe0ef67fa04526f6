"""The little Markdown syntax that extracting and merging edits needs to know."""

from collections.abc import Iterator, Sequence

import regex

from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import without_wikilinks

FOOTNOTE_MARK = lazy_compile(r"\[\^(~?\w+)\]")
SUB_ITEM = lazy_compile(r"[ \t]+([-*+]|\d+[.)]) ")
_MARKER = lazy_compile(r"[> \t]*(?:(?:[-*+]|\d+[.)]) +)?")
_FENCE = lazy_compile(r"[> \t]*(?P<fence>`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))(?P<info>.*)")
_BLOCK_ID = lazy_compile(r"(?<=\S) +(\^[A-Za-z0-9-]+)\s*$")


def split_marker(line: str) -> tuple[str, str]:
    """Split a line into its indentation, quote marks and list marker, and the text after them."""
    marker = _MARKER.match(line)
    end = marker.end() if marker else 0
    return line[:end], line[end:].rstrip()


def without_marker(line: str) -> str:
    return split_marker(line)[1]


def split_block_id(line: str) -> tuple[str, str]:
    """Split a line into its text and the `^id` at its end, which Obsidian adds when a person links to it."""
    match = _BLOCK_ID.search(line) if " ^" in line else None
    if match is None:
        return line, ""
    return line[: match.start()], match[1]


def without_block_id(line: str) -> str:
    return split_block_id(line)[0]


def has_block_id(line: str) -> bool:
    return bool(split_block_id(line)[1])


def continuation_prefix(line: str) -> str:
    """Return what a further line must start with to stay in this line's callout or list item."""
    prefix = "> " if line.startswith(">") else ""
    if line.removeprefix("> ").startswith("- "):
        prefix += "  "
    return prefix


def has_citation(text: str) -> bool:
    """Return whether the text has a footnote mark, or a link into the text of a source."""
    return "[^" in text or "[[text/" in text


def plain_text(text: str) -> str:
    """Return the text without footnote marks and asterisks, and with the label of each link in its place."""
    text = without_wikilinks(FOOTNOTE_MARK.sub("", text))
    return " ".join(text.replace("*", "").split())


def plain_words(text: str) -> tuple[str, ...]:
    return tuple(regex.findall(r"\w+", plain_text(text)))


def fenced_blocks(lines: Sequence[str]) -> Iterator[range]:
    """Yield the line numbers of each block of code or maths, with its fences. An unclosed one is no block."""
    start = 0
    open_fence = ""
    for number, line in enumerate(lines):
        match = _FENCE.match(line)
        if match is None:
            continue
        if not open_fence:
            start = number
            open_fence = match["fence"]
        elif match["fence"].startswith(open_fence) and not match["info"].strip():
            yield range(start, number + 1)
            open_fence = ""


def fenced_line_numbers(lines: Sequence[str]) -> set[int]:
    """Return the numbers of all lines that belong to a block of code or maths."""
    numbers: set[int] = set()
    for block in fenced_blocks(lines):
        numbers.update(block)
    return numbers
