"""Obsidian's Markdown as HTML. HTML in it stays text, and it loads nothing from elsewhere."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin

from citewiki.core.records.statements import Statement
from citewiki.operations.html.addresses import Addresses
from citewiki.operations.html.markup import blocks, citations, formulas, links, voices
from citewiki.operations.html.markup.context import Setting


@dataclass(frozen=True)
class Typeset:
    title: Markup
    """The first-level heading that the text opens with, if it does."""
    body: Markup
    outline: list[tuple[str, str]]
    """The anchor and the words of each second-level heading."""
    voices: set[str]
    """Which of `own`, `fresh` and the kinds of statement it holds."""


def typeset(
    markdown: str,
    path: str,
    addresses: Addresses,
    *,
    statements: Collection[Statement] = (),
    own_lines: Collection[int] = (),
    fresh: Collection[str] = (),
) -> Typeset:
    """`own_lines` count from 0, and are a person's. `fresh` are the ids of statements to mark as new."""
    parser, setting = _parser(), Setting(path, addresses, statements, own_lines, fresh)
    env = {"setting": setting}
    tokens = parser.parse(markdown, env)
    opening = 3 if tokens and tokens[0].tag == "h1" else 0
    title, body = (
        Markup(parser.renderer.render(part, parser.options, env))
        for part in (tokens[:opening][1:2], tokens[opening:])
    )
    return Typeset(title, body, setting.outline, setting.voices)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    for module in (formulas, blocks, links, voices, citations):
        parser.use(module.plugin)
    return parser
