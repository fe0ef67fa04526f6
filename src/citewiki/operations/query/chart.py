"""A bar chart as SVG. It has no scale: each number on it is a cited one, and its quote stands below."""

import unicodedata
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import regex

from citewiki.operations.query.figures import Figure
from citewiki.operations.query.formats import Footnotes
from citewiki.text.sentences import one_line, shorten

_WIDTH, _MARGIN, _LABEL_WIDTH, _VALUE_WIDTH, _BAR = 900, 32, 250, 190, 22
_INK, _FAINT, _FILL = "#1f2328", "#59636e", "#3b6ea8"
_LETTER_WIDTH = 0.56
"""Of the font's size, on the wide side. An East Asian character counts twice."""
_BREAKABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\s\p{Han}]{1,24} ?| ")


def draw(title: str, figures: Sequence[Figure]) -> bytes:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "font-family": "sans-serif"})
    SubElement(svg, "title").text = _printable(title)
    SubElement(svg, "rect", width="100%", height="100%", fill="#ffffff")
    notes, full = Footnotes(), _WIDTH - 2 * _MARGIN
    top = _write(svg, shorten(title, 200), _MARGIN, _MARGIN, full, 20, {"font-weight": "bold"})
    top = _bars(svg, figures, top + 18, notes) + 14
    for number, own in enumerate(notes.cited, 1):
        quote = f"{own.lead_in} {own.marked(600)}"
        note = f"[{number}] {own.credit}: {quote} ({own.location})"
        top = _write(svg, note, _MARGIN, top, full, 11, {"fill": _FAINT}) + 3
    height = round(top + _MARGIN)
    svg.attrib |= {"width": str(_WIDTH), "height": str(height), "viewBox": f"0 0 {_WIDTH} {height}"}
    return bytes(tostring(svg, encoding="utf-8", xml_declaration=True))


def _bars(svg: Element, figures: Sequence[Figure], top: float, notes: Footnotes) -> float:
    values = [0, *(figure.value for figure in figures)]
    left = _MARGIN + _LABEL_WIDTH + 12
    scale = (_WIDTH - _MARGIN - _VALUE_WIDTH - left) / (max(values) - min(values) or 1)
    zero, start = left - min(values) * scale, top
    for figure in figures:
        end = zero + figure.value * scale
        label = shorten(figure.label, 90)
        bottom = _write(svg, label, left - 12, top + 2, _LABEL_WIDTH, 14, {"text-anchor": "end"})
        box = {"x": min(zero, end), "y": top, "width": abs(end - zero), "height": _BAR}
        SubElement(svg, "rect", {key: f"{size:.1f}" for key, size in box.items()}, fill=_FILL)
        cited = f"{figure.text} {notes.marks(figure.statement.citations)}"
        bottom = max(bottom, _write(svg, cited, max(zero, end) + 8, top + 2, _VALUE_WIDTH, 14, {}))
        top = max(bottom, top + _BAR) + 10
    SubElement(svg, "path", d=f"M{zero:.1f} {start - 5:.1f}V{top - 5:.1f}", stroke=_FAINT)
    return top


def _write(
    svg: Element, text: str, x: float, top: float, width: int, size: int, style: dict[str, str]
) -> float:
    """Returns where the text ends."""
    for line in _wrapped(_printable(text), width / size / _LETTER_WIDTH):
        place = {"x": f"{x:.1f}", "y": f"{top + size:.1f}", "font-size": str(size), "fill": _INK}
        SubElement(svg, "text", place | style).text = line
        top += size * 1.3
    return top


def _wrapped(text: str, columns: float) -> Iterator[str]:
    line = ""
    for piece in _BREAKABLE.findall(text):
        if line and sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line + piece) > columns:
            yield line.strip()
            line = ""
        line += piece
    yield line.strip()


def _printable(text: str) -> str:
    """XML has no way to hold the two non-characters."""
    return regex.sub("[\ufffe\uffff]", "", one_line(text))
