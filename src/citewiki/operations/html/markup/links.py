"""Wikilinks, embeds and comments, and Markdown's own links into the vault."""

from collections.abc import Iterator
from urllib.parse import unquote

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from citewiki.operations.html.addresses import heading_anchor
from citewiki.operations.html.files import PICTURES
from citewiki.operations.html.markup.context import Setting, inlines, setting_of
from citewiki.store.vault import COPIES
from citewiki.text.wikilinks import WIKILINK_OR_EMBED

_COMMENT = regex.compile(r"%%.*?%%|<!--.*?-->", regex.DOTALL)
_COPY = regex.compile(rf"{COPIES}/.*\.\w+")
"""With its extension. A link to a Markdown file has none."""
_ELSEWHERE = regex.compile(r"[a-zA-Z][\w+.-]*:|//")


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("link", "comment", _comment)
    parser.core.ruler.push("addresses", _give_addresses)


def _comment(state: StateInline, silent: bool) -> bool:
    if found := _COMMENT.match(state.src, state.pos, state.posMax):
        state.pos = found.end()
    return bool(found)


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = WIKILINK_OR_EMBED.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("wikilink", "", 0)
        token.meta = {"target": found["address"].strip(), "embed": bool(found["embed"])}
        token.content = found["label"] or found["address"].strip("#").replace("#", " › ")
    if found:
        state.pos = found.end()
    return bool(found)


def _give_addresses(state: StateCore) -> None:
    setting = setting_of(state.env)
    for _, text in inlines(state.tokens):
        text.children = [new for token in text.children or () for new in _addressed(token, setting)]


def _addressed(token: Token, setting: Setting) -> Iterator[Token]:
    written = str(token.attrs.get("href") or token.attrs.get("src") or "")
    if token.type == "wikilink":
        yield from _pointer(token.meta["target"], token.content, setting, embeds=token.meta["embed"])
    elif token.type == "image" and _ELSEWHERE.match(written):
        yield from _link({"href": written, "rel": "noreferrer"}, token.content or written)
    elif token.type == "image":
        yield from _pointer(unquote(written), token.content, setting, embeds=True)
    else:
        if token.type == "link_open" and not _ELSEWHERE.match(written):
            token.attrs = _attributes(unquote(written), setting)
        yield token


def _pointer(target: str, label: str, setting: Setting, *, embeds: bool) -> list[Token]:
    attributes = _attributes(target, setting)
    if not (embeds and "href" in attributes and target.lower().endswith(PICTURES)):
        return _link(attributes, label or target)
    words = [Token("text", "", 0, content="" if label == target or label.isdecimal() else label)]
    return [Token("image", "img", 0, attrs={"src": attributes["href"], "loading": "lazy"}, children=words)]


def _link(attributes: dict[str, str | int | float], label: str) -> list[Token]:
    return [
        Token("link_open", "a", 1, attrs=attributes),
        Token("text", "", 0, content=label),
        Token("link_close", "a", -1),
    ]


def _attributes(target: str, setting: Setting) -> dict[str, str | int | float]:
    address = _address(target, setting)
    if not address:
        return {}
    return {"href": address, "class": "source"} if target.startswith("text/") else {"href": address}


def _address(target: str, setting: Setting) -> str:
    """citewiki's own links give their full path. A person's may give a name alone."""
    name, _, anchor = (part.strip() for part in target.partition("#"))
    if anchor and not anchor.startswith(("^", "page=")):
        anchor = heading_anchor(anchor.rpartition("#")[2])
    if name.startswith(("wiki/", "text/")) and not name.lower().endswith((*PICTURES, ".pdf", ".md")):
        return setting.addresses.link(f"{name}.md#{anchor}")
    if not name or _COPY.fullmatch(name):
        return setting.addresses.link(f"{name}#{anchor}")
    return setting.addresses.named(name, anchor, setting.path)
