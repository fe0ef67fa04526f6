"""Source code: its docstrings and comments, each with its line and the definition that it describes."""

import textwrap
from collections.abc import Iterator

import regex

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.extras import require
from citewiki.convert.files import File, Format, NothingToReadError
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Block, Document, Place

_LANGUAGES = {
    "python": ".py .pyi",
    "javascript": ".js .mjs .cjs",
    "jsx": ".jsx",
    "typescript": ".ts",
    "tsx": ".tsx",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .hpp",
    "csharp": ".cs",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "kotlin": ".kt",
    "scala": ".scala",
    "swift": ".swift",
    "dart": ".dart",
    "ruby": ".rb",
    "php": ".php",
    "perl": ".pl",
    "lua": ".lua",
    "r": ".r",
    "julia": ".jl",
    "haskell": ".hs",
    "elixir": ".ex .exs",
    "bash": ".sh",
    "sql": ".sql",
}
_LEXERS = {extension: name for name, extensions in _LANGUAGES.items() for extension in extensions.split()}
_QUOTES = regex.compile(r"^[rRuU]?(\"\"\"|''')|(\"\"\"|''')$")
_MARKS = regex.compile(
    r"(?m)^[ \t]*(?:/\*+!?|\*+(?!/)|//[/!]*|#+['!:]?|--+|\{-|=begin|=end)|(?:\*+/|-\})[ \t]*$"
)
_FOR_TOOLS = regex.compile(
    r"(?i)\s*(noqa|type: ?ignore|pylint:|pragma|fmt:|-\*-"
    r"|eslint|@ts-|prettier-|nolint|go:\w|spdx-|shellcheck|\W*$)"
)
_DEFINITION = regex.compile(
    r"\s*((?:[a-z()]+ ){0,4}(?:def|class|fn|func|function|struct|enum|trait|interface|type|module)"
    r" (?:\([^()]*\) )?\w+)"
)


def read(file: File) -> list[Document]:
    lines = file.text.split("\n")
    blocks = [found for comment in _comments(file) for found in _blocks(*comment, lines)]
    if not blocks:
        raise NothingToReadError(
            file.name, "it has no comments or docstrings", "Only those are read from code."
        )
    return [compose(file.name, blocks, kind="code", title=file.name)]


def _comments(file: File) -> list[tuple[int, str, bool]]:
    """Each one's first line and text, and whether it is a docstring. Lines that follow one another join."""
    require(file, "pygments")
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    found: list[tuple[int, list[str], bool]] = []
    line, last_line = 1, -1
    for kind, text in get_lexer_by_name(_LEXERS[file.extension], stripnl=False).get_tokens(file.text):
        is_code = kind in Comment.Preproc or kind in Comment.PreprocFile or kind in Comment.Hashbang
        if kind in String.Doc or (kind in Comment and not is_code):
            end = line + text.rstrip("\n").count("\n")
            if line > last_line + 1 or last_line < 0:
                found.append((line, [], bool(_QUOTES.match(text))))
            elif line > last_line and not found[-1][1][-1].endswith("\n"):
                found[-1][1].append("\n")
            found[-1][1].append(text)
            last_line = end
        elif text.strip():
            last_line = -1
        line += text.count("\n")
    return [(start, "".join(pieces).rstrip("\n"), is_docstring) for start, pieces, is_docstring in found]


def _blocks(line: int, written: str, is_docstring: bool, source: list[str]) -> Iterator[Block]:
    first, _, rest = (_QUOTES if is_docstring else _MARKS).sub("", written).partition("\n")
    lines = [
        "" if _FOR_TOOLS.match(text) else text for text in (first.strip(), *textwrap.dedent(rest).split("\n"))
    ]
    prose = prose_blocks(lines, line, headings=False)
    after = line + written.count("\n")
    nearby = reversed(source[max(line - 12, 0) : line - 1]) if is_docstring else source[after : after + 1]
    if prose and (definition := next(filter(None, map(_DEFINITION.match, nearby)), None)):
        yield block("heading", definition[1], Place(line=line), level=2)
    yield from prose


FORMAT = Format(tuple(_LEXERS), read, version=1)
