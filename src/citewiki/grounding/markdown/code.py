"""Code and formulas as Markdown that shows them, and that no plug-in of Obsidian runs."""

import regex

from citewiki.core.records.statements import CodeBlock
from citewiki.text.sentences import one_line, visible

GUARD = "\N{WORD JOINER}"
"""It shows as nothing, and keeps a plug-in from finding its trigger."""
_RUNS_AS_SPAN = regex.compile(r"^\s*(?:\$?=|dice[\w+-]*:|INPUT\[|VIEW\[|BUTTON\[|button-|run-)")
"""Dataview, Dice Roller, Meta Bind, Buttons and Execute Code take a code span that starts like this."""
_RUNS_ANYWHERE = regex.compile(r"<(?=%)")
"""Templater runs `<% … %>` wherever it stands."""
_ACTIVE_MATH = regex.compile(
    r"\\(?:href|url|require|style|class|cssId|data|unicode|mmlToken|html\w*|includegraphics|[gex]?def|let"
    r"|bbox|DeclareMathOperator|(?:re)?new(?:command|environment))(?![A-Za-z])"
    r"|\[\[|\[\^|\]\(|%%|<[%!/?]|<\w[^<>]*>|[`$]|::"
)
"""Commands that link, style or redefine, and whatever a renderer without formulas would take for markup."""
_LOOKS_LIKE_MARKUP = regex.compile(r"(?<=\[)(?=[\[^])|(?<=\])(?=\()|(?<=<)(?=[\w/!?])|(?<=:)(?=:)")
_COLUMNS_OR_BAR = regex.compile(r"\\begin\{array\}\{[^{}]*\}|\\.|\|")
_BAR_COMMANDS = {"|": r"\vert ", r"\|": r"\Vert "}
_LANGUAGES = frozenset(
    """
    asm bash bat c c# c++ clojure cmake console cpp cs csharp css csv dart diff docker dockerfile elixir
    erlang fortran go graphql haskell hcl html http ini java javascript js json jsonl jsx julia kotlin latex
    lisp lua make makefile markdown matlab nginx ocaml perl php powershell proto protobuf py pycon python r
    regex rst ruby rust scala scheme scss sh shell sql swift tex text toml ts tsx typescript xml yaml yml zig
    zsh
    """.split()  # noqa: SIM905
)
"""Only these may name a fence. Others, such as `dataviewjs` and `query`, are run."""


def code_span(code: str) -> str:
    code = _RUNS_ANYWHERE.sub(f"<{GUARD}", one_line(code))
    if not code:
        return ""
    if _RUNS_AS_SPAN.match(code):
        code = GUARD + code
    ticks = "`" * (_longest_run(code) + 1)
    padding = " " if "`" in (code[0], code[-1]) else ""
    return f"{ticks}{padding}{code}{padding}{ticks}"


def inline_math(formula: str) -> str:
    formula = one_line(formula)
    if _ACTIVE_MATH.search(formula) or formula.endswith("\\"):
        return code_span(formula)
    return f"${formula}$" if formula else ""


def spaced_apart(formula: str) -> str:
    """Put a space into what looks like markup, as in `a<b>c` or `f[x](y)`. It changes no formula."""
    return _LOOKS_LIKE_MARKUP.sub(" ", formula)


def without_bars(formula: str) -> str:
    """Write a formula's bars as commands, since a bar ends a table's cell and `\\|` is a double bar."""
    return _COLUMNS_OR_BAR.sub(lambda match: _BAR_COMMANDS.get(match[0], match[0]), formula)


def code_block(code: str, language: str = "", *, is_math: bool = False) -> CodeBlock:
    """A block with nothing in it that could act."""
    code = visible(without_guards(code)).strip("\n").rstrip()
    if is_math and not _ACTIVE_MATH.search(code):
        return CodeBlock(one_line(code), is_math=True)
    language = "latex" if is_math else language.casefold()
    return CodeBlock(code, language if language in _LANGUAGES else "")


def block_lines(block: CodeBlock) -> list[str]:
    """The lines of a fence that the code cannot close."""
    block = code_block(block.code, block.language, is_math=block.is_math)
    if block.is_math:
        return [f"$${block.code}$$"]
    fence = "`" * max(3, _longest_run(block.code) + 1)
    return [fence + block.language, *_RUNS_ANYWHERE.sub(f"<{GUARD}", block.code).split("\n"), fence]


def without_guards(code: str) -> str:
    return code.replace(GUARD, "")


def _longest_run(code: str) -> int:
    return max(map(len, regex.findall("`+", code)), default=0)
