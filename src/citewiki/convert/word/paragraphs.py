"""Collects what a paragraph shows, and makes blocks of it."""

from dataclasses import dataclass, field, replace

import regex

from citewiki.convert.inline.styled_text import PLAIN, ParagraphBuilder, TextStyle, gap_mark, in_capitals
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, decode_symbols
from citewiki.convert.omissions import Omissions
from citewiki.convert.word.numbering import Label
from citewiki.convert.word.styles import ParagraphFormat, RunFormat
from citewiki.core.records.documents import Block, BlockKind

_SMALLEST_SHIFT = 4
"""Half-points. Smaller shifts only line text up, as in files that were made from a PDF."""
_LONGEST_HEADING_WITH_STOP = 7
"""Words."""
_THOUSANDS = regex.compile(r"\d{3}(?!\d)")
_PRIVATE_USE = regex.compile(r"(\p{Co}+)")


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    style: TextStyle = PLAIN
    shift: float | None = None
    """It is None for a mark of ours, which is never raised."""


@dataclass(frozen=True, slots=True)
class Formula:
    latex: str
    is_display: bool = False


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that is seen and cannot be converted, such as an "embedded object"."""

    what: str


@dataclass(frozen=True, slots=True)
class Icon:
    """A picture or a shape, which is named in the text only where it stands in for a word or a value."""

    description: str
    is_picture: bool = True
    is_inline: bool = True


Piece = Text | Formula | Gap | Icon


def shown_text(text: str, run_format: RunFormat) -> Text:
    """Give the characters that the run's font and its capitals make of the stored text."""
    parts = [text] if text.isascii() else _PRIVATE_USE.split(text)
    shown = ""
    for position, part in enumerate(parts):
        decoded = decode_symbols(part, run_format.private_use_font if position % 2 else run_format.font)
        if run_format.is_capitals and decoded == part:
            decoded = in_capitals(part)
        shown += decoded
    return Text(shown, run_format.style, run_format.shift)


@dataclass
class Paragraph:
    pieces: list[Piece] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    attachments: list[Block] = field(default_factory=list)
    """The pictures, charts and text boxes that are anchored in the paragraph, and are read after it."""
    label: Label | None = None
    has_hidden_text: bool = False

    def to_blocks(
        self, paragraph_format: ParagraphFormat, omissions: Omissions, *, in_cell: bool
    ) -> list[Block]:
        omissions.add("passages of hidden text", int(self.has_hidden_text))
        pieces = _with_icons_named(self.pieces, in_cell=in_cell)
        pieces = _with_positions(_with_numbers_apart(pieces))
        has_text = any(map(_is_visible, pieces))
        kind, level = self._kind(paragraph_format) if has_text else ("paragraph", 0)
        number = self.label.number if self.label and kind == "item" else 0
        builder = ParagraphBuilder()
        builder.links = self.links
        if self.label and self.label.text and not number:
            builder.add_text(f"{self.label.text} ")
        for piece in pieces:
            if isinstance(piece, Formula):
                builder.add_formula(piece.latex, is_display=piece.is_display and not in_cell)
            elif isinstance(piece, Gap):
                omissions.add(f"{piece.what}s")
                builder.add_text(gap_mark(piece.what))
            elif isinstance(piece, Text):
                omissions.add("symbols", piece.text.count(SYMBOL_GAP))
                builder.add_text(
                    piece.text, replace(piece.style, is_code=False) if kind == "code" else piece.style
                )
        if not builder.text().strip():
            return self.attachments
        return [replace(builder.to_block(kind, level=level), number=number), *self.attachments]

    def _kind(self, paragraph_format: ParagraphFormat) -> tuple[BlockKind, int]:
        if paragraph_format.heading_level and not self._is_prose():
            return "heading", paragraph_format.heading_level
        if self.label:
            return "item", self.label.depth
        if paragraph_format.role == "code":
            return "code", 0
        return "quote" if paragraph_format.role == "quote" else "paragraph", 0

    def _is_prose(self) -> bool:
        """Contracts set their clauses in the styles of headings, to have them numbered."""
        text = "".join(piece.text for piece in self.pieces if isinstance(piece, Text)).rstrip()
        return text.endswith((".", ";", ",")) and len(text.split()) > _LONGEST_HEADING_WITH_STOP


def _with_numbers_apart(pieces: list[Piece]) -> list[Piece]:
    """A tab is written as a space, and then 5 and 300 in two columns would read as 5 300."""
    separated = list(pieces)
    for position in range(1, len(pieces) - 1):
        before, piece, after = pieces[position - 1 : position + 2]
        if not (isinstance(before, Text) and isinstance(piece, Text) and isinstance(after, Text)):
            continue
        if piece.text == "\t" and before.text[-1:].isdigit() and _THOUSANDS.match(after.text):
            separated[position] = replace(piece, text="; ")
    return separated


def _is_visible(piece: Piece) -> bool:
    return bool(piece.text.strip()) if isinstance(piece, Text) else not isinstance(piece, Icon)


def _with_icons_named(pieces: list[Piece], *, in_cell: bool) -> list[Piece]:
    """A picture is named in a cell and between words, and a shape where it is all that a cell holds."""
    visible = [position for position, piece in enumerate(pieces) if _is_visible(piece)]
    named: list[Piece] = []
    for position, piece in enumerate(pieces):
        if not isinstance(piece, Icon):
            named.append(piece)
            continue
        is_between_words = piece.is_inline and bool(visible) and visible[0] < position < visible[-1]
        is_value = in_cell and (piece.is_picture or not visible)
        what = "image" if piece.is_picture else "shape"
        if is_between_words or is_value:
            named.append(Text(f"[{what}: {piece.description}]") if piece.description else Gap(what))
    return named


def _with_positions(pieces: list[Piece]) -> list[Piece]:
    """Text is raised or lowered only against other text. A whole line that is moved is ordinary text."""
    texts = [piece for piece in pieces if isinstance(piece, Text) and piece.shift is not None]
    if not any(text.shift or text.style.position != "baseline" for text in texts):
        return pieces
    texts = [text for text in texts if text.text.strip()]
    baseline = min((text.shift or 0 for text in texts), key=abs, default=0)
    positions = {text.style.position for text in texts}
    is_small_print = len(positions) == 1 and len("".join(text.text for text in texts).split()) > 2
    placed = []
    for piece in pieces:
        if isinstance(piece, Text) and piece.shift is not None:
            style = replace(piece.style, position="baseline") if is_small_print else piece.style
            if style.position == "baseline" and abs(piece.shift - baseline) >= _SMALLEST_SHIFT:
                style = replace(style, position="raised" if piece.shift > baseline else "lowered")
            piece = replace(piece, style=style)
        placed.append(piece)
    return placed
