"""How every format writes raised, lowered and struck text, tick boxes, note marks and formulas."""

from dataclasses import dataclass, replace
from typing import Literal

from citewiki.convert.blocks import NOWHERE, block
from citewiki.convert.inline.inline_code import with_runs
from citewiki.core.records.documents import Block, BlockKind, Place, Run
from citewiki.text.patterns import lazy_compile

_HAS_CAPITAL = lazy_compile(r"[^µμß]+")
_SUPERSCRIPTS = dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True))
_SUBSCRIPTS = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))


@dataclass(frozen=True, slots=True)
class TextStyle:
    """The parts of a font's style that change what the text means."""

    position: Literal["baseline", "raised", "lowered"] = "baseline"
    is_struck: bool = False
    is_code: bool = False


PLAIN = TextStyle()


def raised(text: str) -> str:
    """Write raised text in Unicode's superscripts, as in 10⁶, or else as ^(text)."""
    return _off_baseline(text, _SUPERSCRIPTS, "^")


def lowered(text: str) -> str:
    """Write lowered text in Unicode's subscripts, as in H₂O, or else as _(text)."""
    return _off_baseline(text, _SUBSCRIPTS, "_")


def struck(text: str) -> str:
    words = text.strip()
    return text.replace(words, f"~~{words}~~") if words else text


def in_capitals(text: str) -> str:
    """The micro sign stays as it is, since its capital would read as "mega"."""
    return _HAS_CAPITAL.sub(lambda letters: letters[0].upper(), text)


def tick_box(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def note_mark(label: str) -> str:
    """The mark of a footnote or an endnote. The note's own text starts with the same mark."""
    return f"[{label}]"


def gap_mark(what: str) -> str:
    """What stands in the place of something that a reader sees and that text cannot hold."""
    return f"[{what} not converted]"


def formula_run(latex: str, *, is_display: bool = False) -> Run:
    delimiter = "$$" if is_display else "$"
    return Run(f"{delimiter}{' '.join(latex.split())}{delimiter}", is_formula=True)


def _off_baseline(text: str, characters: dict[str, str], operator: str) -> str:
    words = text.strip()
    # Signs such as * and ®, and marks such as [4], stand apart from their neighbours as they are.
    is_sign = not any(character.isalnum() for character in words) and not set(words) <= characters.keys()
    if not words or is_sign or (words.startswith("[") and words.endswith("]")):
        return text
    if set(words) <= characters.keys():
        return text.replace(words, "".join(characters[character] for character in words))
    return text.replace(words, f"{operator}({words})")


class ParagraphBuilder:
    """Collects the pieces of one paragraph. Neighbouring pieces of one style are marked together."""

    def __init__(self) -> None:
        self.links: list[str] = []
        self._runs: list[Run] = []
        self._pending_pieces: list[str] = []
        self._pending_style = PLAIN

    def add_text(self, text: str, style: TextStyle = PLAIN) -> None:
        if not text:
            return
        if style != self._pending_style:
            self._end_run()
            self._pending_style = style
        self._pending_pieces.append(text)

    def add_formula(self, latex: str, *, is_display: bool = False) -> None:
        if latex.strip():
            self._end_run()
            self._runs.append(formula_run(latex, is_display=is_display))

    def runs(self) -> list[Run]:
        self._end_run()
        return self._runs

    def text(self) -> str:
        return "".join(run.text for run in self.runs())

    def to_block(self, kind: BlockKind = "paragraph", place: Place = NOWHERE, *, level: int = 0) -> Block:
        draft = block(kind, self.text(), place, level=level, links=self.links)
        return with_runs(draft, self.runs())

    def _end_run(self) -> None:
        text = "".join(self._pending_pieces)
        style = self._pending_style
        self._pending_pieces = []
        if style.position == "raised":
            text = raised(text)
        elif style.position == "lowered":
            text = lowered(text)
        if text:
            run = Run(text, is_code=style.is_code)
            self._runs.append(replace(run, text=struck(text)) if style.is_struck else run)
