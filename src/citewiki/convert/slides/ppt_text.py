"""Reads the text of one shape in a binary PowerPoint file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby

from citewiki.convert.inline.styled_text import PLAIN, ParagraphBuilder, TextStyle
from citewiki.convert.inline.symbol_fonts import decode_symbols, is_symbol_font
from citewiki.convert.office.labelled_blocks import bullet_label
from citewiki.convert.slides.auto_numbers import AutoNumber, ListCounter, Marker
from citewiki.convert.slides.ppt_records import Kind, Record
from citewiki.convert.slides.ppt_styles import Properties, StyleRun, auto_numbers, style_runs
from citewiki.core.records.documents import Block

TITLE_TYPES = (0, 6)
_OTHER_TYPE = 4
_BASE_TYPES = {5: 1, 6: 0, 7: 1, 8: 1}
"""Centred, half and quarter text takes after the title (0) or the body (1)."""
_FIELD_KINDS = (
    Kind.SLIDE_NUMBER_FIELD,
    Kind.CLOCK_FIELD,
    Kind.FORMATTED_CLOCK_FIELD,
    Kind.DATE_FIELD,
    Kind.HEADER_FIELD,
    Kind.FOOTER_FIELD,
)


@dataclass(slots=True)
class StoredText:
    """A text header and the records that follow it, in a shape or in the presentation's outline."""

    records: list[Record]
    numbering: Record | None = None

    def find(self, kind: Kind) -> Record | None:
        return next((record for record in self.records if record.kind == kind), None)

    @property
    def text_type(self) -> int:
        header = self.find(Kind.TEXT_HEADER)
        return header.number("I") if header else _OTHER_TYPE

    def code_units(self) -> list[str]:
        """The text in UTF-16 code units, by which the file counts positions."""
        if wide := self.find(Kind.TEXT_CHARACTERS):
            return list(map(chr, wide.numbers(f"{len(wide.data) // 2}H")))
        narrow = self.find(Kind.TEXT_BYTES)
        return list(map(chr, narrow.data)) if narrow else []


@dataclass(frozen=True, slots=True)
class TextReader:
    fonts: dict[int, str]
    hyperlinks: dict[int, str]
    master_styles: dict[int, list[Properties]] = field(default_factory=dict)
    """The formats of each level, by the type of text."""
    field_values: dict[int, str] = field(default_factory=dict)
    """What each kind of field shows. A field that shows the time of opening is left empty."""

    def blocks(self, stored: StoredText) -> list[Block]:
        units = self._with_fields_filled(stored)
        paragraph_runs, character_runs = style_runs(stored.find(Kind.TEXT_STYLES), len(units))
        paragraph_formats = _RunLookup(paragraph_runs)
        character_formats = _RunLookup(character_runs)
        numberings = _numberings_of_runs(character_runs, auto_numbers(stored.numbering))
        counter = ListCounter()
        blocks = []
        for positions in _paragraph_ranges(units):
            paragraph_format = paragraph_formats.at(positions.start)
            level = min(paragraph_format.get("level", 0), 8)
            inherited = self._inherited(stored.text_type, level) | paragraph_format
            builder = ParagraphBuilder()
            for _, run_positions in groupby(positions, character_formats.index_at):
                run = list(run_positions)
                self._add_run(builder, units[run[0] : run[-1] + 1], inherited | character_formats.at(run[0]))
            if builder.text().strip():
                marker = self._marker(inherited, numberings.get(character_formats.index_at(positions.start)))
                blocks.append(counter.marked(builder.to_block(), marker, level + 1))
        if blocks and (links := self._links(stored)):
            blocks[0] = replace(blocks[0], links=links)
        return blocks

    def _with_fields_filled(self, stored: StoredText) -> list[str]:
        """A field is stored as one asterisk. A slide number alone is dropped, since the place gives it."""
        units = stored.code_units()
        is_one_character = len("".join(units).strip()) == 1
        filled_kinds = set()
        for record in stored.records:
            if record.kind in _FIELD_KINDS and (position := record.number("I")) < len(units):
                is_number = record.kind == Kind.SLIDE_NUMBER_FIELD
                # A long footer is filled in once, so that fields cannot multiply it.
                is_dropped = is_one_character if is_number else record.kind in filled_kinds
                units[position] = "" if is_dropped else self.field_values.get(record.kind, "")
                filled_kinds.add(record.kind)
        return units

    def _inherited(self, text_type: int, level: int) -> Properties:
        properties: Properties = {}
        for style_type in (_BASE_TYPES.get(text_type, text_type), text_type):
            if levels := self.master_styles.get(style_type):
                properties |= levels[min(level, len(levels) - 1)]
        return properties

    def _add_run(self, builder: ParagraphBuilder, units: Sequence[str], properties: Properties) -> None:
        text = "".join(units).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        font = self.fonts.get(properties.get("font", -1), "")
        symbol_font = self.fonts.get(properties.get("symbol_font", -1), "")
        characters = []
        for character in text.replace("\v", "\n"):
            is_symbol = "\uf000" <= character <= "\uf0ff" and is_symbol_font(symbol_font)
            characters.append(decode_symbols(character, symbol_font if is_symbol else font))
        style = PLAIN
        if offset := properties.get("position"):
            style = TextStyle("lowered" if offset & 0x8000 else "raised")
        builder.add_text("".join(characters), style)

    def _marker(self, properties: Properties, numbering: AutoNumber | None) -> Marker:
        if not properties.get("has_bullet"):
            return None
        font = self.fonts.get(properties.get("bullet_font", -1), "")
        return numbering or bullet_label(decode_symbols(chr(properties.get("bullet_character", 32)), font))

    def _links(self, stored: StoredText) -> tuple[str, ...]:
        links = []
        for record in stored.records:
            if record.kind == Kind.ACTION and (action := record.find(Kind.ACTION_ATOM)):
                links.append(self.hyperlinks.get(action.number("I", 4), ""))
        return tuple(dict.fromkeys(link for link in links if link))


class _RunLookup:
    def __init__(self, runs: Sequence[StyleRun]) -> None:
        self._runs = runs
        self._ends = list(accumulate(run.length for run in runs))

    def index_at(self, position: int) -> int:
        return bisect_right(self._ends, position)

    def at(self, position: int) -> Properties:
        index = self.index_at(position)
        return self._runs[index].properties if index < len(self._runs) else {}


def _paragraph_ranges(units: Sequence[str]) -> list[range]:
    ranges = []
    start = 0
    for position, unit in enumerate([*units, "\r"]):
        if unit == "\r":
            ranges.append(range(start, position))
            start = position + 1
    return ranges


def _numberings_of_runs(
    runs: Sequence[StyleRun], numberings: Sequence[AutoNumber | None]
) -> dict[int, AutoNumber | None]:
    """A run stores only the last four bits of its index into the numberings."""
    by_run = {}
    index = 0
    for run_index, run in enumerate(runs):
        last_bits = run.properties.get("numbering", 0)
        index = last_bits if len(numberings) <= 16 else index + (last_bits - index) % 16
        by_run[run_index] = numberings[index] if index < len(numberings) else None
    return by_run
