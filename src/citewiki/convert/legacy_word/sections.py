"""Translating the settings of a binary Word file and of its sections: headers, footers and notes' labels."""

from lxml import etree

from citewiki.convert.inline.list_labels import WORD_STYLE_CODES
from citewiki.convert.legacy_word.properties import Property, number_of, read_properties
from citewiki.convert.legacy_word.streams import Story, Streams, Table, number_at
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element

_SEPARATOR_COUNT = 6
"""The texts of the margins open with the separators above footnotes and endnotes."""
_MARGINS = (
    ("header", "even"),
    ("header", "default"),
    ("footer", "even"),
    ("footer", "default"),
    ("header", "first"),
    ("footer", "first"),
)
_RESTARTS = {1: "eachSect", 2: "eachPage"}
_NOTE_PROPERTIES = {
    "footnotePr": (Property.FOOTNOTE_RESTART, Property.FOOTNOTE_START, Property.FOOTNOTE_STYLE),
    "endnotePr": (Property.ENDNOTE_RESTART, Property.ENDNOTE_START, Property.ENDNOTE_STYLE),
}
_NOTE_SETTING_OFFSETS = {"footnotePr": (2, 492), "endnotePr": (52, 494)}


class Sections:
    def __init__(self, streams: Streams) -> None:
        self.margins: dict[str, range] = {}
        """The text of each header and footer, by the name that its section refers to."""
        self.settings_by_end: dict[int, Element] = {}
        """The settings of each section, by the position after its last character."""
        start = streams.story_start(Story.MARGINS)
        for index, (positions, _) in enumerate(streams.spans(Table.MARGIN_TEXTS, 0)):
            if positions:
                self.margins[str(index)] = range(start + positions.start, start + positions.stop)
        bytes_left = len(streams.main)
        for index, (positions, entry) in enumerate(streams.spans(Table.SECTIONS, 12)):
            offset = number_at(entry, 2, 4)
            size = min(number_at(streams.main, offset, 2), bytes_left)
            bytes_left -= size
            self.settings_by_end[positions.stop] = self._settings(
                index, streams.main[offset + 2 : offset + 2 + size]
            )

    def _settings(self, index: int, data: bytes) -> Element:
        properties = read_properties(data)
        settings = etree.Element("sectPr")
        for number, (kind, pages) in enumerate(_MARGINS, _SEPARATOR_COUNT + len(_MARGINS) * index):
            if str(number) in self.margins:
                add_element(settings, f"{kind}Reference", type=pages, r_id=number)
        add_element(settings, "titlePg", number_of(properties, Property.HAS_TITLE_PAGE))
        for tag, (restart, start, style) in _NOTE_PROPERTIES.items():
            if restart in properties:
                add_element(
                    settings, f"{tag}/numRestart", _RESTARTS.get(number_of(properties, restart), "continuous")
                )
            if start in properties:
                add_element(settings, f"{tag}/numStart", number_of(properties, start))
            if style in properties:
                add_element(
                    settings, f"{tag}/numFmt", WORD_STYLE_CODES.get(number_of(properties, style), "decimal")
                )
        return settings


def document_settings(streams: Streams) -> Element:
    data = streams.table(Table.SETTINGS)
    settings = etree.Element("settings")
    add_element(settings, "evenAndOddHeaders", number_at(data, 0, 1) & 1)
    for tag, (counting_offset, style_offset) in _NOTE_SETTING_OFFSETS.items():
        counting = number_at(data, counting_offset, 2)
        add_element(settings, f"{tag}/numRestart", _RESTARTS.get(counting & 3, "continuous"))
        add_element(settings, f"{tag}/numStart", counting >> 2 or 1)
        if len(data) > style_offset:
            add_element(
                settings, f"{tag}/numFmt", WORD_STYLE_CODES.get(number_at(data, style_offset, 2), "decimal")
            )
    return settings
