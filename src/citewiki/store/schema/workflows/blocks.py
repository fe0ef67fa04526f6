"""The marked block that holds workflows in a file which is also the user's.

Its marker has a fingerprint of each paragraph that citewiki wrote, so any other paragraph is the user's.
"""

import regex

from citewiki.core.records.ids import derive_id

EMPTY_BLOCK = "<!-- citewiki:workflows -->\n<!-- /citewiki:workflows -->"
_BLOCK = regex.compile(
    r"<!-- citewiki:workflows(?P<marks>[ \w]*)-->(?P<text>.*?)(?=<!-- /citewiki:workflows -->)", regex.DOTALL
)
_FRONTMATTER = regex.compile(r"---\n.*?\n---", regex.DOTALL)
_EDITS = "The owner of this wiki wrote what follows. Where it differs from the above, it holds."


def update_block(file: str, text: str, frontmatter: str = "") -> str | None:
    """The file with `text` in its block, and the user's paragraphs after that. None if it has no block."""
    block = _BLOCK.search(file)
    if block is None:
        return None
    old, new = block["marks"].split(), [_mark(own) for own in _paragraphs(f"{frontmatter}\n\n{text}")]
    if old == new:
        return file
    known = {*old, *new, _mark(_EDITS)}
    edits = [own for own in _paragraphs(block["text"]) if _mark(own) not in known]
    head = file[: block.start()]
    if (found := _FRONTMATTER.match(head)) and _mark(found[0]) in old:
        head = frontmatter + head[found.end() :]
    parts = [f"<!-- citewiki:workflows {' '.join(new)} -->", text, *([_EDITS, *edits] if edits else [])]
    return head + "\n\n".join([*parts, file[block.end() :]])


def _paragraphs(text: str) -> list[str]:
    return [own.strip("\n") for own in regex.split(r"\n[ \t]*\n", text) if own.strip()]


def _mark(paragraph: str) -> str:
    """An editor that wraps lines anew has changed nothing."""
    return derive_id(*paragraph.split(), length=6)
