"""Collecting the text of one paragraph, cell or heading, so that what stands apart does not run together."""

from dataclasses import dataclass

import regex

from citewiki.convert.formulas.tex_delimiters import split_formulas
from citewiki.convert.html.appearance import Gap
from citewiki.convert.html.formulas import Delimiters
from citewiki.convert.html.furniture import Zone
from citewiki.convert.html.parsing import count_letters
from citewiki.convert.inline.styled_text import PLAIN, ParagraphBuilder, TextStyle
from citewiki.core.records.documents import Block, Run

_WORD_END = regex.compile(r"[\w:;,%)\]!?°\p{Sc}✓✗]")
_WORD_START = regex.compile(r"[\w(\[+−\-\p{Sc}✓✗]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|\p{Sc}\d")


@dataclass(frozen=True, slots=True)
class PageBlock:
    """A block, with what the page tells about it."""

    block: Block
    zone: Zone = Zone.CONTENT
    link_share: float = 0
    is_quoted: bool = False


class Paragraph:
    def __init__(self) -> None:
        self.links: list[str] = []
        self.followers: list[PageBlock] = []
        """The images and the side notes that stood within the text, and are given after it."""
        self.stand_ins: list[str] = []
        """Words for what a cell shows, in case it turns out to have no text."""
        self.delimiters: Delimiters = "none"
        self.ends_line = False
        self._runs: list[Run] = []
        self._builder = ParagraphBuilder()
        self._length = 0
        self._link_length = 0
        self._last_character = ""
        self._last_style = PLAIN
        self._gap: Gap = ""
        self._is_new_line = False

    @property
    def is_empty(self) -> bool:
        return not self._length

    @property
    def link_share(self) -> float:
        return self._link_length / self._length if self._length else 0

    def add_gap(self, gap: Gap) -> None:
        if gap and self._gap != "words":
            self._gap = gap

    def add_line_break(self) -> None:
        """Start a new line within a cell or a heading. Two numbers must not read as one, such as "1 200"."""
        self._is_new_line = not self.is_empty

    def add_text(self, text: str, style: TextStyle = PLAIN, *, is_link: bool = False) -> None:
        if not text or (self._is_new_line and text.isspace()):
            return
        if self._is_new_line:
            text = text.lstrip()
        separator = self._separator(text[0], style)
        self._builder.add_text(separator, style if style == self._last_style else PLAIN)
        self._builder.add_text(text, style)
        length = count_letters(text)
        self._length += length
        self._link_length += length if is_link else 0
        self._last_character = text[-1]
        self._last_style = style
        self._gap = ""
        self._is_new_line = False
        self.ends_line = text.rstrip(" \t\xa0").endswith("\n") or (self.ends_line and not length)

    def add_formula(self, formula: Run, *, is_struck: bool = False) -> None:
        if formula.text.strip("$ "):
            # Two formulas side by side would read as the `$$` that opens a displayed one.
            needs_space = self._is_new_line or self._last_character == "$" or formula.text.startswith("$$")
            self._builder.add_text(" " if needs_space else "")
            self._runs += self._finished_runs()
            self._runs += [Run("~~"), formula, Run("~~")] if is_struck else [formula]
            self._length += len(formula.text)
            self._last_character = "$"
            self._is_new_line = formula.text.startswith("$$")
            self.ends_line = False

    def runs(self) -> list[Run]:
        self._runs += self._finished_runs()
        return self._runs

    def text(self) -> str:
        return "".join(run.text for run in self.runs())

    def _finished_runs(self) -> list[Run]:
        runs = []
        for run in self._builder.runs():
            if self.delimiters == "none" or run.is_code:
                runs.append(run)
            else:
                runs += split_formulas(run.text, single_dollars=self.delimiters == "dollars")
        self._builder = ParagraphBuilder()
        return runs

    def _separator(self, character: str, style: TextStyle) -> str:
        last = self._last_character
        joins_digits = last.isdigit() and character.isdigit() and style.position == self._last_style.position
        if self._is_new_line:
            return "; " if joins_digits else " "
        if not self._gap or not last:
            return ""
        if joins_digits:
            return " "
        if self._gap != "words" or style.position != "baseline" or _UNSPACED.fullmatch(last + character):
            return ""
        return " " if _WORD_END.match(last) and _WORD_START.match(character) else ""
