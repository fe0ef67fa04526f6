"""Rebuilding MathML from what MathJax 3 has drawn, for pages that keep no source of their formulas."""

import re
import sys

from lxml import etree
from lxml.html import HtmlElement

_TOKENS = ("mi", "mn", "mo", "mtext", "ms")
_NODE = re.compile(
    "math|m(i|n|o|text|s|space|row|frac|sqrt|root|style|padded|phantom|enclose|sub|sup|subsup|under|over"
    "|underover|table|tr|labeledtr|td|action|error|multiscripts)|texatom"
)
_CODE_POINT = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_WHOLE_SIGNS = dict(zip("⎛⎞⎡⎤⎧⎫", "()[]{}", strict=True))
"""A tall bracket is drawn in pieces, of which the top comes first."""


class UnknownLayoutError(Exception):
    """The drawing does not tell which part is which."""


def rebuild_mathml(container: HtmlElement) -> etree._Element:
    math = etree.Element("math")
    math.extend(_nodes_within(container, parent_name=""))
    return math


def _node_name(element: HtmlElement) -> str:
    name = str(element.get("data-mml-node") or element.tag.removeprefix("mjx-")).lower()
    is_drawn = element.tag.startswith("mjx-") or element.get("data-mml-node")
    return name if is_drawn and _NODE.fullmatch(name) else ""


def _nodes_within(element: HtmlElement, parent_name: str) -> list[etree._Element]:
    """Give the nearest nodes below an element, through the boxes that only lay them out."""
    nodes = []
    for child in element:
        name = _node_name(child)
        # In HTML output, the base and the lower limit of `munderover` are boxed as if they were a `munder`.
        is_box = name == "munder" and parent_name == "munderover" and element.tag == "mjx-box"
        if name and not is_box:
            nodes.append(_node(child, name))
        else:
            nodes += _nodes_within(child, parent_name)
    return nodes


def _node(element: HtmlElement, name: str) -> etree._Element:
    if name in ("mmultiscripts", "menclose"):
        raise UnknownLayoutError
    node = etree.Element(name)
    if name in _TOKENS:
        text = _characters(element)
        node.text = _WHOLE_SIGNS.get(text[:1], text)
        return node
    children = _nodes_within(element, name)
    if name in ("msqrt", "mroot"):
        children = [child for child in children if not (child.tag == "mo" and child.text in ("√", "⎷"))]
    is_html = element.tag.startswith("mjx-")
    if name == "msubsup" or (name in ("munder", "mover", "munderover") and _has_side_scripts(element)):
        children[1:] = reversed(children[1:])
    elif is_html and name in ("mroot", "mover", "munderover"):
        children = children[1:] + children[:1]
    has_no_bar = element.find("rect") is None and element.find("mjx-frac") is None
    if name == "mfrac" and (has_no_bar or element.find("mjx-frac[@atop]") is not None):
        node.set("linethickness", "0")
    node.extend(children)
    return node


def _has_side_scripts(element: HtmlElement) -> bool:
    """Within a line, the limits of a sum stand beside it, and the upper one is drawn first."""
    if element.tag.startswith("mjx-"):
        return element.find("mjx-script") is not None
    heights = re.findall(
        r"translate\([^,)]+,\s*(-?)", " ".join(element.xpath("*[position() > 1]/@transform"))
    )
    return heights == ["", "-"]


def _characters(token: HtmlElement) -> str:
    characters = []
    for part in token.iter():
        codes = _CODE_POINT.findall(part.get("class", "")) or re.findall(
            "^[0-9A-F]{2,5}$", part.get("data-c", "")
        )
        characters += [chr(min(int(code, 16), sys.maxunicode)) for code in codes[:1]] or [part.text or ""]
    return "".join(character for character in "".join(characters) if character.isprintable())
