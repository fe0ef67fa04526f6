"""Mending the table rows of which Markdown would drop words without notice.

A pipe ends a cell even inside a link or a code span, and the cells beyond the header's are thrown away.
"""

from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token
from citewiki.text.wikilinks import WIKILINK

_PIPE = regex.compile(r"(?<!\\)\|")
_CODE = regex.compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)")
_FORMULA = regex.compile(r"(?<!\\)\$(?=\S)[^$]*(?<=\S)\$(?!\d)")


def mend_rows(state: "StateCore") -> None:
    """A rule of markdown-it that runs before the blocks are parsed. Each line keeps its number."""
    if state.inlineMode or "|" not in state.src:
        return
    tokens: list[Token] = []
    state.md.block.parse(state.src, state.md, state.env, tokens)
    lines = state.src.split("\n")
    columns = 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and columns and token.map:
            lines[token.map[0]] = _mended(lines[token.map[0]], columns)
    state.src = "\n".join(lines)


def _mended(line: str, columns: int) -> str:
    row = line.lstrip(" \t>")
    indent = line[: len(line) - len(row)]
    row = WIKILINK.sub(_with_escaped_pipes, row)
    for verbatim in (_CODE, _FORMULA):
        if len(_cells(row)) > columns:
            row = verbatim.sub(_with_escaped_pipes, row)
    cells = _cells(row)
    if len(cells) > columns:
        row = "|" + "|".join([*cells[: columns - 1], " ".join(cells[columns - 1 :])]) + "|"
    return indent + row


def _with_escaped_pipes(match: regex.Match[str]) -> str:
    return _PIPE.sub(r"\\|", match[0])


def _cells(row: str) -> list[str]:
    cells = _PIPE.split(row.strip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]
