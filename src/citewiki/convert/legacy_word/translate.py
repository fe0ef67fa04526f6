"""Walks the text of a binary Word file, and builds the Word document that it describes."""

import re
from dataclasses import dataclass

from lxml import etree

from citewiki.convert.files import File
from citewiki.convert.legacy_word.lists import numbering_markup
from citewiki.convert.legacy_word.objects import Objects
from citewiki.convert.legacy_word.properties import Properties, Property, number_of
from citewiki.convert.legacy_word.sections import Sections, document_settings
from citewiki.convert.legacy_word.streams import Story, Streams, Table, number_at
from citewiki.convert.legacy_word.styles import Stylesheet, add_paragraph_settings, xml_text
from citewiki.convert.legacy_word.tables import TableBuilder, ends_row
from citewiki.convert.legacy_word.text import Text
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.word.markup import WordFile

_PAGE_BREAK = "\x0c"
_PARAGRAPH_MARK = re.compile(r"[\r\x07\x0c]")
_TEXT_OR_CONTROL = re.compile(r"[^\x00-\x1f]+|.", re.DOTALL)
_PLAIN_CONTROLS = {"\t": "tab", "\n": "br", "\x0b": "br", "\x0e": "br", "\x1e": "noBreakHyphen"}
_FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_PICTURE = "\x01"
_SHAPE = "\x08"
_OBJECT_FIELD = re.compile(r'\s*(?:EMBED|LINK|CONTROL|HTMLCONTROL)\s+"?([\w.]*)', re.IGNORECASE)
_LONGEST_OBJECT_CODE = 100
_NOTE_TABLES = {
    "footnote": (Table.FOOTNOTE_MARKS, Table.FOOTNOTE_TEXTS, Story.FOOTNOTES),
    "endnote": (Table.ENDNOTE_MARKS, Table.ENDNOTE_TEXTS, Story.ENDNOTES),
}


@dataclass(frozen=True, slots=True)
class _NoteMark:
    kind: str
    number: int
    is_automatic: bool


@dataclass(frozen=True, slots=True)
class _OpenField:
    start: Element
    position: int


def translate_binary(file: File) -> WordFile:
    return _Translator(Streams(file)).word_file()


