"""Hashes by which generated text is recognised later, without its words being kept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Personal
from citewiki.render.page_layout import Piece
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation, split_marker
from citewiki.render.user_edits.merge_tables import Row, find_tables
from citewiki.text.sentences import split_sentences

_INNER_STOP = regex.compile(r"[.?!]\W* \S|[。？！]\w")


def digest(*parts: str) -> str:
    return derive_id(*(" ".join(part.split()) for part in parts), length=8)


def line_digest(line: str) -> str:
    """It is the same whether the text opens a list item or stands in a paragraph."""
    return digest(split_marker(line)[1])


def mark_digest(label: str) -> str:
    return digest("mark", label)


def cell_digest(label: str, column: str, text: str) -> str:
    """A cell with a citation is recognised anywhere. A plain "yes" is only recognised in its own place."""
    return digest("cell", text) if has_citation(text) else digest("cell", label, column, text)


def sentences_in(text: str) -> tuple[str, ...]:
    return split_sentences(text) if _INNER_STOP.search(text) else (text,)


def piece_fragments(piece: Piece) -> Iterator[str]:
    """Yield the hashes of the piece itself and, for a cited passage, of its sentences and marks."""
    yield line_digest(piece.text)
    if piece.cites:
        yield from map(mark_digest, FOOTNOTE_MARK.findall(piece.text))
        if not piece.text.startswith("|"):
            yield from map(digest, sentences_in(split_marker(piece.text)[1]))


def row_fragments(row: Row) -> Iterator[str]:
    for column, text in row.cells.items():
        if text:
            yield cell_digest(row.label, column, text)


def fragments_of(pieces: Sequence[Piece], properties: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """Each piece is one line."""
    fragments: set[str] = set()
    for piece in pieces:
        fragments.update(piece_fragments(piece))
    for table in find_tables(pieces):
        for row in (table.header, *table.rows):
            fragments.update(row_fragments(row))
    for key, values in properties.items():
        fragments.update(digest("property", key, value) for value in values)
    return frozenset(fragments)


def revision_id(fragments: Iterable[str]) -> str:
    return derive_id(*sorted(fragments), length=8)


def personal_fragments(personal: Personal) -> set[str]:
    """The hashes of each paragraph and property that a person wrote."""
    fragments = {digest(entry) for entry in personal.properties}
    for note in personal.notes:
        fragments.update(map(digest, note.text.split("\n\n")))
    for key, items in personal.additions.items():
        fragments.update(digest(key, item) for item in items)
    return fragments
