"""Reads a binary PowerPoint file (97 to 2003), slide by slide."""

from dataclasses import replace

from citewiki.convert.blocks import block
from citewiki.convert.files import File
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.slides.deck import Deck
from citewiki.convert.slides.ppt_file import PptFile, Sheet
from citewiki.convert.slides.ppt_records import TAG_DATA, Kind, Record
from citewiki.convert.slides.ppt_shapes import MASTER_UNITS_TO_POINTS, ShapeReader
from citewiki.convert.slides.ppt_styles import Properties, master_levels
from citewiki.convert.slides.ppt_text import TextReader
from citewiki.convert.slides.shapes import Box, Shape, Slide, as_template_text
from citewiki.core.records.documents import Block

_IS_HIDDEN = 0x4
_SHOWS_MASTER = 0x1
_SLIDE_FOOTERS = 3
_SHOWS_FIXED_DATE = 0x5
_SHOWS_FOOTER = 0x20
_LONGEST_FOOTER = 255


def read_ppt(file: File, conversion: Conversion) -> list[Block]:
    ppt = PptFile(file)
    settings = ppt.document.find(Kind.DOCUMENT_ATOM)
    if settings is None:
        raise ValueError("its settings are missing")
    reader = _SlideReader(ppt, conversion, first_number=settings.number("H", 32))
    deck = Deck(MASTER_UNITS_TO_POINTS.apply(Box(0, 0, *settings.numbers("ii"))), conversion)
    for number, sheet in enumerate(ppt.slides.values(), 1):
        show_info = sheet.record.find(Kind.SLIDE_SHOW_INFO)
        if sheet.record.kind != Kind.SLIDE:
            conversion.omissions.add("slides that are missing from the file")
        elif show_info and show_info.number("H", 10) & _IS_HIDDEN:
            conversion.omissions.add("hidden slides")
        else:
            conversion.omissions.add("comments", len(list(sheet.record.find_all(*TAG_DATA, Kind.COMMENT))))
            deck.add(reader.slide(sheet, number))
    return deck.blocks


class _SlideReader:
    def __init__(self, ppt: PptFile, conversion: Conversion, first_number: int) -> None:
        self._ppt = ppt
        self._conversion = conversion
        self._first_number = first_number
        self._text_reader = TextReader(ppt.fonts(), ppt.hyperlinks())
        self._default_footers = _footers(ppt.document) or {}
        self._masters_not_given = dict(ppt.masters)
        self._unused_notes = dict(ppt.notes)
        self._styles = {master_id: _master_styles(master) for master_id, master in ppt.masters.items()}
        for master_id, master in ppt.masters.items():
            # A title master has no styles, and names the main master whose styles it uses.
            if not self._styles[master_id] and (atom := master.record.find(Kind.SLIDE_ATOM)):
                self._styles[master_id] = self._styles.get(atom.number("I", 12), {})

    def slide(self, sheet: Sheet, number: int) -> Slide:
        atom = sheet.record.find(Kind.SLIDE_ATOM)
        master_id, notes_id, flags = atom.numbers("IIH", 12) if atom else (0, 0, 0)
        footers = _footers(sheet.record)
        if footers is None:
            footers = self._default_footers
        text_reader = replace(
            self._text_reader,
            master_styles=self._styles.get(master_id, {}),
            field_values={**footers, Kind.SLIDE_NUMBER_FIELD: str(self._first_number + number - 1)},
        )
        shapes = ShapeReader(self._ppt, sheet, text_reader, self._conversion).shapes()
        shapes += [Shape(None, [block("paragraph", text)], role="footer") for text in footers.values()]
        if flags & _SHOWS_MASTER and (master := self._masters_not_given.pop(master_id, None)):
            # The master's pictures are neither kept nor reported.
            master_reader = ShapeReader(self._ppt, master, text_reader, Conversion(), is_master=True)
            shapes += as_template_text(master_reader.shapes())
        notes = []
        if notes_page := self._unused_notes.pop(notes_id, None):
            notes = ShapeReader(self._ppt, notes_page, text_reader, self._conversion).shapes()
        return Slide(number, shapes, [shape for shape in notes if shape.role == "body"])


def _master_styles(master: Sheet) -> dict[int, list[Properties]]:
    return {record.instance: master_levels(record) for record in master.record.find_all(Kind.MASTER_STYLES)}


def _footers(parent: Record) -> dict[int, str] | None:
    """The fixed date and the footer that are switched on, by their fields, or None without such settings."""
    for settings in parent.find_all(Kind.HEADERS_FOOTERS):
        atom = settings.find(Kind.HEADERS_FOOTERS_ATOM)
        if settings.instance != _SLIDE_FOOTERS or atom is None:
            continue
        flags = atom.number("H", 2)
        strings = {
            string.instance: string.text()[:_LONGEST_FOOTER] for string in settings.find_all(Kind.STRING)
        }
        footers: dict[int, str] = {}
        if flags & _SHOWS_FIXED_DATE == _SHOWS_FIXED_DATE:
            footers[Kind.DATE_FIELD] = strings.get(0, "")
        if flags & _SHOWS_FOOTER:
            footers[Kind.FOOTER_FIELD] = strings.get(2, "")
        return footers
    return None
