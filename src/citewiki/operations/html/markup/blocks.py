"""Adds the rules for callouts, block ids, heading anchors and wide blocks."""

from collections import Counter

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from citewiki.operations.html.addresses import heading_anchor
from citewiki.operations.html.markup.context import Heading, context_of
from citewiki.operations.html.markup.tokens import inline_tokens, plain_text

_CALLOUT_HEADER = regex.compile(r"\[!(?P<kind>[\w-]+)\](?P<fold>[+-]?) *(?P<title>.*)\n?")
_BLOCK_ID = regex.compile(r"(?:^|\s)\^([a-zA-Z0-9-]+)$")


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("inline", "callouts", _convert_callouts)
    parser.core.ruler.before("inline", "block_ids", _convert_block_ids)
    parser.core.ruler.push("heading_anchors", _add_heading_anchors)
    parser.core.ruler.push("scrolling", _make_wide_blocks_scrollable)
    parser.core.ruler.push("alignment", _convert_alignment_to_classes)


def _convert_callouts(state: StateCore) -> None:
    """Turn each block quote that starts with `[!kind]` into a callout."""
    tokens = state.tokens
    # Going backwards keeps the earlier indexes valid while tokens are inserted.
    for index in reversed(range(len(tokens) - 2)):
        quote_open = tokens[index]
        inline = tokens[index + 2]
        if quote_open.type != "blockquote_open" or not inline.map:
            continue
        header = _CALLOUT_HEADER.match(inline.content)
        if not header:
            continue

        can_fold = bool(header["fold"])
        quote_close = next(token for token in tokens[index + 1 :] if token.level == quote_open.level)
        quote_open.tag = "details" if can_fold else "div"
        quote_close.tag = quote_open.tag
        quote_open.attrs = {"class": f"callout callout-{header['kind'].lower()}"}
        if header["fold"] == "+":
            quote_open.attrSet("open", "")

        first_line, end_line = inline.map
        inline.content = inline.content[header.end() :]
        inline.map = [first_line + 1, end_line]
        if not inline.content:
            # The paragraph held only the header, so its three tokens go.
            del tokens[index + 1 : index + 4]
        title = header["title"] or header["kind"].capitalize()
        tokens[index + 1 : index + 1] = _callout_title(title, line=first_line, can_fold=can_fold)


def _callout_title(title: str, *, line: int, can_fold: bool) -> list[Token]:
    tag = "summary" if can_fold else "p"
    return [
        Token(type="title_open", tag=tag, nesting=1, attrs={"class": "callout-title"}, level=-1),
        Token(type="inline", tag="", nesting=0, content=title, children=[], map=[line, line + 1], level=-1),
        Token(type="title_close", tag=tag, nesting=-1, level=-1),
    ]


def _convert_block_ids(state: StateCore) -> None:
    """Turn the `^id` at the end of a block into the id of its element."""
    for parent, inline in inline_tokens(state.tokens):
        block_id = _BLOCK_ID.search(inline.content)
        if block_id:
            inline.content = inline.content[: block_id.start()]
            parent.attrSet("id", f"b-{block_id[1].lower()}")


def _add_heading_anchors(state: StateCore) -> None:
    """Give each heading a unique id, and collect the second-level headings in the outline."""
    anchor_counts: Counter[str] = Counter()
    for parent, inline in inline_tokens(state.tokens):
        if parent.type != "heading_open":
            continue
        text = plain_text(inline.children or ())
        anchor = heading_anchor(text)
        anchor_counts[anchor] += 1
        if anchor_counts[anchor] > 1:
            anchor += f"-{anchor_counts[anchor]}"
        parent.attrs.setdefault("id", anchor)
        if parent.tag == "h2":
            context_of(state.env).outline.append(Heading(anchor=str(parent.attrs["id"]), text=text))


def _make_wide_blocks_scrollable(state: StateCore) -> None:
    """Let tables and code take the focus, so that they can be scrolled with a keyboard."""
    for token in state.tokens:
        if token.type in ("table_open", "fence", "code_block"):
            token.attrSet("tabindex", "0")


def _convert_alignment_to_classes(state: StateCore) -> None:
    """Align table cells with a class, because the content security policy forbids inline styles."""
    for token in state.tokens:
        style = token.attrs.pop("style", None)
        if style:
            token.attrJoin("class", str(style).removeprefix("text-align:"))
