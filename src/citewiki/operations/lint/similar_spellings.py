"""Finds name keys that are spellings of one name.

Each key gets a few signatures, and only keys that share one are compared, so the work grows linearly.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import combinations

from citewiki.text.names import numbers_in
from citewiki.text.patterns import lazy_compile

Pair = tuple[str, str]

MAX_GROUP_SIZE = 6
"""If more names than this are alike, they are a series and not misspellings."""
JOINING_WORDS = frozenset({"of", "and", "for", "the", "in", "on"})

_MIN_LENGTH_FOR_TYPO = 7
_LAST_CYRILLIC_LETTER = "\u052f"
"""Typos are looked for in the alphabets up to here: Latin, Greek and Cyrillic."""
_SEPARATOR = lazy_compile(r"(?!^\.|--|(?<=-)-|-(?!\S))(?:(?<!\d)[ ._/-]|[ ._/-](?!\d))")
"""Matches a separator, unless it is a leading dot, a minus sign or part of "--", or is between digits."""
_BRITISH_S = r"(?<=\w{3}[iy])s(?=e|ation|ing)"
_BRITISH_U = r"(?<=\w{3}o)u(?=r)"
_BRITISH_LETTER = lazy_compile(f"{_BRITISH_S}|{_BRITISH_U}")
_AMERICAN_LETTERS = {"s": "z", "u": ""}


def similar_spellings(keys: Collection[str]) -> dict[Pair, str]:
    """Return the pairs of keys that are spelled alike, each with the best reason to show."""
    reasons = {}
    for pair in _pairs_sharing(keys, _typo_signatures):
        if _is_typo(*pair):
            reasons[pair] = "they differ by one letter"
    for pair in _pairs_sharing(keys, _word_order_signatures):
        reasons[pair] = "they have the same words"
    for pair in _pairs_sharing(keys, _spelling_signatures):
        reasons[pair] = "they differ only in spelling"
    return reasons


def _pairs_sharing(keys: Iterable[str], signatures_of: Callable[[str], Iterable[str]]) -> set[Pair]:
    # Most signatures belong to one key, so a group is made only when a second key has it.
    first_keys: dict[str, str] = {}
    groups: dict[str, set[str]] = defaultdict(set)
    for key in keys:
        for signature in signatures_of(key):
            first_key = first_keys.setdefault(signature, key)
            if first_key != key:
                groups[signature].update((first_key, key))
    pairs: set[Pair] = set()
    for group in groups.values():
        if len(group) <= MAX_GROUP_SIZE:
            pairs.update(combinations(sorted(group), 2))
    return pairs


def _spelling_signatures(key: str) -> list[str]:
    """Return the key without separators, in American spelling."""
    letters = _SEPARATOR.sub("", key)
    return [_BRITISH_LETTER.sub(lambda match: _AMERICAN_LETTERS[match[0]], letters)]


def _word_order_signatures(key: str) -> list[str]:
    """Return the key's words in sorted order, without those that only join others.

    At either end such a word is part of the name: "Get It On" is not "Get It".
    """
    words = key.split()
    if len(words) < 2 or not key.isascii() or not all(word.isalpha() for word in words):
        return []
    first, *middle, last = words
    kept = [word for word in middle if word not in JOINING_WORDS]
    return [" ".join(sorted([first, *kept, last]))]


def _typo_signatures(key: str) -> list[str]:
    """Return the key, and each variant of it that lacks one letter after the first two."""
    if len(key) < _MIN_LENGTH_FOR_TYPO or not key[0].isalpha() or key[0] > _LAST_CYRILLIC_LETTER:
        return []
    signatures = [key]
    for position in range(2, len(key)):
        if key[position].isalpha():
            signatures.append(key[:position] + key[position + 1 :])
    return signatures


def _is_typo(key: str, other_key: str) -> bool:
    """Return whether a letter was dropped, or two were swapped, within one long word.

    A replaced letter does not count: "Hadley" is not "Hanley".
    """
    words = key.split()
    other_words = other_key.split()
    if len(words) != len(other_words) or numbers_in(key) != numbers_in(other_key):
        return False
    differing = [(word, other) for word, other in zip(words, other_words, strict=True) if word != other]
    if len(differing) != 1:
        return False
    shorter, longer = sorted(differing[0], key=len)
    if len(longer) < _MIN_LENGTH_FOR_TYPO or longer.startswith(shorter):
        return False
    return len(shorter) < len(longer) or sorted(shorter) == sorted(longer)
