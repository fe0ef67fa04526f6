"""Counts the numbered paragraphs, and gives each the label that Word shows."""

from dataclasses import dataclass

import regex

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, decode_symbols
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.word.markup import integer, is_on, value
from citewiki.convert.word.styles import ParagraphFormat, Styles

_LEVELS = range(9)
_LONGEST_PATTERN = 255
"""Characters. A label is repeated for each item, and must not grow with what a file claims."""
_PLACEHOLDER = regex.compile(r"%([1-9])")
_TELLING_BULLET = regex.compile(r"[☐☑☒□❑❒✓✔✗✘]|\w\w")
"""A box, a tick, a cross or a word says something about its item, and other bullets do not."""


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    """It is empty for a plain bullet."""
    depth: int
    number: int = 0
    """It is set if the label is a plain number, such as "3."."""


@dataclass(frozen=True, slots=True)
class _Level:
    pattern: str = ""
    number_style: str = "decimal"
    digits: int = 0
    start: int = 1
    restart_after: int = len(_LEVELS)
    """The count starts again after an item of this level, counted from 1, or a higher one."""
    is_legal: bool = False
    """All numbers in the label are written in digits."""
    style_id: str = ""


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """The last number of each level. The lists that have one definition share these."""
    pending_starts: dict[int, int]
    """The levels at which this list starts counting again, with its first item there."""


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._instances = {instance.get("numId"): instance for instance in root.iterfind("num")}
        self._definitions = {
            element.get("abstractNumId"): element for element in root.iterfind("abstractNum")
        }
        self._levels = {key: _levels(element) for key, element in self._definitions.items()}
        self._counts: dict[str, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}
        self._named_definitions: dict[str, str] = {}
        for definition_id, definition in self._definitions.items():
            if self._levels[definition_id]:
                self._named_definitions.setdefault(value(definition, "name"), definition_id)

    def next_label(self, paragraph: ParagraphFormat) -> Label | None:
        """Count the paragraph, and give its label if it is in a list."""
        if paragraph.list_id == "0" or paragraph.list_id not in self._instances:
            return None
        if paragraph.list_id not in self._lists:
            self._lists[paragraph.list_id] = self._open_list(self._instances[paragraph.list_id])
        listing = self._lists[paragraph.list_id]
        index = _level_index(listing, paragraph)
        if index not in listing.levels:
            return None
        _count_item(listing, index)
        return _label(listing, index)

    def next_in_named_list(self, name: str, index: int, start: int | None) -> str | None:
        """Count a number that stands within a paragraph. Give None if the file does not define its list."""
        definition_id = self._named_definitions.get(name) if name else None
        if definition_id is None or index not in self._levels[definition_id]:
            return None
        starts = {} if start is None else {index: start}
        listing = _List(self._levels[definition_id], self._counts.setdefault(definition_id, {}), starts)
        _count_item(listing, index)
        return _label(listing, index).text

    def _open_list(self, instance: Element) -> _List:
        definition_id = value(instance, "abstractNumId")
        if list_style := value(self._definitions.get(definition_id), "numStyleLink"):
            linked_instance = self._instances.get(self._styles.list_id(list_style))
            definition_id = value(linked_instance, "abstractNumId", definition_id)
        levels = dict(self._levels.get(definition_id, {}))
        starts = {}
        for override in instance.iterfind("lvlOverride"):
            index = integer(override.get("ilvl"))
            level = override.find("lvl")
            if level is not None and index in _LEVELS:
                levels[index] = _level(level)
            if start := value(override, "startOverride"):
                starts[index] = integer(start)
        return _List(levels, self._counts.setdefault(definition_id, {}), starts)


def label_from_text(text: str, depth: int) -> Label:
    """Make a label of the text that another program has stored for it."""
    text = text.replace(SYMBOL_GAP, "").strip()
    if regex.fullmatch(r"[1-9][0-9]{0,8}\.", text):
        return Label(text, depth, number=int(text[:-1]))
    is_bullet = text == "o" or not any(character.isalnum() for character in text)
    return Label("" if is_bullet and not _TELLING_BULLET.search(text) else text, depth)


def _levels(definition: Element) -> dict[int, _Level]:
    levels = {integer(level.get("ilvl")): _level(level) for level in definition.iterfind("lvl")}
    return {index: levels[index] for index in _LEVELS if index in levels}


def _level(level: Element) -> _Level:
    fonts = level.find("rPr/rFonts")
    font = "" if fonts is None else fonts.get("ascii") or fonts.get("hAnsi", "")
    pattern = value(level, "lvlText")[:_LONGEST_PATTERN]
    number_style = value(level, "numFmt", "decimal")
    if number_style == "bullet":
        pattern = decode_symbols(pattern, font).replace(SYMBOL_GAP, "")
    # A custom format is given by its first numbers, as in "001, 002, 003, ...".
    sample = level.find("numFmt[@format]")
    padded_one = regex.match(r"0{1,9}1", "" if sample is None else sample.get("format"))
    return _Level(
        pattern="" if is_on(level, "rPr/vanish") else decode_symbols(pattern, ""),
        number_style=number_style,
        digits=len(padded_one[0]) if padded_one else 0,
        start=integer(value(level, "start")),
        restart_after=integer(value(level, "lvlRestart"), len(_LEVELS)),
        is_legal=is_on(level, "isLgl"),
        style_id=value(level, "pStyle"),
    )


def _level_index(listing: _List, paragraph: ParagraphFormat) -> int:
    if paragraph.list_level is not None:
        return paragraph.list_level
    for index, level in listing.levels.items():
        if level.style_id and level.style_id == paragraph.style_id:
            return index
    return 0


def _count_item(listing: _List, index: int) -> None:
    for level_index, level in listing.levels.items():
        is_skipped = level_index < index and level_index not in listing.counts
        if level_index == index or is_skipped:
            following = listing.counts.get(level_index, level.start - 1) + 1
            listing.counts[level_index] = listing.pending_starts.pop(level_index, following)
        elif level_index > index and index < level.restart_after:
            listing.counts.pop(level_index, None)


def _label(listing: _List, index: int) -> Label:
    level = listing.levels[index]
    if level.number_style == "bullet":
        return Label(level.pattern if _TELLING_BULLET.search(level.pattern) else "", index + 1)

    def number_at(placeholder: regex.Match[str]) -> str:
        shown_index = int(placeholder[1]) - 1
        if shown_index > index or shown_index not in listing.levels:
            return ""
        shown_level = listing.levels[shown_index]
        style = shown_level.number_style
        if level.is_legal and style not in ("decimalZero", "none"):
            style = "decimal"
        return format_number(listing.counts[shown_index], style).zfill(shown_level.digits)

    text = _PLACEHOLDER.sub(number_at, level.pattern).strip()
    count = listing.counts[index]
    return Label(text, index + 1, number=count if count > 0 and text == f"{count}." else 0)
