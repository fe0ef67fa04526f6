"""Hashes by which generated text is recognised later, without its words being kept.

A fingerprint stands for a whole line of the last render (`LastRender.lines`). The finer hashes of
fragments, sentences, marks, cells and properties make up a revision (`LastRender.fragments`).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import UserEdits
from citewiki.render.page_layout import Fragment
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation, without_block_id, without_marker
from citewiki.render.user_edits.tables import Row, find_tables
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import split_sentences

_INNER_STOP = lazy_compile(r"[.?!]\W* \S|[。？！]\w")


def fingerprint(line: str) -> str:
    """Hash a whole line. A block id is left out, since it makes no line a person's."""
    return derive_id(without_block_id(line).strip(), length=7)


def digest(*texts: str) -> str:
    """Hash some texts, whatever their white space."""
    return derive_id(*(" ".join(text.split()) for text in texts), length=8)


def line_digest(line: str) -> str:
    """Hash a text, in the same way whether it opens a list item or stands in a paragraph."""
    return digest(without_marker(line))


def mark_digest(label: str) -> str:
    return digest("mark", label)


def property_digest(key: str, value: str) -> str:
    return digest("property", key, value)


def cell_digest(label: str, column: str, text: str) -> str:
    """A cell with a citation is recognised anywhere. A plain "yes" is only recognised in its own place."""
    if has_citation(text):
        return digest("cell", text)
    return digest("cell", label, column, text)


def sentences_in(text: str) -> tuple[str, ...]:
    """Split the text into sentences. Most passages have one, and are spared the slow splitter."""
    return split_sentences(text) if _INNER_STOP.search(text) else (text,)


def fragment_hashes(fragment: Fragment) -> Iterator[str]:
    """Yield the hashes of the fragment itself and, for a cited passage, of its sentences and marks."""
    yield line_digest(fragment.text)
    if fragment.cites:
        yield from map(mark_digest, FOOTNOTE_MARK.findall(fragment.text))
        if not fragment.text.startswith("|"):
            yield from map(digest, sentences_in(without_marker(fragment.text)))


def cell_hashes(rows: Iterable[Row]) -> set[str]:
    """Return the hashes of the cells that are not empty."""
    hashes = set()
    for row in rows:
        for column, text in row.cells.items():
            if text:
                hashes.add(cell_digest(row.label, column, text))
    return hashes


def content_hashes(fragments: Sequence[Fragment], properties: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """Return all hashes of a page that has these single-line fragments and these properties."""
    hashes: set[str] = set()
    for fragment in fragments:
        hashes.update(fragment_hashes(fragment))
    for table in find_tables(fragments):
        hashes.update(cell_hashes(table.header_and_rows))
    for key, values in properties.items():
        hashes.update(property_digest(key, value) for value in values)
    return frozenset(hashes)


def revision_id(hashes: Iterable[str]) -> str:
    return derive_id(*sorted(hashes), length=8)


def personal_hashes(personal: UserEdits) -> set[str]:
    """Return the hashes of each paragraph and property that a person wrote."""
    hashes = {digest(entry) for entry in personal.properties}
    for note in personal.notes:
        hashes.update(map(digest, note.text.split("\n\n")))
    for key, items in personal.additions.items():
        hashes.update(digest(key, item) for item in items)
    return hashes
