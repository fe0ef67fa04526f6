"""Repairs the table rows of which Markdown would silently drop words.

A pipe ends a cell even inside a link or a code span, and the cells beyond the header's are thrown away.
"""

from typing import TYPE_CHECKING

import regex

from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import WIKILINK

if TYPE_CHECKING:
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_UNESCAPED_PIPE = lazy_compile(r"(?<!\\)\|")
_CODE_SPAN = lazy_compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)")
_FORMULA = lazy_compile(r"(?<!\\)\$(?=\S)[^$]*(?<=\S)\$(?!\d)")


def repair_rows(state: "StateCore") -> None:
    """Repair the rows in markdown-it's input, before its blocks are parsed. Each line keeps its number."""
    if state.inlineMode or "|" not in state.src:
        return
    tokens: list[Token] = []
    state.md.block.parse(state.src, state.md, state.env, tokens)
    lines = state.src.split("\n")
    column_count = 0
    for token in tokens:
        if token.type == "table_open":
            column_count = 0
        elif token.type == "th_open":
            column_count += 1
        elif token.type == "tr_open" and column_count and token.map:
            line_index = token.map[0]
            lines[line_index] = _repair_row(lines[line_index], column_count)
    state.src = "\n".join(lines)


def _repair_row(line: str, column_count: int) -> str:
    """Escape the pipes in markup. If there are still too many cells, join the extra ones to the last."""
    row = line.lstrip(" \t>")
    indent = line.removesuffix(row)
    row = WIKILINK.sub(_escape_pipes, row)
    for pattern in (_CODE_SPAN, _FORMULA):
        if len(_split_cells(row)) > column_count:
            row = pattern.sub(_escape_pipes, row)
    cells = _split_cells(row)
    if len(cells) > column_count:
        last_cell = " ".join(cells[column_count - 1 :])
        row = "|" + "|".join([*cells[: column_count - 1], last_cell]) + "|"
    return indent + row


def _escape_pipes(match: regex.Match[str]) -> str:
    return _UNESCAPED_PIPE.sub(r"\\|", match[0])


def _split_cells(row: str) -> list[str]:
    cells = _UNESCAPED_PIPE.split(row.strip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]
