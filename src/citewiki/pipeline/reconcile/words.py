"""Looking up the index's sentences by their words. No lookup reads more than a fixed number of rows."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest
from math import log10

from citewiki.store.index import Index
from citewiki.store.queries.sentences import next_sentence_number, sentence_numbers_with_words
from citewiki.text.frequency import zipf

_MOST_ROWS = 64
"""A word that this many sentences hold is common, and finds no sentence by itself."""
_MOST_JOINT_ROWS = 6
_JOINT_WORDS = 3
_FUNCTION_WORD_ZIPF = 5.9
_FUNCTION_CHARACTER_ZIPF = 6.5
"""One character of a script such as Chinese is a function word only above this frequency."""
_EVERY_SENTENCE_ZIPF = 7.8
"""This is the frequency of a word which every sentence holds."""
_FEWEST_SENTENCES = 2_000
"""A smaller wiki tells little about how rare a word is."""


@dataclass(frozen=True, slots=True)
class _WordEntry:
    rarity: int
    rows: list[int]
    """The sentences that hold the word. The list is empty for a common word."""


class WordIndex:
    """Weights are whole numbers, so that sums, ranks and with them the ids of tasks never vary."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._entries: dict[str, _WordEntry] = {}
        self.end = next_sentence_number(index)
        """The row after the last sentence."""

    def weight(self, word: str, language: str) -> int:
        """Return how rare a word is in the language or in the wiki, whichever is less.

        A function word weighs nothing.
        """
        if word.isdecimal():
            return min(self._entry(word).rarity, 10 + 3 * len(word))
        frequency = zipf(word, language)
        if _is_function_word(word, frequency):
            return 0
        return min(self._entry(word).rarity, round(10 * (_EVERY_SENTENCE_ZIPF - frequency)))

    def closest_rows(self, weights: dict[str, int], excluded: range, limit: int) -> list[int]:
        """Return the sentences, outside the excluded rows, that share most of these words."""
        scores: dict[int, int] = defaultdict(int)
        first_excluded = excluded.start
        last_excluded = excluded.stop - 1
        for word, weight in weights.items():
            for row in self._entry(word).rows:
                if not first_excluded <= row <= last_excluded:
                    scores[row] += weight
        return nlargest(limit, scores, key=scores.__getitem__)

    def count_rare(self, weights: dict[str, int]) -> int:
        """Return how many of these words are rare, and yet stand in another sentence too."""
        return sum(len(self._entry(word).rows) > 1 for word in weights if not word.isdecimal())

    def best_common_words(self, weights: dict[str, int]) -> list[str]:
        """Return the heaviest of the words that are too common for `closest_rows`."""
        common = (word for word in weights if not word.isdecimal() and not self._entry(word).rows)
        return nlargest(_JOINT_WORDS, common, key=weights.__getitem__)

    def rows_with_all(self, words: list[str], excluded: range) -> list[int]:
        """Return a few sentences on either side of the excluded rows that hold all these words."""
        rows = []
        for side in (range(1, excluded.start), range(excluded.stop, self.end)):
            if side:
                rows += sentence_numbers_with_words(self._index, words, side, _MOST_JOINT_ROWS)
        return rows

    def _entry(self, word: str) -> _WordEntry:
        if word not in self._entries:
            rows = sentence_numbers_with_words(self._index, [word], range(self.end), _MOST_ROWS)
            is_common = len(rows) == _MOST_ROWS
            # A common word's count is estimated from how far back in the index its latest rows reach.
            count = len(rows) * self.end / (self.end - rows[-1]) if is_common else len(rows)
            rarity = round(10 * log10(max(self.end, _FEWEST_SENTENCES) / max(count, 2)))
            self._entries[word] = _WordEntry(max(rarity, 1), [] if is_common else rows)
        return self._entries[word]


def _is_function_word(word: str, frequency: float) -> bool:
    if len(word) == 1 and not word.isascii():
        return frequency > _FUNCTION_CHARACTER_ZIPF
    return frequency >= _FUNCTION_WORD_ZIPF
