"""Extracts what the owner's own schema files say about purpose and style.

Their workflows are left out, because those are instructions for an agent and not for a model's tasks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from citewiki.text.decoding import decode_text
from citewiki.text.frontmatter import split_frontmatter

_MAX_CHARACTERS = 2_000
"""The conventions are paid for with every task that reads, plans or writes."""
_COMMENT_OR_CODE_BLOCK = regex.compile(r"(?sm)<!--.*?(?:-->|\Z)|^ *(```|~~~).*?(?:^ *\1|\Z)")
_BLOCK_BOUNDARY = regex.compile(r"(?m)\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))|(?<=^#.*)\n")
_LIST_OR_QUOTE_MARKER = regex.compile(r"^(?:[-*+>]|\d+\.)\s+")
_HEADING = regex.compile(r"(?P<hashes>#{1,6})\s+(?P<title>.*)")
_WORKFLOW_HEADING = regex.compile(
    r"(?i)\b(?:workflow|operation|ingest\w*|quer\w+|lint\w*|command|tool|script|director(?:y|ie)|folder"
    r"|layout|architecture|index|log|git|front ?matter|template|setup|session)s?\b"
)
_ABOUT_FILES = regex.compile(r"(?i)\.md\b|\[\[|\b(?:raw|wiki)/|\b(?:front ?matter|wiki-?links?|yaml|git)\b")
"""Matches a line about files, links or properties, which citewiki writes without a model."""


@dataclass(frozen=True)
class Conventions:
    """The points of the owner's schema that are passed on to a model."""

    lines: list[str]
    left_out: int
    """How many more lines did not fit."""


def read_conventions(schema_files: Iterable[Path]) -> Conventions:
    all_lines: list[str] = []
    for file in schema_files:
        # A symbolic link could lead to any file, so none is read.
        if file.is_file() and not file.is_symlink():
            all_lines += _convention_lines(decode_text(file.read_bytes()))
    distinct_lines = list(dict.fromkeys(all_lines))
    kept = []
    room = _MAX_CHARACTERS
    for line in distinct_lines:
        if len(line) <= room:
            kept.append(line)
            room -= len(line)
    return Conventions(lines=kept, left_out=len(distinct_lines) - len(kept))


def _convention_lines(markdown: str) -> Iterator[str]:
    """Yield each paragraph or list item as one line, prefixed with the heading that it stands under."""
    _, body = split_frontmatter("\n".join([*markdown.splitlines(), ""]))
    headings: dict[int, str] = {}
    for block in _BLOCK_BOUNDARY.split(_COMMENT_OR_CODE_BLOCK.sub("", body)):
        line = _LIST_OR_QUOTE_MARKER.sub("", " ".join(block.split()))
        if heading := _HEADING.fullmatch(line):
            new_level = len(heading["hashes"])
            headings = {level: title for level, title in headings.items() if level < new_level}
            headings[new_level] = heading["title"]
            continue
        sections = [title for level, title in headings.items() if level > 1]
        if _is_convention(line, sections):
            yield f"{sections[-1]}: {line}" if sections else line


def _is_convention(line: str, sections: list[str]) -> bool:
    if any(_WORKFLOW_HEADING.search(title) for title in sections) or _ABOUT_FILES.search(line):
        return False
    is_import = line.startswith("@")
    return not is_import and any(character.isalpha() for character in line)
