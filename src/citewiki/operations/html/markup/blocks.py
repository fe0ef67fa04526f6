"""Callouts, block ids, headings and tables."""

from collections import Counter

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from citewiki.operations.html.addresses import heading_anchor
from citewiki.operations.html.markup.context import inlines, setting_of, words_of

_CALLOUT = regex.compile(r"\[!(?P<kind>[\w-]+)\](?P<fold>[+-]?) *(?P<title>.*)\n?")
_BLOCK_ID = regex.compile(r"(?:^|\s)\^([a-zA-Z0-9-]+)$")


def plugin(parser: MarkdownIt) -> None:
    for rule in (_callouts, _block_ids):
        parser.core.ruler.before("inline", rule.__name__, rule)
    for rule in (_headings, _scrolling_blocks):
        parser.core.ruler.push(rule.__name__, rule)


def _callouts(state: StateCore) -> None:
    tokens = state.tokens
    for index in reversed(range(len(tokens) - 2)):
        quote, text = tokens[index], tokens[index + 2]
        if quote.type == "blockquote_open" and text.map and (head := _CALLOUT.match(text.content)):
            end = next(own for own in tokens[index + 1 :] if own.level == quote.level)
            quote.tag = end.tag = "details" if head["fold"] else "div"
            quote.attrs = {"class": f"callout callout-{head['kind'].lower()}"}
            if head["fold"] == "+":
                quote.attrSet("open", "")
            title = _title(head["title"] or head["kind"].capitalize(), text.map[0], folds=bool(head["fold"]))
            text.content, text.map = text.content[head.end() :], [text.map[0] + 1, text.map[1]]
            tokens[index + 1 : index + (1 if text.content else 4)] = title


def _title(text: str, line: int, *, folds: bool) -> list[Token]:
    tag = "summary" if folds else "p"
    return [
        Token("title_open", tag, 1, attrs={"class": "callout-title"}, level=-1),
        Token("inline", "", 0, content=text, children=[], map=[line, line + 1], level=-1),
        Token("title_close", tag, -1, level=-1),
    ]


def _block_ids(state: StateCore) -> None:
    for holder, text in inlines(state.tokens):
        if mark := _BLOCK_ID.search(text.content):
            text.content = text.content[: mark.start()]
            holder.attrSet("id", f"b-{mark[1].lower()}")


def _headings(state: StateCore) -> None:
    taken: Counter[str] = Counter()
    for holder, text in inlines(state.tokens):
        if holder.type == "heading_open":
            words = words_of(text.children or ())
            taken[anchor := heading_anchor(words)] += 1
            holder.attrs.setdefault("id", anchor + (f"-{taken[anchor]}" if taken[anchor] > 1 else ""))
            if holder.tag == "h2":
                setting_of(state.env).outline.append((str(holder.attrs["id"]), words))


def _scrolling_blocks(state: StateCore) -> None:
    """A keyboard can scroll what is too wide. Alignment is a class, since no inline style applies."""
    for token in state.tokens:
        if token.type in ("table_open", "fence", "code_block"):
            token.attrSet("tabindex", "0")
        if alignment := token.attrs.pop("style", None):
            token.attrJoin("class", str(alignment).removeprefix("text-align:"))
