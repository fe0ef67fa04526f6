"""Splitting an edited line into its sentences, so that only what a person touched counts as theirs."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import reduce
from itertools import groupby

import regex

from citewiki.render.page_layout import SPACE
from citewiki.render.user_edits.fingerprints import fingerprint
from citewiki.render.user_edits.lines import FOOTNOTES_SECTION, Line
from citewiki.render.user_edits.markup import (
    continuation_prefix,
    split_marker,
    without_block_id,
    without_marker,
)
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import SOURCE_TEXT_LINK

_Spans = dict[Line, tuple[int, int]]
"""The start and the end of each generated fragment that stands untouched in one saved line."""

_RESTS_ON_A_SOURCE = lazy_compile(rf"\[\^~?\w+\]|{SOURCE_TEXT_LINK.pattern}|^> “|\]\]: ")
_SENTENCE_END = lazy_compile(r"[.?!:。？！](\W|\[\^[^\]]+\])*$")


def split_edited_lines(
    saved_lines: list[str],
    expected: list[Line],
    *,
    missing: Container[Line],
    former_fingerprints: Container[str],
) -> tuple[list[str], list[Line]]:
    """Return the saved and the expected lines, with each untouched sentence of an edited line by itself.

    `missing` has the expected lines that the file lacks, and `former_fingerprints` stands for the lines
    that an older version of the page held.
    """
    expected_texts = {line.text.strip() for line in expected}
    edited_lines = {}
    for number, text in enumerate(saved_lines):
        is_known = text.strip() in expected_texts or fingerprint(text) in former_fingerprints
        if not is_known and not text.startswith("|"):
            edited_lines[number] = text

    spans_by_number: dict[int, _Spans] = {number: {} for number in edited_lines}
    split_expected = []
    for line in expected:
        if line in missing and _is_prose(line):
            untouched = _locate_untouched(line, edited_lines, spans_by_number)
            split_expected += _split_expected_line(line, untouched)
        else:
            split_expected.append(line)

    split_saved: list[str] = []
    for number, text in enumerate(saved_lines):
        split_saved.extend(_split_saved_line(text, spans_by_number.get(number, {})))
    return split_saved, split_expected


def _is_prose(line: Line) -> bool:
    """A heading, a table's row, a footnote and code cannot go on in a second line."""
    if line.note or line.section == FOOTNOTES_SECTION or line.keys[0].startswith("code:"):
        return False
    if line.text.startswith(("#", "|")):
        return False
    return bool(line.joined_from or _RESTS_ON_A_SOURCE.search(line.text))


def _locate_untouched(
    line: Line, edited_lines: dict[int, str], spans_by_number: dict[int, _Spans]
) -> set[Line]:
    """Return the line's fragments that stand untouched in an edited line, and record where they stand."""
    fragments = line.split()
    marker = split_marker(line.text)[0].strip()
    untouched: set[Line] = set()
    fragment_counts = {number: _count_fragments_in(text, fragments) for number, text in edited_lines.items()}
    for number in sorted(edited_lines, key=lambda number: -fragment_counts[number]):
        spans = spans_by_number[number]
        for fragment in [fragment for fragment in fragments if fragment not in untouched]:
            span = _find_free_span(edited_lines[number], fragment, taken=spans.values(), marker=marker)
            if span:
                spans[fragment] = span
                untouched.add(fragment)
    return untouched


def _count_fragments_in(text: str, fragments: Sequence[Line]) -> int:
    return sum(fragment.text in text for fragment in fragments)


def _find_free_span(
    text: str, fragment: Line, *, taken: Collection[tuple[int, int]], marker: str
) -> tuple[int, int] | None:
    """Find a place where the fragment stands free of any markup or opening words of the person's.

    `marker` opens the generated line, as a bullet does. It stays when the first sentence is deleted.
    """
    if fragment.text not in text:
        return None
    pattern = rf"(?<!\S){regex.escape(fragment.text)}(?:(?!\S)|(?<=\W)(?=\w))"
    for match in regex.finditer(pattern, text):
        start, end = match.span()
        before = text[:start].strip()
        starts_sentence = before in ("", marker) or _SENTENCE_END.search(before)
        follows_words_as_generated = fragment.separator == SPACE and regex.search(r"\w", before)
        is_taken = any(start < taken_end and taken_start < end for taken_start, taken_end in taken)
        if (starts_sentence or follows_words_as_generated) and not is_taken:
            return start, end
    return None


def _split_expected_line(line: Line, untouched: set[Line]) -> list[Line]:
    """Return a line for each untouched fragment, and one for each run of the other fragments."""
    if not untouched:
        return [line]
    lines: list[Line] = []
    for is_untouched, run in groupby(line.split(), key=lambda fragment: fragment in untouched):
        if is_untouched:
            lines.extend(run)
        else:
            lines.append(reduce(Line.followed_by, run))
    return lines


def _split_saved_line(text: str, spans: _Spans) -> Iterator[str]:
    """Yield each untouched fragment, and each stretch of the person's text between them, as a line."""
    if not spans:
        yield text
        return
    prefix = continuation_prefix(text)
    block_id_start = len(without_block_id(text))
    position = 0
    for start, end in sorted(spans.values()):
        between = text[position:start].strip()
        if between and position > 0:
            yield prefix + between
        elif between and without_marker(text[:start]):
            yield text[:start].rstrip()
        # A block id stays with the fragment that it follows.
        position = len(text) if end == block_id_start else end
        yield text[start:position]
    rest = text[position:].strip()
    if rest:
        yield prefix + rest
