"""Finding a page's style sheets, and reading those of their rules that change what its text says."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import tinycss2
from cssselect2 import SelectorError, parser
from lxml.html import HtmlElement

from citewiki.convert.html.addresses import resolve_address
from citewiki.convert.html.selectors import Declarations, Rule, selector_steps

REVEALED = "revealed"
"""A property of our own. It marks what a rule shows once a box is ticked or a link is followed."""

_SCREEN_WIDTH = 1280
_PROPERTIES = re.compile(
    r"display|visibility|opacity|vertical-align|text-decoration(-line)?|text-indent|list-style(-type)?"
    r"|font(-family|-size)?|color|background(-color|-image)?|position|top|bottom|left|float|clip(-path)?"
    r"|(max-)?(width|height)|overflow(-y)?|(margin|padding)(-left|-right|-bottom)?|flex-direction|content"
    r"|counter-(reset|increment|set)|transition(-property)?|animation(-name)?|transform|user-select|mso-list"
    r"|mso-element"
)
_SHOWING_PROPERTIES = ("display", "visibility", "opacity", "height", "max-height")
_WIDTH_LIMIT = re.compile(r"(min|max)-(?:device-)?width:(\d{1,6}(?:\.\d+)?)(px|r?em)")
_WIDTH_RANGE = re.compile(r"width([<>])=?(\d{1,6}(?:\.\d+)?)(px|r?em)")
_TRUE_ON_A_SCREEN = {"screen", "all", "orientation:landscape", "hover:hover", "prefers-color-scheme:light"}

# What the common CSS frameworks mean by these classes. A saved page seldom comes with its sheets.
_SCREEN_READER_CLASSES = """
.sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .show-for-sr,
.a-offscreen, .element-invisible { position: absolute; clip: rect(0, 0, 0, 0) }
"""
_FRAMEWORK_CLASSES = """
.hidden:not([class*=":"]), .d-none:not([class*="-block"], [class*="-flex"], [class*="-inline"],
[class*="-table"]), .is-hidden { display: none }
.line-through, .text-decoration-line-through, .strikethrough, .strike, .a-text-strike {
    text-decoration: line-through }
.sup, .superscript, .align-super, .cents, .a-price-fraction { vertical-align: super }
span.sub, .subscript, .align-sub { vertical-align: sub }
.flex, .d-flex { display: flex }
.flex-col, .flex-column { flex-direction: column }
"""


@dataclass
class StyleSheets:
    rules: list[Rule] = field(default_factory=list)
    is_complete: bool = True
    """False if the page links to a sheet that did not come with it."""


def collect_style_sheets(page: HtmlElement, address: str, load: Callable[[str], str | None]) -> StyleSheets:
    """`load` gives the text at an address, if the file that holds the page has it. Nothing is fetched."""
    sheets = StyleSheets()
    loaded = set()

    def add_text(text: str, base: str) -> None:
        imports, rules = _parse_sheet(text)
        for reference in imports:
            add_linked(resolve_address(base, reference))
        sheets.rules += rules

    def add_linked(target: str) -> None:
        if target in loaded:
            return
        loaded.add(target)
        text = load(target)
        if text is not None:
            add_text(text, target)
        elif "//fonts." not in target:
            sheets.is_complete = False

    for element in _sheet_elements(page):
        if element.tag == "style":
            add_text(element.text or "", address)
        elif element.get("rel", "").lower().split() == ["stylesheet"]:
            add_linked(resolve_address(address, element.get("href", "")))
    conventions = _SCREEN_READER_CLASSES + ("" if sheets.is_complete else _FRAMEWORK_CLASSES)
    sheets.rules[:0] = _parse_sheet(conventions)[1]
    return sheets


def _sheet_elements(page: HtmlElement) -> list[HtmlElement]:
    elements = page.xpath("//*[self::style or self::link][not(ancestor::noscript or ancestor::template)]")
    return [element for element in elements if _applies_to_screen(element.get("media", ""))]


@lru_cache(maxsize=1024)
def parse_inline_style(style: str) -> Declarations:
    return _declarations(style)


@lru_cache(maxsize=16)
def _parse_sheet(text: str) -> tuple[list[str], list[Rule]]:
    """Give the addresses that a sheet imports, and its rules. A book's chapters share their sheets."""
    nodes = tinycss2.parse_stylesheet(text, skip_comments=True, skip_whitespace=True)
    imports = []
    namespaces = {}
    for node in nodes:
        if node.type != "at-rule":
            continue
        tokens = [token for token in node.prelude if token.type != "whitespace"]
        if node.lower_at_keyword == "import" and tokens:
            if _applies_to_screen(tinycss2.serialize(tokens[1:])):
                imports.append(_address(tokens[0]))
        elif node.lower_at_keyword == "namespace" and len(tokens) == 2 and tokens[0].type == "ident":
            namespaces[tokens[0].value] = tokens[0].value
    return imports, list(_rules(nodes, namespaces, is_layered=False))


def _address(token: Any) -> str:
    if token.type == "function":
        return "".join(argument.value for argument in token.arguments if argument.type == "string")
    return str(getattr(token, "value", ""))


def _rules(nodes: list[Any], namespaces: dict[str, str], *, is_layered: bool) -> Iterator[Rule]:
    for node in nodes:
        if node.type == "qualified-rule":
            yield from _style_rules(node, namespaces, is_layered=is_layered)
        elif node.type == "at-rule" and node.content is not None and _group_applies(node):
            inner_nodes = tinycss2.parse_rule_list(node.content, skip_comments=True, skip_whitespace=True)
            yield from _rules(inner_nodes, namespaces, is_layered=is_layered or node.at_keyword == "layer")


