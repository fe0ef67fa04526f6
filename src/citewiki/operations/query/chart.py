"""Draws an answer's numbers as a bar chart in SVG.

The chart has no axis labels. Each number on it is a cited one, and its quote stands below.
"""

import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

import regex

from citewiki.core.records.ids import derive_id
from citewiki.llm.backends import builtin
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.figures import Figure, comparable_figures
from citewiki.operations.query.formats import Footnotes
from citewiki.operations.query.results import AnswerStatement
from citewiki.store.disk import write_atomically
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line, shorten

_MAX_BARS = 16
_STATEMENTS_WITHOUT_CHART = 3
_MAX_TITLE_LENGTH = 200
_MAX_LABEL_LENGTH = 90
_MAX_QUOTE_LENGTH = 600

# Sizes are in pixels.
_WIDTH = 900
_MARGIN = 32
_LABEL_WIDTH = 250
_LABEL_GAP = 12
_VALUE_WIDTH = 190
_BAR_HEIGHT = 22

_TEXT_COLOUR = "#1f2328"
_MUTED_COLOUR = "#59636e"
_BAR_COLOUR = "#3b6ea8"
_LINE_HEIGHT = 1.3
_LETTER_WIDTH = 0.56
"""A letter's width as a share of the font size, on the generous side."""
_UNBREAKABLE_RUN = lazy_compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\s\p{Han}]{1,24} ?| ")


@dataclass(frozen=True)
class _TextStyle:
    width: int
    font_size: int
    attributes: dict[str, str] = field(default_factory=dict)


_TITLE = _TextStyle(width=_WIDTH - 2 * _MARGIN, font_size=20, attributes={"font-weight": "bold"})
_LABEL = _TextStyle(width=_LABEL_WIDTH, font_size=14, attributes={"text-anchor": "end"})
_VALUE = _TextStyle(width=_VALUE_WIDTH, font_size=14)
_FOOTNOTE = _TextStyle(width=_WIDTH - 2 * _MARGIN, font_size=11, attributes={"fill": _MUTED_COLOUR})


def add_chart(vault: Vault, turn: Turn) -> None:
    """Write the chart's file and name it in the answer, or warn that there is nothing to chart."""
    answer = turn.answer
    figures = comparable_figures(answer, turn.language)
    if not figures:
        _keep_only(turn, answer.statements[:_STATEMENTS_WITHOUT_CHART])
        answer.warnings.append("The answer holds no two numbers of one kind, so there is no chart.")
        return
    if len(figures) > _MAX_BARS:
        answer.warnings.append(f"The chart shows the first {_MAX_BARS} of {len(figures)} numbers.")
        figures = figures[:_MAX_BARS]
    if answer.model == builtin.NAME:
        charted_ids = {figure.statement.statement for figure in figures}
        _keep_only(turn, [statement for statement in answer.statements if statement.statement in charted_ids])
    # Users who ask the same get different charts, and none may get or guess another's file.
    name = secrets.token_hex(16) if vault.actor else derive_id(answer.question)
    file = cache_folder(vault) / "charts" / f"{name}.svg"
    write_atomically(file, _draw_chart(answer.question, figures))
    answer.image = vault.origin(file)


def _keep_only(turn: Turn, statements: list[AnswerStatement]) -> None:
    kept_ids = {statement.statement for statement in statements}
    turn.answer.statements = statements
    turn.draft.statements = [statement for statement in turn.draft.statements if statement.id in kept_ids]


def _draw_chart(title: str, figures: Sequence[Figure]) -> bytes:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "font-family": "sans-serif"})
    SubElement(svg, "title").text = _valid_in_xml(title)
    SubElement(svg, "rect", width="100%", height="100%", fill="#ffffff")
    footnotes = Footnotes()
    bottom = _draw_text(svg, shorten(title, _MAX_TITLE_LENGTH), _TITLE, x=_MARGIN, top=_MARGIN)
    bottom = _draw_bars(svg, figures, footnotes, top=bottom + 18)
    bottom = _draw_footnotes(svg, footnotes, top=bottom + 14)
    height = round(bottom + _MARGIN)
    svg.attrib.update(width=str(_WIDTH), height=str(height), viewBox=f"0 0 {_WIDTH} {height}")
    return bytes(tostring(svg, encoding="utf-8", xml_declaration=True))


def _draw_bars(svg: Element, figures: Sequence[Figure], footnotes: Footnotes, *, top: float) -> float:
    """Draw each figure's label, bar and value, and the zero line. Return where they end."""
    values = [0, *(figure.value for figure in figures)]
    labels_end = _MARGIN + _LABEL_WIDTH
    plot_left = labels_end + _LABEL_GAP
    plot_width = _WIDTH - _MARGIN - _VALUE_WIDTH - plot_left
    scale = plot_width / (max(values) - min(values) or 1)
    zero = plot_left - min(values) * scale
    row_top = top
    for figure in figures:
        bar_left, bar_right = sorted((zero, zero + figure.value * scale))
        label = shorten(figure.label, _MAX_LABEL_LENGTH)
        label_bottom = _draw_text(svg, label, _LABEL, x=labels_end, top=row_top + 2)
        box = {"x": bar_left, "y": row_top, "width": bar_right - bar_left, "height": _BAR_HEIGHT}
        SubElement(svg, "rect", {name: f"{size:.1f}" for name, size in box.items()}, fill=_BAR_COLOUR)
        value = f"{figure.text} {footnotes.marks(figure.statement.citations)}"
        value_bottom = _draw_text(svg, value, _VALUE, x=bar_right + 8, top=row_top + 2)
        row_top = max(label_bottom, value_bottom, row_top + _BAR_HEIGHT) + 10
    SubElement(svg, "path", d=f"M{zero:.1f} {top - 5:.1f}V{row_top - 5:.1f}", stroke=_MUTED_COLOUR)
    return row_top


def _draw_footnotes(svg: Element, footnotes: Footnotes, *, top: float) -> float:
    for number, citation in enumerate(footnotes.cited, 1):
        quote = f"{citation.lead_in} {citation.marked(_MAX_QUOTE_LENGTH)}"
        text = f"[{number}] {citation.credit}: {quote} ({citation.location})"
        top = _draw_text(svg, text, _FOOTNOTE, x=_MARGIN, top=top) + 3
    return top


def _draw_text(svg: Element, text: str, style: _TextStyle, *, x: float, top: float) -> float:
    """Draw wrapped text, and return where it ends."""
    size = style.font_size
    for line in _wrap(_valid_in_xml(text), columns=style.width / size / _LETTER_WIDTH):
        attributes = {"x": f"{x:.1f}", "y": f"{top + size:.1f}", "font-size": str(size), "fill": _TEXT_COLOUR}
        SubElement(svg, "text", attributes | style.attributes).text = line
        top += size * _LINE_HEIGHT
    return top


def _wrap(text: str, *, columns: float) -> Iterator[str]:
    line = ""
    for run in _UNBREAKABLE_RUN.findall(text):
        if line and _count_columns(line + run) > columns:
            yield line.strip()
            line = ""
        line += run
    yield line.strip()


def _count_columns(text: str) -> int:
    """An East Asian character takes two columns."""
    return sum(2 if unicodedata.east_asian_width(character) in ("W", "F") else 1 for character in text)


def _valid_in_xml(text: str) -> str:
    """Return one line without the two non-characters, which XML has no way to hold."""
    return regex.sub("[\ufffe\uffff]", "", one_line(text))
