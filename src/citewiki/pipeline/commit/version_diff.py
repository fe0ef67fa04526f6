"""What a new version of a source changed, in words for the log."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from citewiki.core.records.documents import Block
from citewiki.text.sentences import one_line, shorten

_MOST_EDITS = 10
_LONGEST_SENTENCE = 200
_REWORDED = 0.5
"""A new sentence that is this like a removed one counts as its rewording."""
_WORDS_BEFORE_CHANGE = 8


def describe_edits(old: Sequence[Block], new: Sequence[Block]) -> list[str]:
    before = _distinct_sentences(old)
    after = _distinct_sentences(new)
    removed = [sentence for sentence in before if sentence not in after]
    added = [sentence for sentence in after if sentence not in before]
    lines = list(_describe_sentences(removed[:_MOST_EDITS], added[:_MOST_EDITS]))
    if len(removed) > _MOST_EDITS or len(added) > _MOST_EDITS:
        lines.append(f"In all, {len(removed)} sentences went and {len(added)} came.")
    return lines


def _distinct_sentences(blocks: Sequence[Block]) -> dict[str, None]:
    sentences: dict[str, None] = {}
    for block in blocks:
        sentences.update(dict.fromkeys(map(one_line, block.sentences)))
    return sentences


def _describe_sentences(removed: list[str], added: list[str]) -> Iterator[str]:
    unmatched = list(added)
    for old in removed:
        scored = [(SequenceMatcher(None, old.split(), new.split()).ratio(), new) for new in unmatched]
        likeness, closest = max(scored, default=(0, ""))
        if likeness >= _REWORDED:
            unmatched.remove(closest)
            yield f"Changed: {_around_the_change(old, closest)} is now {_around_the_change(closest, old)}"
        else:
            yield f"No longer says: “{shorten(old, _LONGEST_SENTENCE)}”"
    for new in unmatched:
        yield f"Now says: “{shorten(new, _LONGEST_SENTENCE)}”"


def _around_the_change(text: str, other: str) -> str:
    """A long sentence is shown from shortly before its first word that differs."""
    words = text.split()
    start = 0
    if len(text) > _LONGEST_SENTENCE:
        start = max(_first_difference(words, other.split()) - _WORDS_BEFORE_CHANGE, 0)
    shown = shorten(" ".join(words[start:]), _LONGEST_SENTENCE)
    return f"“… {shown}”" if start else f"“{shown}”"


def _first_difference(words: list[str], other_words: list[str]) -> int:
    for position, (word, other_word) in enumerate(zip(words, other_words, strict=False)):
        if word != other_word:
            return position
    return len(words)
