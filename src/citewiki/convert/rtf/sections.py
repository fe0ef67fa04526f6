"""Translates the settings of a document and its sections: headers, footers and the labels of notes."""

from lxml import etree

from citewiki.convert.inline.list_labels import WORD_STYLE_CODES
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element

MARGIN_PAGES = {"": "default", "r": "default", "l": "even", "f": "first"}
"""The pages that a header or a footer is for, by the letter that follows its control word."""

_NOTE_STYLES = {"ar": 0, "ruc": 1, "rlc": 2, "auc": 3, "alc": 4, "chi": 9, "cnum": 18, "dbar": 14}
_NOTE_SETTINGS: dict[str, tuple[str, str | None]] = {
    **{f"n{name}": ("numFmt", WORD_STYLE_CODES[code]) for name, code in _NOTE_STYLES.items()},
    "start": ("numStart", None),
    "restart": ("numRestart", "eachSect"),
    "rstpg": ("numRestart", "eachPage"),
    "rstcont": ("numRestart", "continuous"),
}
_NOTE_PREFIXES = {"ftn": "footnotePr", "aftn": "endnotePr", "sftn": "footnotePr", "saftn": "endnotePr"}


def _controls() -> dict[str, tuple[str, str | None]]:
    controls: dict[str, tuple[str, str | None]] = {"titlepg": ("titlePg", None)}
    controls["facingp"] = ("evenAndOddHeaders", None)
    for prefix, parent_tag in _NOTE_PREFIXES.items():
        for suffix, (tag, setting) in _NOTE_SETTINGS.items():
            controls[prefix + suffix] = (f"{parent_tag}/{tag}", setting)
    return controls


SECTION_CONTROLS = _controls()
"""Each control word's path in Word's markup, and its value there unless that is the word's number."""


class Sections:
    def __init__(self) -> None:
        self.margins: dict[str, Element] = {}
        self._document_settings: dict[str, str] = {}
        self._section_settings: dict[str, str] = {}
        self._references: list[tuple[str, str, str]] = []

    def follow(self, name: str, number: int) -> None:
        path, setting = SECTION_CONTROLS[name]
        is_for_section = name.startswith(("s", "titlepg"))
        settings = self._section_settings if is_for_section else self._document_settings
        settings[path] = setting or str(number)

    def reset(self) -> None:
        self._section_settings = {}

    def add_margin(self, destination: str) -> Element:
        """Give the empty element of a new header or footer."""
        kind = "header" if destination.startswith("header") else "footer"
        name = f"{kind}{len(self.margins)}"
        self.margins[name] = etree.Element(kind)
        self._references.append((kind, MARGIN_PAGES[destination.removeprefix(kind)], name))
        return self.margins[name]

    def end_section(self) -> Element:
        section = _settings_element("sectPr", self._section_settings)
        for kind, pages, name in self._references:
            add_element(section, f"{kind}Reference", type=pages, r_id=name)
        self._references = []
        return section

    def document_settings(self) -> Element:
        return _settings_element("settings", self._document_settings)


def _settings_element(tag: str, settings: dict[str, str]) -> Element:
    element = etree.Element(tag)
    for path, setting in sorted(settings.items()):
        add_element(element, path, setting)
    return element
