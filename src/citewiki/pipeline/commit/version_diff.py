"""What a new version of a source changed, in words for the log."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from citewiki.core.records.documents import Block
from citewiki.text.sentences import one_line, shorten

_MOST_EDITS, _LONGEST_SENTENCE = 10, 200
_REWORDED = 0.5


def edits(old: Sequence[Block], new: Sequence[Block]) -> list[str]:
    before, after = ([one_line(text) for block in own for text in block.sentences] for own in (old, new))
    kept = set(before) & set(after)
    gone, come = ([text for text in dict.fromkeys(own) if text not in kept] for own in (before, after))
    lines = list(_told(gone[:_MOST_EDITS], come[:_MOST_EDITS]))
    if len(gone) > _MOST_EDITS or len(come) > _MOST_EDITS:
        lines.append(f"In all, {len(gone)} sentences went and {len(come)} came.")
    return lines


def _told(gone: list[str], come: list[str]) -> Iterator[str]:
    for old in gone:
        matchers = (SequenceMatcher(None, old.split(), new.split()) for new in come)
        likeness, new = max(zip((own.ratio() for own in matchers), come, strict=True), default=(0, ""))
        if likeness >= _REWORDED:
            come.remove(new)
            yield f"Changed: {_around_the_change(old, new)} is now {_around_the_change(new, old)}"
        else:
            yield f"No longer says: “{shorten(old, _LONGEST_SENTENCE)}”"
    yield from (f"Now says: “{shorten(new, _LONGEST_SENTENCE)}”" for new in come)


def _around_the_change(text: str, other: str) -> str:
    """A long sentence is shown from shortly before its first word that differs."""
    words = text.split()
    same = next((n for n, (a, b) in enumerate(zip(words, other.split(), strict=False)) if a != b), len(words))
    start = max(same - 8, 0) if len(text) > _LONGEST_SENTENCE else 0
    return f"“{'… ' * bool(start)}{shorten(' '.join(words[start:]), _LONGEST_SENTENCE)}”"
