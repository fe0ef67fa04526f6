"""Footnotes as citations. With no script a mark leads to its quote at the foot of the page."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import regex
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererProtocol
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from citewiki.operations.html.markup.context import inlines, span

_HTML = {
    "footnote_ref": '<a class="cite" href="#quote-{n}" aria-label="Citation {n}">{n}</a>',
    "footnote_block_open": '<section class="quotes" aria-label="Cited quotes"><ol>',
    "footnote_open": '<li id="quote-{n}">',
    "footnote_anchor": "",
}
_FACTS = regex.compile(r"\s*(?:\(.*\))?\s*")
_INFERENCE_MARK = '<a class="cite inferred" href="#quote-{n}" aria-label="Inference, citation {n}">~{n}</a>'
_BACKGROUND_MARK = '<a class="cite uncited" href="#quote-{n}">uncited</a>'


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("citations", _citations)
    for name in _HTML:
        parser.add_render_rule(name, _render)


def _citations(state: StateCore) -> None:
    notes = next((n for n, token in enumerate(state.tokens) if token.type == "footnote_block_open"), None)
    in_notes = {id(token) for token in state.tokens[notes:]} if notes is not None else set()
    for holder, text in inlines(state.tokens):
        if [token.type for token in text.children or ()] == ["em_open", "text", "em_close"]:
            holder.attrJoin("class", "remark")
        tokens = list(_marks_in_order(text.children or []))
        text.children = _credit_apart(tokens) if id(text) in in_notes else _byline_apart(tokens)


def _marks_in_order(tokens: list[Token]) -> Iterator[Token]:
    for _, run in groupby(tokens, lambda token: token.type == "footnote_ref"):
        yield from sorted(run, key=lambda token: token.meta["id"] if token.type == "footnote_ref" else 0)


def _credit_apart(tokens: list[Token]) -> list[Token]:
    """A footnote's paragraph is a source's link and facts, and then any lead-in and the quote.

    A quote of several lines of code follows in a block of its own.
    """
    link = next((n for n, token in enumerate(tokens[:2]) if token.attrs.get("class") == "source"), None)
    if link is None:
        return tokens
    for end, token in enumerate(tokens[link + 1 :], link + 1):
        if token.type in ("em_open", "code_inline"):
            break
        if "“" in token.content and tokens[end - 1].type != "link_open":
            facts, mark, words = token.content.partition("“")
            token.content = mark + words
            credit = [*tokens[:end], Token("text", "", 0, content=facts)]
            return [*span(credit, {"class": "credit"}), *tokens[end:]]
    else:
        end = len(tokens)
    if tokens[end - 1].type == "text" and not _FACTS.fullmatch(tokens[end - 1].content):
        return tokens  # It is a description of an image, or a person's footnote.
    return [*span(tokens[:end], {"class": "credit"}), *tokens[end:]]


def _byline_apart(tokens: list[Token]) -> list[Token]:
    """A quote on a page ends with a dash, its source's link, and any facts in brackets."""
    for index, (before, token) in enumerate(pairwise(tokens)):
        is_outermost = before.level == 0
        if token.attrs.get("class") == "source" and before.content.endswith("— ") and is_outermost:
            before.content = before.content.removesuffix("— ")
            byline = [Token("text", "", 0, content="—\N{NO-BREAK SPACE}"), *tokens[index + 1 :]]
            return [*tokens[: index + 1], *span(byline, {"class": "byline"})]
    return tokens


def _render(
    _: RendererProtocol, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    token = tokens[index]
    template, label = _HTML[token.type], token.meta.get("label") or ""
    if token.type == "footnote_ref" and label.startswith("~"):
        template = _INFERENCE_MARK
    elif token.type == "footnote_ref" and label == "background":
        template = _BACKGROUND_MARK
    return template.format(n=token.meta.get("id", 0) + 1)
