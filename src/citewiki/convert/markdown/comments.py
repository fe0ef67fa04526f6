"""Taking a note's comments out before it is parsed, since one can span paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from citewiki.convert.markdown.syntax import block_parser

_OPENING = re.compile(r"\\.|`+|%%|<!--")
_BACKTICKS_OR_BLANK_LINE = re.compile(r"`+|\n[ \t]*\n")
_CLOSING = {"%%": "%%", "<!--": "-->"}
_LINE_PREFIX = re.compile(r"[ \t>]*")
_END_OF_LINE = re.compile(r"[ \t]*(\n|\Z)")
_SEPARATOR = '[%%]: # ""'
"""A link's definition shows nothing, and ends a list as a comment between two lists does."""


@dataclass
class VisibleText:
    text: str
    comment_count: int = 0
    _lines: list[int] = field(default_factory=list)
    _shifts: list[int] = field(default_factory=list)

    def note_removed_lines(self, next_line: int, count: int) -> None:
        self._lines.append(next_line)
        self._shifts.append(count + (self._shifts[-1] if self._shifts else 0))

    def original_line(self, line: int) -> int:
        index = bisect_right(self._lines, line)
        return line + self._shifts[index - 1] if index else line


def without_comments(text: str, *, has_percent_comments: bool) -> VisibleText:
    """Remove HTML's comments, and Obsidian's `%% comments %%` if the text can have them. Code has neither."""
    visible = VisibleText(text)
    if "<!--" not in text and "%%" not in text:
        return visible
    pieces = []
    position = 0
    line = 1
    for start, end in _find_comments(text, has_percent_comments=has_percent_comments):
        before = text[position:start]
        comment_lines = text.count("\n", start, end)
        line += before.count("\n")
        indent = before[before.rfind("\n") + 1 :]
        opens_line = _is_line_start(text, start - len(indent)) and _LINE_PREFIX.fullmatch(indent)
        rest_of_line = _END_OF_LINE.match(text, end)
        first_shifted_line = line + 1
        if opens_line and rest_of_line:
            before = before.removesuffix(indent)
            if not indent and text.endswith("\n\n", 0, start):
                before += _SEPARATOR
            else:
                end = rest_of_line.end()
                comment_lines += 1
                first_shifted_line = line
        pieces.append(before)
        visible.note_removed_lines(first_shifted_line, comment_lines)
        visible.comment_count += 1
        position = end
    visible.text = "".join(pieces) + text[position:]
    return visible


def _find_comments(text: str, *, has_percent_comments: bool) -> Iterator[tuple[int, int]]:
    code_starts, code_ends = _code_blocks(text)
    span_ends = _code_span_ends(text)
    unclosed = set() if has_percent_comments else {"%%"}
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.span()
        index = bisect_right(code_starts, start) - 1
        if index >= 0 and start < code_ends[index]:
            position = code_ends[index]
        elif start in span_ends:
            position = span_ends[start]
        elif opening[0] in _CLOSING and opening[0] not in unclosed:
            closing = _CLOSING[opening[0]]
            end = text.find(closing, start + 2)
            if end >= 0:
                position = end + len(closing)
                yield start, position
            elif (
                opening[0] == "%%"
                and _is_line_start(text, start)
                and not text[position : position + 1].strip()
            ):
                # Obsidian hides all that follows a block comment that is never closed.
                yield start, len(text)
                return
            else:
                unclosed.add(opening[0])


def _is_line_start(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] == "\n"


def _code_blocks(text: str) -> tuple[list[int], list[int]]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    starts = []
    ends = []
    for token in block_parser().parse(text):
        if token.type in ("fence", "code_block") and token.map:
            starts.append(line_starts[token.map[0]])
            ends.append(line_starts[token.map[1]])
    return starts, ends


def _code_span_ends(text: str) -> dict[int, int]:
    """Give the end of the next run of as many backticks in the same paragraph, for each run."""
    ends = {}
    last_starts: dict[str, int] = {}
    for run in _BACKTICKS_OR_BLANK_LINE.finditer(text):
        if run[0].startswith("\n"):
            last_starts = {}
            continue
        if run[0] in last_starts:
            ends[last_starts[run[0]]] = run.end()
        last_starts[run[0]] = run.start()
    return ends
