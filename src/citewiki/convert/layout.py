"""Groups a page's lines into headings, paragraphs, lists and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.columns import aligned_rows
from citewiki.convert.headers import addresses_in
from citewiki.convert.hyphens import Hyphens
from citewiki.convert.lines import BROKEN_WORD, CELL_GAP, Line, usual_size
from citewiki.convert.prose import unwrapped
from citewiki.core.records.documents import Block, Place

_BULLET = regex.compile(
    r"[•‣◦▪●■○∙·\uf0b7\uf0a7\x7f]\s*|[-–*]\s+(?=\p{Lu})|(?P<number>[1-9]\d?)[.)]\s+(?=\p{Lu})"
)
_CLOSED = regex.compile(r"(?r)[.!?:。！？：][\"”’)\]\d]{0,3}$")
_FIRST_SENTENCE = regex.compile(r"(?s).*?(\p{Ll}{3}[.!?]\s+(?=\p{Lu})|。|$)")
_DOT_LEADER = re.compile(r"\. ?(?:\. ?){5,}")
_WORD = regex.compile(r"\p{L}{3}|\p{Han}")
_LONGEST_HEADING = 200
_MOST_BETWEEN = 8
"""Footnotes, captions and the like between the two halves of a paragraph."""


@dataclass(slots=True)
class _Run:
    """Lines that belong together. The first stands for them all."""

    first: Line
    text: str
    rows: list[list[str]] | None = None


def page_blocks(pages: Sequence[list[Line]]) -> list[Block]:
    body_size = usual_size(line for page in pages for line in page)
    runs = [run for page in pages for run in _runs(page)]
    _rejoin(runs, body_size)
    hyphens = Hyphens(" ".join(run.text for run in runs))
    sizes = sorted({run.first.size for run in runs if _is_heading(run, body_size)}, reverse=True)
    return [_block(run, hyphens, sizes, body_size) for run in runs if run.text or run.rows]


def _runs(page: list[Line]) -> Iterator[_Run]:
    lines = [line for line in page if not line.is_aside]
    steps = sorted((a.y - b.y) / b.size for a, b in pairwise(lines) if 0.9 < (a.y - b.y) / b.size < 2.6)
    leading = steps[len(steps) // 3] if len(steps) > 2 else 1.3
    prose: list[Line] = []
    for has_cells, found in groupby(lines, lambda line: CELL_GAP in line.text):
        group = list(found)
        rows = [line.text.split(CELL_GAP) for line in group]
        if has_cells and _are_columns(rows):
            prose += _column_by_column(group, rows)
        elif has_cells and len(rows) > 1 and not any(_is_stretched(row) for row in rows[:2]):
            yield from _paragraphs(prose, leading)
            yield _Run(group[0], "", aligned_rows(group))
            prose = []
        else:
            prose += group
    yield from _paragraphs(prose, leading)
    yield from (_Run(line, line.text) for line in page if line.is_aside)


def _is_stretched(cells: list[str]) -> bool:
    """Justified prose in a narrow column, or a list with a tab after each bullet."""
    is_item = len(cells) == 2 and _BULLET.fullmatch(f"{cells[0]} A", endpos=len(cells[0]) + 1, partial=True)
    return bool(is_item) or (len(cells) > 3 and all(cell.isalpha() and cell.islower() for cell in cells[1:]))


def _are_columns(rows: list[list[str]]) -> bool:
    """Some programs write columns of prose row by row, across the page."""
    if len(rows) < 2 or {len(row) for row in rows} not in ({2}, {3}):
        return False
    return all(
        sum(map(len, column)) > 25 * len(column)
        and sum(cell[:1].islower() for cell in column) >= len(column) / 3
        for column in zip(*rows, strict=True)
    )


def _column_by_column(lines: list[Line], rows: list[list[str]]) -> list[Line]:
    return [
        line._replace(text=cell, right=line.left + len(cell) * line.size / 2)
        for column in zip(*rows, strict=True)
        for line, cell in zip(lines, column, strict=True)
    ]


def _paragraphs(lines: list[Line], leading: float) -> Iterator[_Run]:
    start, right = 0, 0.0
    for position, line in enumerate(lines, 1):
        right = max(right, line.right)
        if position == len(lines) or _breaks(line, lines[position], right, leading):
            text = "\n".join(part.text for part in lines[start:position])
            yield _Run(lines[start], text)
            start, right = position, 0.0


def _breaks(last: Line, line: Line, right: float, leading: float) -> bool:
    step = (last.y - line.y) / line.size
    goes_on = line.text[0].islower()
    if step < 0 or step > leading * (1.6 if goes_on else 1.25) or _BULLET.match(line.text):
        return True
    if ". . . ." in last.text or "......" in last.text:
        return True
    if goes_on or last.text[-1] == BROKEN_WORD:
        return False
    room = (max(right, line.right) - last.right) / line.size
    is_closed = _CLOSED.search(last.text)
    is_full = room < 4 and len(last.text) > 60 and not is_closed
    if abs(last.size - line.size) > line.size * (0.2 if is_full else 0.08) or last.bold != line.bold:
        return True
    if is_closed:
        return room > 4 or 0.7 < (line.left - last.left) / line.size < 5
    is_centred = abs(last.left + last.right - line.left - line.right) < line.size
    return room > 10 and len(last.text) < 60 and not is_centred


def _rejoin(runs: list[_Run], body_size: float) -> None:
    """Completes a sentence that a column or a page cut. The rest stays put, to be cited on its own page."""
    for position, run in enumerate(runs):
        if (
            len(run.text) < 30
            or run.first.is_aside
            or _CLOSED.search(run.text)
            or _is_heading(run, body_size)
        ):
            continue
        later = runs[position + 1 : position + 1 + _MOST_BETWEEN]
        alike = [r for r in later if r.first.size == run.first.size and r.text and not r.first.is_aside]
        rest = next((r for r in alike[:3] if _continues(r, run, is_next=r is alike[0])), None)
        if rest and (found := _FIRST_SENTENCE.match(rest.text)):
            is_same_page = rest.first.page == run.first.page
            end = len(rest.text) if is_same_page else found.end()
            joined = f"{run.text}\n{rest.text[:end]}"
            run.text, rest.text = (
                ("", joined) if is_same_page and rest is later[0] else (joined, rest.text[end:])
            )
            rest.first = rest.first if run.text else run.first


def _continues(rest: _Run, run: _Run, is_next: bool) -> bool:
    if rest.text[0].islower():
        return rest.text[1:2] != ")" and (is_next or "\n" in run.text)
    has_moved_on = rest.first.page > run.first.page or rest.first.y > run.first.y
    is_prose = "\n" in run.text and not rest.first.bold and not _BULLET.match(rest.text)
    return is_next and has_moved_on and is_prose and len(rest.text) > 60


def _is_heading(run: _Run, body_size: float) -> bool:
    stands_out = run.first.size > body_size * 1.15 or (run.first.bold and run.first.size >= body_size * 0.95)
    if not stands_out or run.first.is_aside or not 0 < len(run.text) <= _LONGEST_HEADING:
        return False
    if run.text[0] in "•‣◦▪●\uf0b7":
        return False
    return run.text[-1] not in ".,;。" and not run.text[0].islower() and bool(_WORD.search(run.text))


def _block(run: _Run, hyphens: Hyphens, heading_sizes: list[float], body_size: float) -> Block:
    place = Place(page=run.first.page)
    if run.rows:
        return table(([cell.replace(BROKEN_WORD, "-") for cell in row] for row in run.rows), place)
    text = _DOT_LEADER.sub(" … ", unwrapped(hyphens.mend(run.text)))
    if _is_heading(run, body_size):
        return block("heading", text, place, level=min(heading_sizes.index(run.first.size) + 1, 6))
    if item := _BULLET.match(text):
        return block("item", text[item.end() :], place, level=1, number=int(item["number"] or 0))
    return block("paragraph", text, place, links=addresses_in(text))