def _group_applies(node: Any) -> bool:
    condition = tinycss2.serialize(node.prelude).strip()
    if node.lower_at_keyword == "media":
        return _applies_to_screen(condition)
    if node.lower_at_keyword == "supports":
        return not condition.startswith("not")
    return bool(node.lower_at_keyword == "layer")


def _style_rules(node: Any, namespaces: dict[str, str], *, is_layered: bool) -> Iterator[Rule]:
    declarations = _declarations(node.content)
    if not declarations:
        return
    try:
        selectors = list(parser.parse(node.prelude, namespaces))
    except SelectorError:
        return
    for selector in selectors:
        steps = selector_steps(selector.parsed_tree)
        pseudo_element = selector.pseudo_element or ""
        if not steps or pseudo_element not in ("", "before", "after", "marker"):
            continue
        _use_prefixed_attributes(steps)
        specificity = (not is_layered, *selector.specificity)
        yield Rule(steps, specificity, pseudo_element, declarations)
        if not pseudo_element and _shows_element(declarations):
            yield from _revealing_rule(steps, specificity)


def _use_prefixed_attributes(steps: tuple[tuple[str, Any], ...]) -> None:
    """The HTML parser knows no namespaces, so `[epub|type]` must look for the name `epub:type`."""
    for _combinator, compound in steps:
        for simple in compound.simple_selectors:
            if isinstance(simple, parser.AttributeSelector) and simple.namespace:
                simple.name = simple.lower_name = f"{simple.namespace}:{simple.lower_name}"
                simple.namespace = ""


def _shows_element(declarations: Declarations) -> bool:
    values = [declarations[name][0] for name in _SHOWING_PROPERTIES if name in declarations]
    return bool(values) and not {"none", "hidden", "0"} & set(values)


def _revealing_rule(steps: tuple[tuple[str, Any], ...], specificity: tuple[int, ...]) -> Iterator[Rule]:
    """Tabs and accordions without scripts show their panels by `:checked` or `:target`."""
    plain_steps = []
    is_interactive = False
    for combinator, compound in steps:
        plain_selectors = []
        for simple in compound.simple_selectors:
            if isinstance(simple, parser.PseudoClassSelector) and simple.name in ("checked", "target"):
                is_interactive = True
            else:
                plain_selectors.append(simple)
        plain_steps.append((combinator, parser.CompoundSelector(plain_selectors)))
    if is_interactive and plain_steps[-1][1].simple_selectors:
        yield Rule(tuple(plain_steps), specificity, "", {REVEALED: ("yes", False)})


def _declarations(content: Any) -> Declarations:
    declarations: Declarations = {}
    for node in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if node.type != "declaration" or not _PROPERTIES.fullmatch(node.lower_name):
            continue
        value = tinycss2.serialize([token for token in node.value if token.type != "comment"]).strip()
        for name, part in _longhands(node.lower_name, value):
            if node.important or not declarations.get(name, ("", False))[1]:
                declarations[name] = (part, node.important)
    return declarations


def _longhands(name: str, value: str) -> list[tuple[str, str]]:
    """Give each property under one name, so that a later declaration overrides an earlier one."""
    if name == "content" or name.startswith("counter-"):
        return [(name, value)]
    value = value.lower()
    words = value.split() or [""]
    if name in ("margin", "padding"):
        _top, right, bottom, left = (words * 4)[:4] if len(words) != 3 else (*words, words[1])
        return [(f"{name}-right", right), (f"{name}-bottom", bottom), (f"{name}-left", left)]
    if name == "font":
        font = re.search(r"(?:^|\s)([\d.]{1,9}(?:[a-z]+|%)|0)(?:\s*/\s*\S+)?\s+(\S.*)", value)
        return [("font-size", font[1]), ("font-family", font[2])] if font else [("font-size", "medium")]
    if name == "list-style":
        types = [word for word in words if word not in ("inside", "outside") and "(" not in word]
        # The word "none" can stand for the image, beside a type.
        types.sort(key=lambda word: word == "none")
        return [("list-style-type", types[0] if types else "disc")]
    if name == "background":
        is_image = "url(" in value or "gradient(" in value
        return [("background-image", value if is_image else "none"), ("background-color", value)]
    aliases = {"text-decoration-line": "text-decoration", "overflow-y": "overflow"}
    return [(aliases.get(name, name), value)]


def _applies_to_screen(media: str) -> bool:
    """Evaluate a media query for the window of a desktop browser."""
    if not media.strip():
        return True
    for query in media.lower().split(","):
        words = query.split()
        is_negated = words[:1] == ["not"]
        words = [word for word in words if word not in ("only", "not")]
        conditions = re.split(r"\band\b", " ".join(words))
        if all(_holds(re.sub(r"[()\s]", "", condition)) for condition in conditions) != is_negated:
            return True
    return False


def _holds(condition: str) -> bool:
    limit = _WIDTH_LIMIT.fullmatch(condition) or _WIDTH_RANGE.fullmatch(condition)
    if not limit:
        return condition in _TRUE_ON_A_SCREEN
    pixels = float(limit[2]) * (1 if limit[3] == "px" else 16)
    return pixels <= _SCREEN_WIDTH if limit[1] in ("min", ">") else pixels >= _SCREEN_WIDTH
