"""Adds the rules for wikilinks, embeds and comments, and gives Markdown links into the vault an address."""

from urllib.parse import unquote

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from citewiki.operations.html.addresses import heading_anchor
from citewiki.operations.html.files import IMAGE_EXTENSIONS
from citewiki.operations.html.markup.context import RenderContext, context_of
from citewiki.operations.html.markup.tokens import Attributes, inline_tokens, text_token
from citewiki.store.vault import COPIES
from citewiki.text.wikilinks import WIKILINK_OR_EMBED

_COMMENT = regex.compile(r"%%.*?%%|<!--.*?-->", regex.DOTALL)
_COPY_PATH = regex.compile(rf"{COPIES}/.*\.\w+")
"""The path of a source's copy has an extension, which a link to a Markdown file leaves out."""
_EXTERNAL_URL = regex.compile(r"[a-zA-Z][\w+.-]*:|//")


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("link", "wikilink", _parse_wikilink)
    parser.inline.ruler.before("link", "comment", _skip_comment)
    parser.core.ruler.push("addresses", _resolve_links)


def _skip_comment(state: StateInline, silent: bool) -> bool:
    match = _COMMENT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    state.pos = match.end()
    return True


def _parse_wikilink(state: StateInline, silent: bool) -> bool:
    match = WIKILINK_OR_EMBED.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.meta = {"target": match["address"].strip(), "embed": bool(match["embed"])}
        token.content = match["label"] or match["address"].strip("#").replace("#", " › ")
    state.pos = match.end()
    return True


def _resolve_links(state: StateCore) -> None:
    context = context_of(state.env)
    for _, inline in inline_tokens(state.tokens):
        children = []
        for token in inline.children or ():
            children += _resolve_token(token, context)
        inline.children = children


def _resolve_token(token: Token, context: RenderContext) -> list[Token]:
    """Return the tokens that replace a link or an image. Any other token is returned as it is."""
    if token.type == "wikilink":
        return _link_or_image(token.meta["target"], token.content, context, is_embed=token.meta["embed"])
    url = str(token.attrs.get("href") or token.attrs.get("src") or "")
    if token.type == "image":
        if _EXTERNAL_URL.match(url):
            # An image on another site is never loaded. It is shown as a link.
            return _link_tokens({"href": url, "rel": "noreferrer"}, token.content or url)
        return _link_or_image(unquote(url), token.content, context, is_embed=True)
    if token.type == "link_open" and not _EXTERNAL_URL.match(url):
        token.attrs = _link_attributes(unquote(url), context)
    return [token]


def _link_or_image(target: str, label: str, context: RenderContext, *, is_embed: bool) -> list[Token]:
    """Return an image for an embedded image file, and a link for any other target in the vault."""
    attributes = _link_attributes(target, context)
    is_image = is_embed and "href" in attributes and target.lower().endswith(IMAGE_EXTENSIONS)
    if not is_image:
        return _link_tokens(attributes, label or target)
    # Obsidian reads a number after the bar as the image's width.
    alt_text = "" if label == target or label.isdecimal() else label
    image_attributes: Attributes = {"src": attributes["href"], "loading": "lazy"}
    return [
        Token(type="image", tag="img", nesting=0, attrs=image_attributes, children=[text_token(alt_text)])
    ]


def _link_tokens(attributes: Attributes, label: str) -> list[Token]:
    return [
        Token(type="link_open", tag="a", nesting=1, attrs=attributes),
        text_token(label),
        Token(type="link_close", tag="a", nesting=-1),
    ]


def _link_attributes(target: str, context: RenderContext) -> Attributes:
    address = _address_of(target, context)
    if not address:
        return {}
    if target.startswith("text/"):
        return {"href": address, "class": "source"}
    return {"href": address}


def _address_of(target: str, context: RenderContext) -> str:
    """Return a target's address. Generated links give a full path, and a person's may give only a name."""
    name, _, anchor = target.partition("#")
    name = name.strip()
    anchor = anchor.strip()
    if anchor and not anchor.startswith(("^", "page=")):
        innermost_heading = anchor.split("#")[-1]
        anchor = heading_anchor(innermost_heading)
    has_extension = name.lower().endswith((*IMAGE_EXTENSIONS, ".pdf", ".md"))
    if name.startswith(("wiki/", "text/")) and not has_extension:
        return context.addresses.link(f"{name}.md#{anchor}")
    if not name or _COPY_PATH.fullmatch(name):
        return context.addresses.link(f"{name}#{anchor}")
    return context.addresses.by_name(name, anchor=anchor, from_path=context.path)
