"""The text of one paragraph, heading or cell of Markdown."""

from __future__ import annotations

import html
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

import regex

from citewiki.convert.images import image_block
from citewiki.convert.inline.inline_code import runs_of
from citewiki.convert.inline.styled_text import note_mark
from citewiki.convert.metadata.headers import addresses_in
from citewiki.convert.omissions import Omissions
from citewiki.convert.prose import unwrapped
from citewiki.core.records.documents import Block, Run

if TYPE_CHECKING:
    from markdown_it.token import Token

_HIGHLIGHT = regex.compile(r"(?<![\w=])==(?=[^\s=])([^=]+)(?<=\S)==(?![\w=])")
_ANCHOR = regex.compile(r"\s(\^(?!-?\d{1,3}$)[\w-]+|\{#[\w-]+\})$")
"""The id of a block or a heading. A short number after a caret is an exponent."""


@dataclass
class InlineText:
    runs: list[Run] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    images: list[Block] = field(default_factory=list)

    @property
    def text(self) -> str:
        return unwrapped("".join(run.text for run in self.runs))


def read_inline(token: Token, omissions: Omissions) -> InlineText:
    inline = InlineText()
    children = token.children or []
    for child in children:
        inline.runs.append(_run(child, omissions))
        if child.type == "text":
            inline.links += addresses_in(child.content)
        elif child.type == "link_open":
            inline.links.append(_target(str(child.attrs["href"])))
        elif child.type == "image":
            inline.images.append(image_block(inline.runs[-1].text, target=_target(str(child.attrs["src"]))))
        inline.links += child.meta.get("links", ())
    if children and children[-1].type == "text":
        inline.runs[-1] = Run(_ANCHOR.sub("", _line_break_before(children) + inline.runs[-1].text))
    if any(child.type == "html_inline" for child in children):
        _apply_html(inline, children, omissions)
    return inline


def _line_break_before(children: list[Token]) -> str:
    """A block's id may stand on the paragraph's last line."""
    is_on_own_line = len(children) > 1 and children[-2].type == "softbreak"
    return " " if is_on_own_line and children[-1].content.startswith("^") else ""


def _run(token: Token, omissions: Omissions) -> Run:
    match token.type:
        case "text":
            return Run(_HIGHLIGHT.sub(r"\1", token.content) if "==" in token.content else token.content)
        case "softbreak" | "hardbreak":
            return Run("\n")
        case "image":
            return Run(read_inline(token, omissions).text)
        case "footnote_ref":
            return Run(note_mark(token.meta["label"]))
        case "s_open" | "s_close":
            # Without its marks, struck text would read as if it held.
            return Run("~~")
        case _:
            return Run(token.content, is_code=token.type == "code_inline", is_formula=token.type == "formula")


def _target(address: str) -> str:
    return address if "://" in address else unquote(address)


def _apply_html(inline: InlineText, children: list[Token], omissions: Omissions) -> None:
    """Read the paragraph again as HTML, so that its tags mean what they mean on a web page."""
    markup = []
    for child, run in zip(children, inline.runs, strict=True):
        if child.type == "html_inline":
            markup.append(run.text)
        elif run.is_formula:
            markup.append(f'<span data-latex="{html.escape(run.text)}"></span>')
        elif run.is_code:
            markup.append(f"<code>{html.escape(run.text)}</code>")
        else:
            markup.append(html.escape(run.text).replace("\n", "<br>"))
    inline.runs = []
    for draft in read_html_fragment(f"<div>{''.join(markup)}</div>", omissions, finds_formulas=False):
        if draft.kind == "image":
            inline.images.append(draft)
        else:
            separator = [Run("\n")] if inline.runs else []
            inline.runs += [*separator, *runs_of(draft)]
            inline.links += draft.links


def read_html_fragment(markup: str, omissions: Omissions, *, finds_formulas: bool = True) -> list[Block]:
    from citewiki.convert.html.page import PageSource
    from citewiki.convert.html.parsing import parse_html
    from citewiki.convert.html.reader import html_blocks

    source = PageSource(
        omissions, delimiters="dollars" if finds_formulas else "none", has_own_background=False
    )
    return html_blocks(parse_html(f"<body>{markup}"), source)


def runs_between(runs: list[Run], start: int, end: int) -> list[Run]:
    """Cut out the runs for a slice of their joined text."""
    pieces = []
    offset = 0
    for run in runs:
        pieces.append(replace(run, text=run.text[max(start - offset, 0) : max(end - offset, 0)]))
        offset += len(run.text)
    return pieces
