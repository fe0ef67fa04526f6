"""Finding the known names that look like a new one: other spellings, and abbreviations."""

from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest

from citewiki.store.view import View
from citewiki.text.names import numbers_in

_MOST_CANDIDATES = 4
_MOST_COMPARED = 40
_LEAST_SIMILARITY = 0.62


def find_similar_names(view: View, new_keys: list[str], known_keys: tuple[str, ...]) -> dict[str, list[str]]:
    """Return for each new key the keys before it that look like it, and are not of its own subject."""
    index = _NameIndex(known_keys)
    similar = {}
    for key in new_keys:
        subject = view.subject(key)
        similar[key] = [other for other in index.nearest(key) if subject and other not in subject.keys]
        index.add(key)
    return similar


class _NameIndex:
    """It finds keys by their trigrams and initials, which is how spellings and abbreviations meet."""

    def __init__(self, known_keys: tuple[str, ...]) -> None:
        self._known = _keys_by_feature(known_keys)
        self._added: dict[str, list[str]] = defaultdict(list)

    def add(self, key: str) -> None:
        for feature in _features(key):
            self._added[feature].append(key)

    def nearest(self, key: str) -> list[str]:
        """Return the most similar keys that have the same numbers."""
        scored = []
        for other in self._shortlist(key):
            if numbers_in(other) == numbers_in(key):
                scored.append((_similarity(key, other), other))
        best = sorted(scored, reverse=True)[:_MOST_CANDIDATES]
        return [other for score, other in best if score >= _LEAST_SIMILARITY]

    def _shortlist(self, key: str) -> set[str]:
        """Only the keys that share most trigrams, or the initials, are compared letter by letter."""
        shared_trigrams: Counter[str] = Counter()
        for trigram in _trigrams(key):
            shared_trigrams.update(self._keys_with(trigram))

        def overlap(other: str) -> tuple[float, str]:
            return shared_trigrams[other] / min(len(other), len(key)), other

        shortlist = set(nlargest(_MOST_COMPARED, shared_trigrams, key=overlap))
        shortlist.update(other for other in self._keys_with(_initials(key)) if _abbreviates(key, other))
        return shortlist

    def _keys_with(self, feature: str) -> list[str]:
        return self._known.get(feature, []) + self._added[feature]


@lru_cache(maxsize=1)
def _keys_by_feature(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """It is cached, since an ingest is planned again for each round of tasks, with the same known names."""
    keys_by_feature = defaultdict(list)
    for key in keys:
        for feature in _features(key):
            keys_by_feature[feature].append(key)
    return dict(keys_by_feature)


def _features(key: str) -> set[str]:
    return {*_trigrams(key), _initials(key)}


def _trigrams(key: str) -> set[str]:
    letters = key.replace(" ", "")
    return {letters[start : start + 3] for start in range(max(len(letters) - 2, 1))}


def _initials(key: str) -> str:
    words = [word for word in key.split() if word not in ("of", "and", "for", "the")]
    return "".join(word[0] for word in words) if len(words) > 1 else key


def _abbreviates(key: str, other: str) -> bool:
    return _initials(key) == other or _initials(other) == key


def _similarity(key: str, other: str) -> float:
    """A name that has all the words of the other is always similar enough."""
    if _abbreviates(key, other):
        return 1
    ratio = SequenceMatcher(None, key, other).ratio()
    words = set(key.split())
    other_words = set(other.split())
    if words < other_words or other_words < words:
        return max(ratio, _LEAST_SIMILARITY)
    return ratio
