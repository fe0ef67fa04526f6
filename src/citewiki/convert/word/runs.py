"""Reads the runs of a paragraph: its text, special characters, fields, formulas and note marks."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.convert.formulas.omml import omml_to_latex
from citewiki.convert.inline.styled_text import note_mark, tick_box
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.word.drawings import Drawings
from citewiki.convert.word.fields import Fields
from citewiki.convert.word.markup import is_true
from citewiki.convert.word.notes import NoteSeries
from citewiki.convert.word.numbering import Numbering
from citewiki.convert.word.paragraphs import Formula, Gap, Paragraph, Piece, Text, shown_text
from citewiki.convert.word.styles import CellStyle, RunFormat, Styles

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DRAWINGS = ("drawing", "pict", "object")
_GAPS = {
    "contentPart": "drawing",
    "subDoc": "linked document",
    **dict.fromkeys(
        ("dayShort", "dayLong", "monthShort", "monthLong", "yearShort", "yearLong"), "current date"
    ),
}


class RunReader:
    """Reads the paragraphs of one story in turn, since a field can go on in the next one."""

    def __init__(
        self, styles: Styles, numbering: Numbering, drawings: Drawings, notes: dict[str, NoteSeries]
    ) -> None:
        self.fields = Fields(numbering, is_margin=drawings.is_margin)
        self._styles = styles
        self._drawings = drawings
        self._notes = notes
        self._paragraph = Paragraph()
        self._paragraph_style = ""
        self._cell = CellStyle()
        self._reference_without_mark: Element | None = None

    def read(self, elements: Iterable[Element], paragraph: Paragraph, style_id: str, cell: CellStyle) -> None:
        self._paragraph = paragraph
        self._paragraph_style = style_id
        self._cell = cell
        self._read_all(elements)
        if self._reference_without_mark is not None:
            self._add_note_mark(self._reference_without_mark)

    def _read_all(self, elements: Iterable[Element]) -> None:
        for element in elements:
            if element.tag == "r":
                self._read_run(element)
            elif element.tag in ("oMath", "oMathPara"):
                self._add(Formula(omml_to_latex(element), is_display=element.tag == "oMathPara"))
            elif element.tag == "fldSimple":
                self._read_simple_field(element)
            elif element.tag in _GAPS:
                self._add(Gap(_GAPS[element.tag]))
            elif element.tag != "pPr":
                piece_count = len(self._paragraph.pieces)
                self._read_all(element)
                if element.tag == "hyperlink" and len(self._paragraph.pieces) > piece_count:
                    self._paragraph.links.append(element.get("r_id", ""))

    def _format(self, settings: Element | None) -> RunFormat:
        return self._styles.run_format(settings, self._paragraph_style, self._cell)

    def _read_run(self, run: Element) -> None:
        run_format = self._format(next(run.iterchildren("rPr"), None))
        for element in run:
            if element.tag == "fldChar":
                self._read_field_character(element, run_format)
            elif element.tag == "instrText" or (self.fields.is_in_code and element.tag in ("t", "sym")):
                self.fields.add_code(element.text or "", _text(element, run_format))
            elif not self.fields.is_showing or element.tag == "rPr":
                continue
            elif run_format.is_hidden:
                is_content = bool((element.text or "").strip()) or element.tag in (
                    *_DRAWINGS,
                    "sym",
                    "formulas",
                )
                self._paragraph.has_hidden_text |= is_content
            else:
                self._read_content(element, run_format)

    def _read_content(self, element: Element, run_format: RunFormat) -> None:
        tag = element.tag
        if tag == "lastRenderedPageBreak" or (tag == "br" and element.get("type") == "page"):
            self._notes["footnote"].start_page()
        if tag in ("t", "sym"):
            self._add_text(_text(element, run_format))
        elif tag in _CHARACTERS:
            self._add(Text(_CHARACTERS[tag], run_format.style, run_format.shift))
        elif tag in _DRAWINGS:
            self._drawings.add(element, self._paragraph)
        elif tag in ("footnoteReference", "endnoteReference"):
            self._read_note_reference(element)
        elif tag == "tickBox":
            self._add(Text(tick_box(is_true(element.get("val")))))
        elif tag == "pgNum":
            self._add(self.fields.page_number())
        elif tag == "ruby":
            self._read_ruby(element)
        else:
            self._read_all([element])

    def _add(self, piece: Piece) -> None:
        if self.fields.is_showing:
            self._paragraph.pieces.append(piece)

    def _add_text(self, text: Text) -> None:
        if self._reference_without_mark is not None and text.text.strip():
            self._add_note_mark(self._reference_without_mark, text.text.strip())
        elif text.text:
            self._add(text)

    def _read_ruby(self, ruby: Element) -> None:
        """The reading that stands above a word follows it in brackets."""
        self._read_all(ruby.iterfind("rubyBase"))
        self._add(Text("("))
        self._read_all(ruby.iterfind("rt"))
        self._add(Text(")"))

    def _read_note_reference(self, reference: Element) -> None:
        if is_true(reference.get("customMarkFollows")):
            self._reference_without_mark = reference
        else:
            self._add_note_mark(reference)

    def _add_note_mark(self, reference: Element, custom_label: str = "") -> None:
        self._reference_without_mark = None
        series = self._notes[reference.tag.removesuffix("Reference")]
        self._add(Text(note_mark(series.refer_to(reference.get("id", ""), custom_label))))

    def _read_simple_field(self, element: Element) -> None:
        run_format = self._format(element.find("r/rPr"))
        self.fields.begin(None, run_format)
        code = element.get("instr", "")
        self.fields.add_code(code, Text(code, run_format.style))
        self._end_field_code(has_result=element.find(".//t") is not None)
        self._read_all(element)
        self.fields.end()

    def _read_field_character(self, element: Element, run_format: RunFormat) -> None:
        kind = element.get("fldCharType")
        if kind == "begin":
            self.fields.begin(element.find("ffData"), run_format)
            return
        self._end_field_code(has_result=kind == "separate")
        if kind == "end":
            self.fields.end()

    def _end_field_code(self, *, has_result: bool) -> None:
        self._paragraph.pieces += self.fields.end_code(self._paragraph.links, has_result=has_result)


def _text(element: Element, run_format: RunFormat) -> Text:
    if element.tag != "sym":
        return shown_text(element.text or "", run_format)
    font = element.get("font", run_format.font)
    try:
        character = chr(int(element.get("char", ""), 16))
    except (ValueError, OverflowError):
        return Text(SYMBOL_GAP)
    return shown_text(character, replace(run_format, font=font, private_use_font=font))