class _Translator:
    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._text = Text(streams)
        self._stylesheet = Stylesheet(streams)
        self._sections = Sections(streams)
        self._objects = Objects(streams, self._read_story)
        self._note_marks: dict[int, _NoteMark] = {}
        self._open_fields: list[_OpenField] = []
        # Stories do not overlap in a sound file, so not much more is read than the text holds.
        self._characters_left = 2 * len(self._text.characters)

    def word_file(self) -> WordFile:
        notes = etree.Element("notes")
        for kind in _NOTE_TABLES:
            self._read_notes(kind, notes)
        body = etree.Element("body")
        self._read_story(range(self._streams.story_start(Story.FOOTNOTES)), body)
        body.extend(self._sections.settings_by_end.values())
        return WordFile(
            body=body,
            read_part=self._objects.pictures.get,
            read_story=self._read_margin,
            styles=self._stylesheet.to_markup(),
            numbering=numbering_markup(self._streams, self._stylesheet),
            settings=document_settings(self._streams),
            footnotes=notes,
            endnotes=notes,
            comment_count=len(list(self._streams.spans(Table.COMMENT_MARKS, 30))),
            properties=self._streams.properties,
        )

    def _read_notes(self, kind: str, notes: Element) -> None:
        marks_table, texts_table, story = _NOTE_TABLES[kind]
        start = self._streams.story_start(story)
        pairs = zip(self._streams.spans(marks_table, 2), self._streams.spans(texts_table, 0), strict=False)
        for number, ((mark_positions, entry), (positions, _)) in enumerate(pairs):
            self._note_marks[mark_positions.start] = _NoteMark(kind, number, is_automatic=any(entry))
            note = add_element(notes, kind, id=number)
            self._read_story(range(start + positions.start, start + positions.stop), note)

    def _read_margin(self, name: str) -> Element:
        margin = etree.Element("margin")
        self._read_story(self._sections.margins[name], margin)
        return margin

    def _read_story(self, positions: range, container: Element) -> None:
        characters = self._text.characters
        start = positions.start
        stop = min(positions.stop, len(characters))
        self._characters_left -= max(stop - start, 0)
        if self._characters_left < 0:
            raise ValueError("its notes or its headers overlap")
        tables = TableBuilder(container)
        for mark in _PARAGRAPH_MARK.finditer(characters, start, stop):
            if mark[0] != _PAGE_BREAK or mark.end() in self._sections.settings_by_end:
                self._read_paragraph(start, mark.end(), tables)
                start = mark.end()
        if start < stop:
            self._read_paragraph(start, stop, tables)

    def _read_paragraph(self, start: int, stop: int, tables: TableBuilder) -> None:
        properties = self._text.paragraph_properties(stop - 1)
        style = number_of(properties, Property.PARAGRAPH_STYLE)
        _, mark_properties = next(self._text.runs(stop - 1, stop))
        if ends_row(properties):
            tables.end_row(properties, is_deleted=_is_deleted(mark_properties))
            return
        paragraph = tables.add_paragraph(properties, mark=self._text.characters[stop - 1])
        settings = add_paragraph_settings(paragraph, properties)
        self._stylesheet.add_run_settings(settings, mark_properties, style)
        if _is_deleted(mark_properties):
            add_element(settings, "rPr/del")
        if self._text.characters[stop - 1] == _PAGE_BREAK and stop in self._sections.settings_by_end:
            settings.append(self._sections.settings_by_end.pop(stop))
        has_mark = _PARAGRAPH_MARK.match(self._text.characters, stop - 1)
        for positions, run_properties in self._text.runs(start, stop - 1 if has_mark else stop):
            run = add_element(paragraph, "del/r" if _is_deleted(run_properties) else "r")
            self._stylesheet.add_run_settings(run, run_properties, style)
            self._read_run(run, positions, run_properties)

    def _read_run(self, run: Element, positions: range, properties: Properties) -> None:
        for match in _TEXT_OR_CONTROL.finditer(self._text.characters, positions.start, positions.stop):
            note = self._note_marks.get(match.start())
            if note is not None:
                add_element(
                    run, f"{note.kind}Reference", id=note.number, customMarkFollows=int(not note.is_automatic)
                )
            if match[0] < " ":
                self._read_control(run, match[0], match.start(), properties)
            elif Property.SYMBOL in properties and number_of(properties, Property.IS_SPECIAL):
                # The text holds a bracket in the place of each symbol.
                symbol = properties[Property.SYMBOL]
                font = self._stylesheet.font_name(number_at(symbol, 0, 2))
                for _ in match[0]:
                    add_element(run, "sym", font=font, char=f"{number_at(symbol, 2, 2):X}")
            else:
                add_element(run, "t").text = xml_text(match[0])

    def _read_control(self, run: Element, character: str, position: int, properties: Properties) -> None:
        data_offset = number_of(properties, Property.DATA_OFFSET)
        if character in _PLAIN_CONTROLS:
            add_element(run, _PLAIN_CONTROLS[character])
        elif character == _PAGE_BREAK:
            add_element(run, "br", type="page")
        elif character in _FIELD_MARKS:
            self._add_field_mark(run, _FIELD_MARKS[character], position)
        elif character == _SHAPE:
            self._objects.add_floating_shape(run, position)
        elif character != _PICTURE or Property.DATA_OFFSET not in properties:
            return
        elif not number_of(properties, Property.HAS_FORM_DATA):
            self._objects.add_inline_picture(run, data_offset, self._embedding_program())
        elif self._open_fields:
            self._objects.add_form_state(self._open_fields[-1].start, data_offset)

    def _add_field_mark(self, run: Element, kind: str, position: int) -> None:
        element = add_element(run, "fldChar", fldCharType=kind)
        if kind == "begin":
            self._open_fields.append(_OpenField(element, position))
        elif kind == "end" and self._open_fields:
            self._open_fields.pop()

    def _embedding_program(self) -> str | None:
        """Give the name of the program whose object the innermost field shows, if it shows one."""
        if not self._open_fields:
            return None
        start = self._open_fields[-1].position + 1
        code = _OBJECT_FIELD.match(self._text.characters, start, start + _LONGEST_OBJECT_CODE)
        return code[1] if code else None


def _is_deleted(properties: Properties) -> bool:
    return bool(number_of(properties, Property.IS_DELETED) & 1)
