"""Walks a story: the main text, a note, a text box, a header or a footer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from citewiki.convert.blocks import with_code_joined
from citewiki.convert.inline.styled_text import note_mark
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.omissions import Omissions
from citewiki.convert.word.drawings import Drawings
from citewiki.convert.word.markup import WordFile, integer, is_on
from citewiki.convert.word.notes import Note, NoteSeries
from citewiki.convert.word.numbering import Label, Numbering, label_from_text
from citewiki.convert.word.paragraphs import Paragraph, Piece, Text
from citewiki.convert.word.runs import RunReader
from citewiki.convert.word.styles import CellStyle, ParagraphFormat, Styles
from citewiki.convert.word.tables import Tables
from citewiki.core.records.documents import Block

_NO_TABLE = CellStyle()


class StoryReader:
    def __init__(
        self, word_file: WordFile, read_inserted: Callable[[str], list[Block]], omissions: Omissions
    ) -> None:
        """`read_inserted` reads a whole document that is stored as a part of this one."""
        self._read_inserted = read_inserted
        self._omissions = omissions
        self._styles = Styles(word_file.styles)
        self._numbering = Numbering(word_file.numbering, self._styles)
        self._tables = Tables(self._cell_blocks, omissions)
        self._notes = {kind: NoteSeries(kind, word_file) for kind in ("footnote", "endnote")}
        self._sections = word_file.body.iter("sectPr")
        self.drawings = Drawings(word_file, self._box_blocks, omissions)
        self._runs = RunReader(self._styles, self._numbering, self.drawings, self._notes)
        self._cell: CellStyle | None = None

    def main_blocks(self, body: Element) -> list[Block]:
        self._start_section()
        blocks: list[Block] = []
        for element_blocks in self._read(body, Paragraph()):
            blocks += self._due_notes() + element_blocks
        return with_code_joined(blocks + self._due_notes(is_end=True))

    def margin_blocks(self, header: Element) -> list[Block]:
        self.drawings.is_margin = True
        return self._box_blocks(header)

    def _box_blocks(self, container: Element, opening: Paragraph | None = None) -> list[Block]:
        outer_runs = self._runs
        self._runs = RunReader(self._styles, self._numbering, self.drawings, self._notes)
        blocks = self._blocks(container, opening or Paragraph())
        self._runs = outer_runs
        return blocks

    def _cell_blocks(self, cell: Element, style: CellStyle | None) -> list[Block]:
        outer_style = self._cell
        self._cell = style or outer_style
        blocks = self._blocks(cell, Paragraph())
        self._cell = outer_style
        return blocks

    def _blocks(self, container: Element, opening: Paragraph) -> list[Block]:
        blocks: list[Block] = []
        for element_blocks in self._read(container, opening):
            blocks += element_blocks
        return blocks

    def _read(self, container: Element, paragraph: Paragraph) -> Iterator[list[Block]]:
        """Give the blocks of each element. `paragraph` holds what goes on in the next paragraph."""
        for element in _block_elements(container):
            if element.tag in ("tbl", "altChunk"):
                yield self._finish(paragraph, self._styles.paragraph_format(None))
                paragraph = Paragraph()
                is_table = element.tag == "tbl"
                yield (
                    self._tables.blocks(element) if is_table else self._read_inserted(element.get("r_id", ""))
                )
                continue
            settings = element.find("pPr")
            paragraph_format = self._styles.paragraph_format(settings)
            if self._read_paragraph(element, paragraph_format, paragraph):
                yield self._finish(paragraph, paragraph_format)
                paragraph = Paragraph()
            if settings is not None and settings.find("sectPr") is not None:
                self._start_section()
        yield self._finish(paragraph, self._styles.paragraph_format(None))

    def _read_paragraph(
        self, element: Element, paragraph_format: ParagraphFormat, paragraph: Paragraph
    ) -> bool:
        """Add the element's content, and tell whether the paragraph ends with it."""
        cell = self._cell or _NO_TABLE
        settings = element.find("pPr")
        mark = None if settings is None else settings.find("rPr")
        is_deleted = is_on(mark, "del") or is_on(mark, "moveFrom")
        is_hidden = self._styles.run_format(mark, paragraph_format.style_id, cell).is_hidden
        is_drop_cap = _is_drop_cap(settings)
        is_section_break = element.find("pPr/sectPr") is not None and element.find("r") is None
        label = None
        # A hidden item is counted too, which is how Word skips a number.
        if not (is_deleted or is_drop_cap or is_section_break):
            label = self._numbering.next_label(paragraph_format) or _stored_label(settings)
        if label and label.depth < paragraph_format.least_depth:
            label = replace(label, depth=paragraph_format.least_depth)

        start = len(paragraph.pieces)
        content = element if element.tag == "p" else [element]
        self._runs.read(content, paragraph, paragraph_format.style_id, cell)
        is_empty = len(paragraph.pieces) == start
        if not (is_hidden and is_empty):
            paragraph.label = paragraph.label or label
        if is_drop_cap:
            paragraph.pieces[start:] = map(_on_baseline, paragraph.pieces[start:])
        if is_deleted or is_drop_cap or self._runs.fields.is_in_code:
            return False
        if not is_hidden or is_empty:
            return not is_hidden
        # The next paragraph goes on in the same line. A heading that is run in like this stays a heading.
        paragraph.pieces.append(Text(" "))
        return bool(paragraph_format.heading_level)

    def _finish(self, paragraph: Paragraph, paragraph_format: ParagraphFormat) -> list[Block]:
        return paragraph.to_blocks(paragraph_format, self._omissions, in_cell=self._cell is not None)

    def _start_section(self) -> None:
        """A section's settings stand at its end, so they are looked up ahead."""
        section = next(self._sections, None)
        for series in self._notes.values():
            series.start_section(section)

    def _due_notes(self, *, is_end: bool = False) -> list[Block]:
        blocks = []
        for series in self._notes.values():
            for note in series.take_due(is_end=is_end):
                blocks += self._note_blocks(note)
        return blocks

    def _note_blocks(self, note: Note) -> list[Block]:
        first_text = next(note.content.iter("t", "sym"), None)
        # The note repeats a mark of the author's choice as ordinary text.
        if note.has_custom_mark and first_text is not None:
            first_text.text = (first_text.text or "").lstrip().removeprefix(note.label)
            first_text.tag = "t"
        return self._box_blocks(note.content, Paragraph([Text(f"{note_mark(note.label)} ")]))


def _block_elements(container: Element) -> Iterator[Element]:
    for element in container:
        if element.tag in ("p", "tbl", "altChunk", "oMathPara", "oMath", "r"):
            yield element
        elif not element.tag.endswith("Pr") and element.tag != "background":
            yield from _block_elements(element)


def _is_drop_cap(settings: Element | None) -> bool:
    """A large first letter is stored as a paragraph of its own."""
    frame = None if settings is None else settings.find("framePr")
    return frame is not None and frame.get("dropCap") in ("drop", "margin")


def _on_baseline(piece: Piece) -> Piece:
    return replace(piece, shift=0) if isinstance(piece, Text) else piece


def _stored_label(settings: Element | None) -> Label | None:
    """RTF stores the label that was shown, which serves where the list itself is not defined."""
    stored = None if settings is None else settings.find("label")
    return None if stored is None else label_from_text(stored.get("val"), integer(stored.get("ilvl")) + 1)
