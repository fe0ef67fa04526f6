"""Renders code and formulas as Markdown that shows them, and that no plug-in of Obsidian runs."""

import regex

from citewiki.core.records.statements import CodeBlock
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line, visible

GUARD = "\N{WORD JOINER}"
"""An invisible character that keeps a plug-in from finding its trigger."""
_PLUGIN_TRIGGER = lazy_compile(
    r"""
    ^ \s* (?: \$?=                         # Dataview
            | dice[\w+-]*:                 # Dice Roller
            | INPUT\[ | VIEW\[ | BUTTON\[  # Meta Bind
            | button-                      # Buttons
            | run-                         # Execute Code
          )
    """,
    regex.VERBOSE,
)
"""The start of a code span that a plug-in would run."""
_TEMPLATER_TAG_START = lazy_compile(r"<(?=%)")
"""Templater runs `<% … %>` wherever it stands."""
_UNSAFE_IN_FORMULA = lazy_compile(
    r"""
    # Commands that link, style or redefine:
      \\ (?: href | url | require | style | class | cssId | data | unicode | mmlToken | html\w*
           | includegraphics | [gex]?def | let | bbox | DeclareMathOperator
           | (?:re)?new(?:command|environment)
         ) (?![A-Za-z])
    # Whatever a renderer without formulas would take for markup:
    | \[\[ | \[\^ | \]\( | %% | <[%!/?] | <\w[^<>]*> | [`$] | ::
    """,
    regex.VERBOSE,
)
_INSIDE_APPARENT_MARKUP = lazy_compile(
    r"""
      (?<=\[) (?=[\[^])    # a wikilink or a footnote
    | (?<=\]) (?=\()       # a link
    | (?<=<)  (?=[\w/!?])  # an HTML tag
    | (?<=:)  (?=:)        # a field of Dataview
    """,
    regex.VERBOSE,
)
_ARRAY_COLUMNS_ESCAPE_OR_BAR = lazy_compile(r"\\begin\{array\}\{[^{}]*\}|\\.|\|")
"""An array's columns and the escapes are matched so that the bars in them are passed over."""
_BAR_COMMANDS = {"|": r"\vert ", r"\|": r"\Vert "}
_BACKTICK_RUN = lazy_compile("`+")
_SAFE_LANGUAGES = frozenset(
    """
    asm bash bat c c# c++ clojure cmake console cpp cs csharp css csv dart diff docker dockerfile elixir
    erlang fortran go graphql haskell hcl html http ini java javascript js json jsonl jsx julia kotlin latex
    lisp lua make makefile markdown matlab nginx ocaml perl php powershell proto protobuf py pycon python r
    regex rst ruby rust scala scheme scss sh shell sql swift tex text toml ts tsx typescript xml yaml yml zig
    zsh
    """.split()  # noqa: SIM905
)
"""The languages that a fence may name. Obsidian runs some others, such as `dataviewjs` and `query`."""


def code_span(code: str) -> str:
    """Return the code as an inline code span that no plug-in runs."""
    code = _disable_templater(one_line(code))
    if not code:
        return ""
    if _PLUGIN_TRIGGER.match(code):
        code = GUARD + code
    backticks = "`" * (_longest_backtick_run(code) + 1)
    padding = " " if code.startswith("`") or code.endswith("`") else ""
    return f"{backticks}{padding}{code}{padding}{backticks}"


def inline_math(formula: str) -> str:
    """Return the formula between dollar signs, or as code if it is not safe to render."""
    formula = one_line(formula)
    if _UNSAFE_IN_FORMULA.search(formula) or formula.endswith("\\"):
        return code_span(formula)
    return f"${formula}$" if formula else ""


def spaced_apart(formula: str) -> str:
    """Put a space into what looks like markup, as in `a<b>c` or `f[x](y)`. The formula means the same."""
    return _INSIDE_APPARENT_MARKUP.sub(" ", formula)


def without_bars(formula: str) -> str:
    """Write a formula's bars as commands, since a bar ends a table's cell and `\\|` is a double bar."""
    return _ARRAY_COLUMNS_ESCAPE_OR_BAR.sub(lambda match: _BAR_COMMANDS.get(match[0], match[0]), formula)


def code_block(code: str, language: str = "", *, is_math: bool = False) -> CodeBlock:
    """Return a block that nothing runs. An unsafe language is dropped, and an unsafe formula becomes code."""
    code = visible(without_guards(code)).strip("\n").rstrip()
    if is_math and not _UNSAFE_IN_FORMULA.search(code):
        return CodeBlock(one_line(code), is_math=True)
    language = "latex" if is_math else language.casefold()
    return CodeBlock(code, language if language in _SAFE_LANGUAGES else "")


def block_lines(block: CodeBlock) -> list[str]:
    """Return the block's lines of Markdown, in a fence that the code cannot close."""
    block = code_block(block.code, block.language, is_math=block.is_math)
    if block.is_math:
        return [f"$${block.code}$$"]
    fence = "`" * max(3, _longest_backtick_run(block.code) + 1)
    return [fence + block.language, *_disable_templater(block.code).split("\n"), fence]


def without_guards(code: str) -> str:
    return code.replace(GUARD, "")


def _disable_templater(code: str) -> str:
    return _TEMPLATER_TAG_START.sub(f"<{GUARD}", code)


def _longest_backtick_run(code: str) -> int:
    return max((len(run) for run in _BACKTICK_RUN.findall(code)), default=0)
