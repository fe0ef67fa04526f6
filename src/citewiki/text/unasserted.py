"""Text that a source shows without asserting it: struck text, and what stands by an unticked box."""

from collections.abc import Sequence

import regex

from citewiki.text.patterns import lazy_compile

_STRUCK = lazy_compile(r"(?<!~)~~(?=[^\s~])(?:(?!~~).)+(?<=[^\s~])~~(?!~(?!~))", regex.DOTALL)
_UNTICKED_BOX = lazy_compile(r"(?<![^\s(:])\[ \](?![^\s.,;)])|[☐❏❐❑❒]")
_STRIKE_MARK = "~~"


def has_unticked_box(text: str) -> bool:
    return bool(_UNTICKED_BOX.search(text))


def struck_parts(text: str) -> list[str]:
    return [part.strip("~") for part in _STRUCK.findall(text)] if _STRIKE_MARK in text else []


def without_struck(text: str) -> str:
    return _STRUCK.sub(" ", text) if _STRIKE_MARK in text else text


def asserted_text(text: str) -> str:
    """Return the text without its struck parts, and without each line that has an unticked box.

    The whole line goes, since a box may stand before its label, after it, or in another cell.
    """
    lines = without_struck(text).split("\n")
    return "\n".join(line for line in lines if not has_unticked_box(line))


def with_strike_marks_in_each(sentences: Sequence[str]) -> list[str]:
    """Mark each of the sentences that one struck passage runs through, since each is quoted alone."""
    passages = [match.span() for match in _STRUCK.finditer(" ".join(sentences))]
    marked = []
    upcoming = 0
    end = -1
    is_open = False
    for sentence in sentences:
        opening = _STRIKE_MARK if is_open else ""
        end += 1 + len(sentence)
        while upcoming < len(passages) and passages[upcoming][1] <= end:
            upcoming += 1
        is_open = upcoming < len(passages) and passages[upcoming][0] < end
        closing = _STRIKE_MARK if is_open else ""
        marked.append(opening + sentence + closing)
    return marked
