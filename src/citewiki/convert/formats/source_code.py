"""Source code, of which the docstrings and comments are read, each with the definition that it describes."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.extras import require_modules
from citewiki.convert.files import File, Format, NothingToReadError
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Block, Document, Place
from citewiki.text.patterns import lazy_compile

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
_DOCSTRING_QUOTES = lazy_compile(r"^[rRuU]?(\"\"\"|''')|(\"\"\"|''')$")
_COMMENT_MARKS = lazy_compile(
    r"(?m)^[ \t]*(?:/\*+!?|\*+(?!/)|//[/!]*|#+['!:]?|--+|\{-|=begin|=end)|(?:\*+/|-\})[ \t]*$"
)
_TOOL_DIRECTIVE = lazy_compile(
    r"(?i)\s*(noqa|type: ?ignore|pylint:|pragma|fmt:|-\*-"
    r"|eslint|@ts-|prettier-|nolint|go:\w|spdx-|shellcheck|\W*$)"
)
_DEFINITION = lazy_compile(
    r"\s*((?:[a-z()]+ ){0,4}(?:def|class|fn|func|function|struct|enum|trait|interface|type|module)"
    r" (?:\([^()]*\) )?\w+)"
)
_LONGEST_SIGNATURE = 11
"""The lines above a docstring in which its definition may start."""


@dataclass
class _Comment:
    """A docstring, or the comments of lines that follow one another."""

    first_line: int
    is_docstring: bool
    tokens: list[str] = field(default_factory=list)


def read(file: File) -> list[Document]:
    source_lines = file.text.split("\n")
    blocks: list[Block] = []
    for comment in _find_comments(file):
        blocks += _comment_blocks(comment, source_lines)
    if not blocks:
        raise NothingToReadError(
            file.name, "it has no comments or docstrings", "Only those are read from code."
        )
    return [compose(file.name, blocks, kind="code", title=file.name)]


def _lexer_names() -> dict[str, str]:
    """Return the name of Pygments' lexer for each extension."""
    names: dict[str, str] = {}
    for name, extensions in _LANGUAGES.items():
        names.update(dict.fromkeys(extensions.split(), name))
    return names


def _find_comments(file: File) -> list[_Comment]:
    require_modules(file, "pygments")
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    lexer = get_lexer_by_name(_lexer_names()[file.extension], stripnl=False)
    comments: list[_Comment] = []
    line = 1
    open_comment_end: int | None = None
    for kind, text in lexer.get_tokens(file.text):
        is_directive = kind in Comment.Preproc or kind in Comment.PreprocFile or kind in Comment.Hashbang
        if kind in String.Doc or (kind in Comment and not is_directive):
            if open_comment_end is None or line > open_comment_end + 1:
                comments.append(_Comment(line, is_docstring=bool(_DOCSTRING_QUOTES.match(text))))
            elif line > open_comment_end and not comments[-1].tokens[-1].endswith("\n"):
                comments[-1].tokens.append("\n")
            comments[-1].tokens.append(text)
            open_comment_end = line + text.rstrip("\n").count("\n")
        elif text.strip():
            open_comment_end = None
        line += text.count("\n")
    return comments


def _comment_blocks(comment: _Comment, source_lines: list[str]) -> Iterator[Block]:
    text = "".join(comment.tokens).rstrip("\n")
    marks = _DOCSTRING_QUOTES if comment.is_docstring else _COMMENT_MARKS
    opening, _, rest = marks.sub("", text).partition("\n")
    lines = []
    for line in (opening.strip(), *textwrap.dedent(rest).split("\n")):
        lines.append("" if _TOOL_DIRECTIVE.match(line) else line)
    blocks = prose_blocks(lines, comment.first_line, headings=False)

    # A docstring follows its definition, and a comment stands just above it.
    index = comment.first_line - 1
    if comment.is_docstring:
        nearby_lines = source_lines[max(index - _LONGEST_SIGNATURE, 0) : index][::-1]
    else:
        next_index = index + text.count("\n") + 1
        nearby_lines = source_lines[next_index : next_index + 1]
    definition = next(filter(None, map(_DEFINITION.match, nearby_lines)), None)
    if blocks and definition:
        yield block("heading", definition[1], Place(line=comment.first_line), level=2)
    yield from blocks


FORMAT = Format(tuple(_lexer_names()), read, version=1)
