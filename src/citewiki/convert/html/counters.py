"""CSS counters, which number list items and clauses, and the text that a style sheet generates."""

import re
from functools import lru_cache
from typing import Any

import tinycss2
from lxml.html import HtmlElement

from citewiki.convert.inline.list_labels import format_number

LIST_ITEM = "list-item"
BULLETS = ("disc", "circle", "square", "none", "initial", "unset", "disclosure-open", "disclosure-closed")

_NAME_AND_NUMBER = re.compile(r"([A-Za-z_][\w-]*)(?:\s+([-+]?[0-9]{1,9}))?")
_LONGEST_CONTENT = 200
"""Characters. One rule writes its text at many elements, so that text must be short."""


class Counters:
    """A counter lasts from the element that resets it to the end of that element's parent."""

    def __init__(self) -> None:
        self._values: dict[str, list[int]] = {}
        self._names_by_parent: dict[HtmlElement, set[str]] = {}

    def apply(self, values: dict[str, str], parent: HtmlElement) -> None:
        for name, number in _changes(values.get("counter-reset", "")):
            self.reset(name, int(number or 0), parent)
        for name, number in _changes(values.get("counter-increment", "")):
            self.set(name, self.value(name) + int(number or 1), parent)
        for name, number in _changes(values.get("counter-set", "")):
            self.set(name, int(number or 0), parent)

    def reset(self, name: str, value: int, parent: HtmlElement) -> None:
        names = self._names_by_parent.setdefault(parent, set())
        if name in names:
            self._values[name].pop()
        names.add(name)
        self._values.setdefault(name, []).append(value)

    def set(self, name: str, value: int, parent: HtmlElement) -> None:
        if self._values.get(name):
            self._values[name][-1] = value
        else:
            self.reset(name, value, parent)

    def value(self, name: str) -> int:
        return self._nested_values(name)[-1]

    def leave(self, parent: HtmlElement) -> None:
        for name in self._names_by_parent.pop(parent, ()):
            self._values[name].pop()

    def content_text(self, content: str, element: HtmlElement) -> str:
        """Give the text of a `content` property."""
        pieces = []
        for token in _tokens(content[: _LONGEST_CONTENT * 5]):
            if token.type == "literal" and token.value == "/":
                break  # What follows is for screen readers.
            if token.type == "string":
                pieces.append(token.value)
            elif token.type == "function":
                pieces.append(self._function_text(token, element))
        return "".join(pieces)[:_LONGEST_CONTENT]

    def _function_text(self, function: Any, element: HtmlElement) -> str:
        arguments = [token.value for token in function.arguments if token.type in ("ident", "string")]
        if not arguments:
            return ""
        name, *options = arguments
        if function.lower_name == "attr":
            return str(dict(element.attrib).get(name.lower(), ""))
        if function.lower_name == "counter":
            return format_number(self.value(name), options[0] if options else "decimal")
        if function.lower_name == "counters" and options:
            style = options[1] if len(options) > 1 else "decimal"
            return str(options[0].join(format_number(value, style) for value in self._nested_values(name)))
        return ""

    def _nested_values(self, name: str) -> list[int]:
        return self._values.get(name) or [0]


def _changes(value: str) -> list[tuple[str, str]]:
    return _NAME_AND_NUMBER.findall(value[:_LONGEST_CONTENT]) if value and value != "none" else []


@lru_cache(maxsize=256)
def _tokens(content: str) -> list[Any]:
    return list(tinycss2.parse_component_value_list(content))
