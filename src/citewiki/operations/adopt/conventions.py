"""What an owner's own schema says of purpose and style. Its workflows are not for a model's tasks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from citewiki.text.decoding import decode_text
from citewiki.text.frontmatter import split_frontmatter

_MOST_CHARACTERS = 2_000
"""They are paid for with every task that reads, plans or writes."""
_UNSEEN = regex.compile(r"(?sm)<!--.*?(?:-->|\Z)|^ *(```|~~~).*?(?:^ *\1|\Z)")
_HEADING = regex.compile(r"(#{1,6})\s+(.*)")
_CHORES = regex.compile(
    r"(?i)\b(?:workflow|operation|ingest\w*|quer\w+|lint\w*|command|tool|script|director(?:y|ie)|folder"
    r"|layout|architecture|index|log|git|front ?matter|template|setup|session)s?\b"
)
_BOOKKEEPING = regex.compile(r"(?i)\.md\b|\[\[|\b(?:raw|wiki)/|\b(?:front ?matter|wiki-?links?|yaml|git)\b")
"""Code writes the files, links and properties."""


def conventions(schemas: Iterable[Path]) -> tuple[list[str], int]:
    """The lines that fit, and how many more there are. A link could lead to any file, so none is read."""
    texts = (decode_text(file.read_bytes()) for file in schemas if file.is_file() and not file.is_symlink())
    lines = list(dict.fromkeys(line for text in texts for line in _wishes(text)))
    kept, room = [], _MOST_CHARACTERS
    for line in lines:
        if len(line) <= room:
            kept.append(line)
            room -= len(line)
    return kept, len(lines) - len(kept)


def _wishes(text: str) -> Iterator[str]:
    """Each paragraph or item, after the heading that it stands under."""
    headings: dict[int, str] = {}
    _, body = split_frontmatter("\n".join([*text.splitlines(), ""]))
    text = _UNSEEN.sub("", body)
    for block in regex.split(r"(?m)\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))|(?<=^#.*)\n", text):
        line = regex.sub(r"^(?:[-*+>]|\d+\.)\s+", "", " ".join(block.split()))
        if heading := _HEADING.fullmatch(line):
            level = len(heading[1])
            headings = {own: title for own, title in headings.items() if own < level} | {level: heading[2]}
            continue
        titles = [title for level, title in headings.items() if level > 1]
        is_chore = any(map(_CHORES.search, titles)) or _BOOKKEEPING.search(line)
        if any(map(str.isalpha, line)) and not (is_chore or line.startswith("@")):
            yield f"{titles[-1]}: {line}" if titles else line
