"""Taking an edited line apart, so that only what a person touched counts as theirs."""

from collections.abc import Container, Iterator
from functools import reduce
from itertools import groupby

import regex

from citewiki.render.page_layout import SPACE
from citewiki.render.user_edits.markup import split_marker
from citewiki.render.user_edits.merge import FOOTNOTES, Line, fingerprint, hanging, joined, take_block_id

Spans = dict[Line, tuple[int, int]]
"""Where in a row each of these pieces stands untouched."""

_RESTS_ON_A_SOURCE = regex.compile(r"\[\^~?\w+\]|\[\[text/|^> “|\]\]: ")
_SENTENCE_END = regex.compile(r"[.?!:。？！](\W|\[\^[^\]]+\])*$")


def split_edited_line(
    rows: list[str], written: list[Line], missing: Container[Line], former: Container[str]
) -> tuple[list[str], list[Line]]:
    """The same texts, with each untouched sentence of an edited line in a row and a line of its own.

    `former` has the fingerprints of rows that an older version of the page held.
    """
    known = {line.text.strip() for line in written}
    edited = [
        number
        for number, row in enumerate(rows)
        if row.strip() not in known and fingerprint(row) not in former and not row.startswith("|")
    ]
    spans: dict[int, Spans] = {}
    lines: list[Line] = []
    for line in written:
        pieces, standing = line.apart(), set[Line]()
        marker = split_marker(line.text)[0].strip()
        if line in missing and _is_prose(line):
            for number in sorted(edited, key=lambda n: -sum(own.text in rows[n] for own in pieces)):
                left = [own for own in pieces if own not in standing]
                standing.update(_find(rows[number], left, spans.setdefault(number, {}), marker))
        for stands, run in groupby(pieces, standing.__contains__) if standing else [(True, [line])]:
            lines += run if stands else [reduce(joined, run)]
    return [own for n, row in enumerate(rows) for own in _cut(row, spans.get(n, {}))], lines


def _is_prose(line: Line) -> bool:
    """A heading, a table's row, a footnote and code cannot go on in a second line."""
    if line.note or line.section == FOOTNOTES or line.keys[0].startswith("code:"):
        return False
    if line.text.startswith(("#", "|")):
        return False
    return bool(line.pieces or _RESTS_ON_A_SOURCE.search(line.text))


def _find(row: str, pieces: list[Line], spans: Spans, marker: str) -> Iterator[Line]:
    """Add to `spans`, and yield, those that stand free of any markup or opening words of the person's.

    `marker` opens the generated line, as a bullet does. It stays when the first sentence is deleted.
    """
    for piece in (own for own in pieces if own.text in row):
        for found in regex.finditer(rf"(?<!\S){regex.escape(piece.text)}(?:(?!\S)|(?<=\W)(?=\w))", row):
            start, end = found.span()
            before = row[:start].strip()
            opens_with_it = before in ("", marker) or _SENTENCE_END.search(before)
            if (opens_with_it or (piece.joint == SPACE and regex.search(r"\w", before))) and all(
                end <= first or last <= start for first, last in spans.values()
            ):
                spans[piece] = start, end
                yield piece
                break


def _cut(row: str, spans: Spans) -> Iterator[str]:
    if not spans:
        yield row
        return
    done, bare = 0, take_block_id(row)[0]
    for start, end in sorted(spans.values()):
        if (own := row[done:start].strip()) and (done or split_marker(row[:start])[1]):
            yield hanging(row) + own if done else row[:start].rstrip()
        done = len(row) if end == len(bare) else end
        yield row[start:done]
    if own := row[done:].strip():
        yield hanging(row) + own
