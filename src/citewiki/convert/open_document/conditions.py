"""Decides whether a condition hides a section, a paragraph or a passage of an OpenDocument text."""

import operator
from collections.abc import Callable
from typing import Any

import regex

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.names import OFFICE, TEXT

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "eq": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    "neq": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_TOKEN = regex.compile(r'"[^"]*"|[=!<>]+|[^\s=!<>()"]+')
_LANGUAGE_PREFIX = regex.compile(r"^\w+:")


class Conditions:
    """The program that saved the file usually notes the outcome. If not, a simple condition is worked out."""

    def __init__(self, root: Element | None) -> None:
        self._variables: dict[str, str] = {"true": "1", "false": "0"}
        for declaration in [] if root is None else root.iter(f"{TEXT}user-field-decl"):
            self.set_variable(declaration)

    def set_variable(self, element: Element) -> None:
        value = element.get(f"{OFFICE}value") or element.get(f"{OFFICE}string-value") or element.text or ""
        self._variables[element.get(f"{TEXT}name", "").casefold()] = value

    def hides(self, element: Element) -> bool:
        if outcome := element.get(f"{TEXT}is-hidden"):
            return bool(outcome == "true")
        tokens = _TOKEN.findall(_LANGUAGE_PREFIX.sub("", element.get(f"{TEXT}condition", "")))
        if len(tokens) == 1:
            return bool(self._value(tokens[0]))
        if len(tokens) != 3 or tokens[1].casefold() not in _COMPARISONS:
            return False
        left = self._value(tokens[0])
        right = self._value(tokens[2])
        is_comparable = left is not None and type(left) is type(right)
        return is_comparable and _COMPARISONS[tokens[1].casefold()](left, right)

    def _value(self, token: str) -> float | str | None:
        """None stands for a name that is not known, such as a column of a database."""
        if token.startswith('"'):
            return token[1:-1]
        variable = self._variables.get(token.casefold())
        try:
            return float(token if variable is None else variable)
        except ValueError:
            return variable
