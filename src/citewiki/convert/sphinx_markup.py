"""Parses reStructuredText so that any role or directive keeps its text, and none reads a file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import regex
from docutils import core, nodes, utils
from docutils.parsers.rst import Directive, directives, roles
from docutils.statemachine import StringList

from citewiki.convert.substitutions import BoundedReader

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
_DOCUTILS_OWN = regex.compile(
    "attention|caution|danger|error|hint|important|note|tip|warning|admonition|topic|sidebar|rubric|epigraph"
    "|(list-|csv-)?table|image|figure|replace|unicode|parsed-literal"
)
_CODE = regex.compile(
    "code|code-block|sourcecode|math|raw|doctest|testcode|testoutput|productionlist|graphviz"
)
_NO_TEXT = regex.compile("contents|sectnum|highlight|index|(default-)?role|meta|currentmodule|tabularcolumns")
_STYLE = regex.compile("sub(script)?|sup(erscript)?|math|code|literal|emphasis|strong|samp|kbd|file|abbr")
_CODE_ROLE = regex.compile(
    "code|literal|samp|kbd|file|command|envvar|option|keyword|program"
    r"|(.+:)?(func|class|meth|mod|attr|data|const|exc|obj|type|member|macro|var|struct|enum|expr|deco)"
)
"""The roles that Sphinx sets as code."""
_TITLED = regex.compile(r"(.+?)\s+<([^<>]+)>", regex.DOTALL)
_OPTION = regex.compile(r":[\w-]+:(\s|$)")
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
        own_role, own_directive = roles.role, directives.directive

        def directive(name: str, *context: Any) -> Any:
            return own_directive(name, *context) if _DOCUTILS_OWN.fullmatch(name) else (_AnyDirective, [])

        vars(roles)["role"], vars(directives)["directive"] = (lambda *_: (_any_role, [])), directive
        try:
            yield
        finally:
            vars(roles)["role"], vars(directives)["directive"] = own_role, own_directive


def _any_role(name: str, source: str, text: str, *_: Any) -> tuple[list[nodes.Node], list[nodes.Node]]:
    if not name or _STYLE.fullmatch(name):
        return [_words(name, utils.unescape(text, restore_backslashes=name in ("math", "code")))], []
    text = utils.unescape(text)
    titled = _TITLED.fullmatch(text)
    title, target = (titled[1], titled[2]) if titled else ("", text.lstrip("~!"))
    if numbered := regex.fullmatch(r"(\d{1,9})(#.*)?", target):
        target = f"{name.rpartition(':')[2].upper()} {int(numbered[1])}"
    is_link = titled or numbered or name in ("doc", "ref", "term")
    return [nodes.reference(source, "", _words(name, title or target), label=target if is_link else "")], []


def _words(role: str, text: str) -> nodes.Node:
    return nodes.literal("", text) if _CODE_ROLE.fullmatch(role) else nodes.Text(text)


class _AnyDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if _NO_TEXT.fullmatch(name):
            return []
        has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
        argument, body = (self.content[0], self.content[1:]) if has_argument else ("", self.content)
        while body and _OPTION.match(body[0]):
            body = body[1:]
        if _CODE.fullmatch(name):
            lines = [argument, *body] if name == "math" else list(body)
            code = nodes.literal_block("", "\n".join(lines).strip("\n"))
            code.line = self.lineno
            return [code]
        return [self._prose(f"{name.capitalize()}: {argument}" if argument else "", body)]

    def _prose(self, lead: str, body: StringList) -> nodes.Node:
        container = nodes.container()
        if lead:
            container += nodes.paragraph("", "", *self.state.inline_text(lead, self.lineno)[0])
        self.state.nested_parse(body, self.content_offset + len(self.content) - len(body), container)
        return container
