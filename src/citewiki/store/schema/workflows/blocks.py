"""The marked block that holds workflows in a file which is also the user's.

Its marker has a fingerprint of each paragraph that citewiki wrote, so any other paragraph is the user's.
"""

import regex

from citewiki.core.records.ids import derive_id
from citewiki.text.frontmatter import find_frontmatter
from citewiki.text.patterns import lazy_compile

EMPTY_BLOCK = "<!-- citewiki:workflows -->\n<!-- /citewiki:workflows -->"
_BLOCK = lazy_compile(
    r"<!-- citewiki:workflows(?P<fingerprints>[ \w]*)-->(?P<text>.*?)(?=<!-- /citewiki:workflows -->)",
    regex.DOTALL,
)
_USER_TEXT_INTRO = "The owner of this wiki wrote what follows. Where it differs from the above, it holds."


def update_block(file_text: str, text: str, frontmatter: str = "") -> str | None:
    """Return the file with `text` in its block, and the user's paragraphs after it. None means no block."""
    block = _BLOCK.search(file_text)
    if block is None:
        return None
    old_fingerprints = block["fingerprints"].split()
    new_fingerprints = [_fingerprint(paragraph) for paragraph in _paragraphs(f"{frontmatter}\n\n{text}")]
    if old_fingerprints == new_fingerprints:
        return file_text

    before_block = file_text[: block.start()]
    old_frontmatter = find_frontmatter(before_block)
    if old_frontmatter and _fingerprint(before_block[: old_frontmatter.end]) in old_fingerprints:
        before_block = f"{frontmatter}\n{before_block[old_frontmatter.end :]}"

    generated = {*old_fingerprints, *new_fingerprints, _fingerprint(_USER_TEXT_INTRO)}
    old_paragraphs = _paragraphs(block["text"])
    user_paragraphs = [paragraph for paragraph in old_paragraphs if _fingerprint(paragraph) not in generated]
    parts = [f"<!-- citewiki:workflows {' '.join(new_fingerprints)} -->", text]
    if user_paragraphs:
        parts += [_USER_TEXT_INTRO, *user_paragraphs]
    parts.append(file_text[block.end() :])
    return before_block + "\n\n".join(parts)


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip("\n") for paragraph in regex.split(r"\n[ \t]*\n", text) if paragraph.strip()]


def _fingerprint(paragraph: str) -> str:
    """Return a hash that stays the same when an editor wraps the lines anew."""
    return derive_id(*paragraph.split(), length=6)
