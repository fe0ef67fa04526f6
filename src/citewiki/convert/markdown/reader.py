"""Markdown as blocks, with GitHub's and Obsidian's additions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.formulas.tex_delimiters import tex_run
from citewiki.convert.inline.inline_code import with_runs
from citewiki.convert.inline.styled_text import note_mark
from citewiki.convert.markdown.comments import VisibleText, without_comments
from citewiki.convert.markdown.inline import InlineText, read_html_fragment, read_inline, runs_between
from citewiki.convert.markdown.syntax import DEEPEST_NESTING, IS_DOCUMENT, parser
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, BlockKind, Place, Run

if TYPE_CHECKING:
    from markdown_it.token import Token

_CALLOUT = regex.compile(r"\[!([\w-]+)\][-+]?[ \t]*(.*)\n?")
_CELL_BORDER = regex.compile(r"(?<!\\)\|")


def markdown_blocks(text: str) -> list[Block]:
    """Read a message of a chat. Nothing in it is hidden, and most HTML stays as it was typed."""
    return _Reader(VisibleText(text), Omissions()).read(is_document=False)


def document_blocks(text: str, omissions: Omissions, *, has_percent_comments: bool = True) -> list[Block]:
    """Read a note or a notebook's cell, without its comments and its hidden elements."""
    visible = without_comments(text, has_percent_comments=has_percent_comments)
    omissions.add("comments, which a reader does not see", visible.comment_count)
    return _Reader(visible, omissions).read(is_document=True)


@dataclass
class _List:
    number: int
    is_ordered: bool
    awaits_text: bool = False


