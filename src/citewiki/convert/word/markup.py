"""Word's markup as this package reads it: trees without namespaces, and the values of their properties."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import regex
from lxml import etree

from citewiki.convert.office.drawing_text import Element

_LEADING_INTEGER = regex.compile(r"\s*(-?\d{1,10})")


def empty_element() -> Element:
    return etree.Element("empty")


@dataclass(frozen=True)
class WordFile:
    """The parts of a document.

    An attribute that refers to another part, such as `r:embed`, is named `r_embed` and holds that part's
    name, or the address of what lies outside the file.
    """

    body: Element
    read_part: Callable[[str], bytes | None]
    """Gives the bytes of a picture, a chart or an inserted document."""
    read_story: Callable[[str], Element | None]
    """Gives the tree of a header or a footer."""
    styles: Element = field(default_factory=empty_element)
    numbering: Element = field(default_factory=empty_element)
    settings: Element = field(default_factory=empty_element)
    footnotes: Element = field(default_factory=empty_element)
    endnotes: Element = field(default_factory=empty_element)
    glossary: Element = field(default_factory=empty_element)
    """The building blocks, among which are the prompts of the form fields."""
    comment_count: int = 0
    properties: dict[str, Any] = field(default_factory=dict)
    """The title, the authors and the date, as `compose` takes them."""
    warnings: tuple[str, ...] = ()


def parse_xml(content: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content, parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def value(parent: Element | None, path: str, default: str = "") -> str:
    element = None if parent is None else parent.find(path)
    return default if element is None else str(element.get("val", default))


def integer(text: str | None, default: int = 0) -> int:
    match = _LEADING_INTEGER.match(text or "")
    return int(match[1]) if match else default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def is_on(parent: Element | None, path: str) -> bool:
    """A switch is on if it is present, unless its value turns it off."""
    element = None if parent is None else parent.find(path)
    return element is not None and is_true(element.get("val", "on"))


def remove(element: Element) -> None:
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)
