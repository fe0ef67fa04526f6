"""Parses reStructuredText so that any role or directive keeps its text, and none reads a file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import regex
from docutils import core, nodes, utils
from docutils.parsers.rst import Directive, directives, roles
from docutils.statemachine import StringList

from citewiki.convert.inline.styled_text import struck
from citewiki.convert.rst.substitutions import BoundedReader

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 10**9,
    "traceback": True,
}
_STANDARD_DIRECTIVE = regex.compile(
    "attention|caution|danger|error|hint|important|note|tip|warning|admonition|topic|sidebar|rubric|epigraph"
    "|(list-|csv-)?table|image|figure|replace|unicode|parsed-literal"
)
_CODE = regex.compile("code|code-block|sourcecode|raw|doctest|testcode|testoutput|productionlist|graphviz")
_NO_TEXT = regex.compile("contents|sectnum|highlight|index|meta|currentmodule|tabularcolumns")
_STYLE = regex.compile("code|literal|emphasis|strong|samp|kbd|file|abbr")
_CODE_ROLE = regex.compile(
    "code|literal|samp|kbd|file|command|envvar|option|keyword|program"
    r"|(.+:)?(func|class|meth|mod|attr|data|const|exc|obj|type|member|macro|var|struct|enum|expr|deco)"
)
"""The roles that Sphinx sets as code."""
_TITLED = regex.compile(r"(.+?)\s+<([^<>]+)>", regex.DOTALL)
_OPTION = regex.compile(r":[\w-]+:(\s|$)")
_SHIFTED_ROLES = {
    "sub": nodes.subscript,
    "subscript": nodes.subscript,
    "sup": nodes.superscript,
    "superscript": nodes.superscript,
}
_STRUCK_ROLES = ("strike", "strikethrough", "strikeout", "del", "line-through")
"""The language has no struck text, so authors define a role for it."""
_ROLE_DEFINITION = regex.compile(r"([\w:+.-]+)\s*\(\s*([\w:+.-]+)\s*\)")
_LOOKUPS = threading.Lock()


def parse(text: str) -> nodes.document:
    with _any_markup_accepted():
        document: nodes.document = core.publish_doctree(
            text, reader=BoundedReader(), settings_overrides=_SETTINGS
        )
    return document


@contextmanager
def _any_markup_accepted() -> Iterator[None]:
    """docutils has no hook for unknown roles and directives, so its two look-ups are swapped."""
    with _LOOKUPS:
        find_role = roles.role
        find_directive = directives.directive

        def directive(name: str, *context: Any) -> Any:
            return (
                find_directive(name, *context) if _STANDARD_DIRECTIVE.fullmatch(name) else (_AnyDirective, [])
            )

        vars(roles)["role"] = lambda *_: (_any_role, [])
        vars(directives)["directive"] = directive
        try:
            yield
        finally:
            vars(roles)["role"] = find_role
            vars(directives)["directive"] = find_directive


def _any_role(
    name: str, source: str, text: str, _line: int, inliner: Any, *_options: Any
) -> tuple[list[nodes.Node], list[nodes.Node]]:
    name = _base_roles(inliner.document).get(name, name).lower()
    text = utils.unescape(text, restore_backslashes=name in ("math", "code"))
    if name == "math":
        return [nodes.math(source, text)], []
    if name in _SHIFTED_ROLES:
        return [_SHIFTED_ROLES[name](source, text)], []
    if name in _STRUCK_ROLES:
        return [nodes.Text(struck(text))], []
    if not name or _STYLE.fullmatch(name):
        return [_words(name, text)], []
    return [_reference(name, source, text)], []


def _base_roles(document: nodes.document) -> dict[str, str]:
    """Give the role that each of the document's own roles is based on. The default role has no name."""
    base_roles: dict[str, str] = document.setdefault("base_roles", {})
    return base_roles


def _reference(role: str, source: str, text: str) -> nodes.reference:
    titled = _TITLED.fullmatch(text)
    title = titled[1] if titled else ""
    target = titled[2] if titled else text.lstrip("~!")
    numbered = regex.fullmatch(r"(\d{1,9})(#.*)?", target)
    if numbered:
        target = f"{role.rpartition(':')[2].upper()} {int(numbered[1])}"
    is_link = titled or numbered or role in ("doc", "ref", "term")
    return nodes.reference(source, "", _words(role, title or target), label=target if is_link else "")


def _words(role: str, text: str) -> nodes.Node:
    return nodes.literal("", text) if _CODE_ROLE.fullmatch(role) else nodes.Text(text)


class _AnyDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if _NO_TEXT.fullmatch(name):
            return []
        has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
        argument = self.content[0] if has_argument else ""
        body = self.content[1:] if has_argument else self.content
        while body and _OPTION.match(body[0]):
            body = body[1:]
        if name in ("role", "default-role"):
            self._define_role(name, argument.strip())
            return []
        text = "\n".join(body).strip("\n")
        if name == "math":
            return [
                self._at_line(nodes.math_block("", latex)) for latex in f"{argument}\n{text}".split("\n\n")
            ]
        if name == "raw" and argument.strip() == "html":
            return [self._at_line(nodes.raw("", text, format="html"))]
        if _CODE.fullmatch(name):
            return [self._at_line(nodes.literal_block("", text))]
        return [self._prose(f"{name.capitalize()}: {argument}" if argument else "", body)]

    def _at_line(self, node: nodes.Element) -> nodes.Node:
        node.line = self.lineno
        return node

    def _define_role(self, directive: str, argument: str) -> None:
        base_roles = _base_roles(self.state.document)
        if directive == "default-role":
            base_roles[""] = base_roles.get(argument, argument)
        elif definition := _ROLE_DEFINITION.fullmatch(argument):
            base_roles[definition[1]] = definition[2]

    def _prose(self, lead: str, body: StringList) -> nodes.Node:
        container = nodes.container()
        if lead:
            container += nodes.paragraph("", "", *self.state.inline_text(lead, self.lineno)[0])
        self.state.nested_parse(body, self.content_offset + len(self.content) - len(body), container)
        return container