class _Reader:
    def __init__(self, visible: VisibleText, omissions: Omissions) -> None:
        self._visible = visible
        self._omissions = omissions
        self._lines = visible.text.split("\n")
        self._blocks: list[Block] = []
        self._lists: list[_List] = []
        self._quote_depth = 0
        self._note_mark = ""

    def read(self, *, is_document: bool) -> list[Block]:
        tokens = iter(parser().parse(self._visible.text, {IS_DOCUMENT: is_document}))
        for token in tokens:
            if token.level >= DEEPEST_NESTING - 1:
                raise RecursionError
            self._read_token(token, tokens)
        return self._blocks

    def _read_token(self, token: Token, following: Iterator[Token]) -> None:
        place = self._place(token)
        match token.type:
            case "heading_open":
                self._read_heading(next(following), int(token.tag[1]), place)
            case "inline":
                self._read_paragraph(token, place)
            case "display_formula":
                self._add_prose(InlineText([Run(token.content, is_formula=True)]), place)
            case "fence" | "code_block":
                self._read_code(token)
            case "html_block":
                self._read_html(token.content, place)
            case "table_open":
                self._read_table(token, following)
            case "footnote_reference_open":
                self._note_mark = f"{note_mark(token.meta['label'])} "
            case "blockquote_open" | "blockquote_close":
                self._quote_depth += token.nesting
            case _:
                self._follow_lists(token)

    def _place(self, token: Token, offset: int = 0) -> Place:
        return Place(line=self._visible.original_line(token.map[0] + 1 + offset) if token.map else 0)

    def _add(
        self, kind: BlockKind, inline: InlineText, place: Place, level: int = 0, number: int = 0
    ) -> None:
        draft = block(kind, inline.text, place, level=level, number=number, links=inline.links)
        self._blocks.append(with_runs(draft, inline.runs))

    def _follow_lists(self, token: Token) -> None:
        if token.type.endswith("_list_open"):
            self._lists.append(_List(int(token.attrs.get("start", 1)) - 1, is_ordered=token.tag == "ol"))
        elif token.type.endswith("_list_close"):
            self._lists.pop()
        elif token.type == "list_item_open":
            self._lists[-1].number += 1
            self._lists[-1].awaits_text = True

    def _read_heading(self, token: Token, level: int, place: Place) -> None:
        inline = read_inline(token, self._omissions)
        if self._lists and self._lists[-1].awaits_text and self._lists[-1].is_ordered:
            self._lists[-1].awaits_text = False
            inline.runs.insert(0, Run(f"{self._lists[-1].number}. "))
        self._add("heading", inline, place, level)

    def _read_paragraph(self, token: Token, place: Place) -> None:
        inline = read_inline(token, self._omissions)
        images = inline.images
        if not _is_pictures_alone(token) and inline.text.strip():
            self._add_prose(inline, place)
            # A remote image amid words is a badge or an emoji.
            images = [image for image in images if not "".join(image.links).startswith(("http", "//"))]
        self._blocks += [replace(image, place=place) for image in images]

    def _add_prose(self, inline: InlineText, place: Place) -> None:
        inline.runs.insert(0, Run(self._note_mark))
        self._note_mark = ""
        if self._lists and self._lists[-1].awaits_text:
            listing = self._lists[-1]
            listing.awaits_text = False
            if listing.is_ordered and listing.number == 0:
                inline.runs.insert(0, Run("0. "))
            self._add("item", inline, place, len(self._lists), listing.number if listing.is_ordered else 0)
        elif self._quote_depth:
            self._add_quote(inline, place)
        else:
            self._add("paragraph", inline, place)

    def _add_quote(self, inline: InlineText, place: Place) -> None:
        """A callout opens with its kind, and may have a title on that line."""
        text = "".join(run.text for run in inline.runs)
        callout = _CALLOUT.match(text)
        if not callout:
            self._add("quote", inline, place)
            return
        label = Run(f"{callout[1].capitalize()}: ")
        body = runs_between(inline.runs, callout.end(), len(text))
        if callout[2]:
            title = runs_between(inline.runs, callout.start(2), callout.end(2))
            self._add("quote", replace(inline, runs=[label, *title]), place)
        self._add("quote", replace(inline, runs=body if callout[2] else [label, *body]), place)

    def _read_code(self, token: Token) -> None:
        if token.info.strip() in ("math", "{math}") and token.content.strip():
            self._add_prose(InlineText([tex_run(token.content, is_display=True)]), self._place(token))
        else:
            first_line = self._place(token, offset=1 if token.type == "fence" else 0)
            self._blocks.append(block("code", token.content, first_line))

    def _read_html(self, markup: str, place: Place) -> None:
        for draft in read_html_fragment(markup, self._omissions):
            if draft.kind == "paragraph":
                runs = list(draft.runs) or [Run(draft.sentences[0])]
                self._add_prose(InlineText(runs, list(draft.links)), place)
            else:
                self._blocks.append(replace(draft, place=place))

    def _read_table(self, opening: Token, tokens: Iterator[Token]) -> None:
        rows: list[list[str]] = []
        content = InlineText()
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                cell = read_inline(token, self._omissions)
                rows[-1].append(_cell_text(cell))
                content.links += cell.links
                content.runs += cell.runs
            elif token.type == "tr_close" and len(rows) > 1 and opening.map:
                rows[-1] += _surplus_cells(self._lines[opening.map[0] + len(rows)], len(rows[0]))
        self._blocks.append(with_runs(table(rows, self._place(opening), content.links), content.runs))


def _cell_text(cell: InlineText) -> str:
    """Numbers on two lines must not read as one. An image's words serve if there are no others."""
    text = regex.sub(r"(?<=\d)\n(?=\d)", "; ", cell.text)
    return text if text.strip() else " ".join(image.sentences[0] for image in cell.images)


def _is_pictures_alone(token: Token) -> bool:
    children = [child for child in token.children or () if child.type != "text" or child.content.strip()]
    return token.content.startswith("![") and all(child.type in ("image", "softbreak") for child in children)


def _surplus_cells(line: str, width: int) -> list[str]:
    """GitHub's rules drop the cells of a row that is wider than its header."""
    return _CELL_BORDER.split(line.lstrip("> \t").rstrip().removeprefix("|").removesuffix("|"))[width:]
