"""The index's sentences by their words. No lookup reads more than a fixed number of rows."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest
from math import log10

from citewiki.store.index import Index
from citewiki.store.queries.sentences import next_sentence_number, sentence_numbers_with_words
from citewiki.text.frequency import zipf

_MOST_ROWS = 64
_MOST_JOINT_ROWS = 6
_JOINT_WORDS = 3
_FUNCTION_WORD_ZIPF = 5.9
_SENTENCE_ZIPF = 7.8
"""That of a word which every sentence holds."""
_FEWEST_SENTENCES = 2_000
"""A smaller wiki tells little about how rare a word is."""


@dataclass(frozen=True, slots=True)
class _Entry:
    rarity: int
    rows: list[int]
    """Empty for a word that too many sentences hold."""


class WordIndex:
    """Weights are whole numbers, so that sums, ranks and with them the ids of tasks never vary."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.end = next_sentence_number(index)
        self._entries: dict[str, _Entry] = {}

    def weight(self, word: str, language: str) -> int:
        """How rare the word is in the language or in the wiki, whichever is less. 0 for a function word."""
        usual = zipf(word, language)
        if word.isdecimal():
            return min(self._entry(word).rarity, 10 + 3 * len(word))
        if usual >= _FUNCTION_WORD_ZIPF and (word.isascii() or len(word) > 1 or usual > 6.5):
            return 0
        return min(self._entry(word).rarity, round(10 * (_SENTENCE_ZIPF - usual)))

    def closest(self, weights: dict[str, int], hidden: range, limit: int) -> list[int]:
        """The sentences, outside the hidden rows, that share most of these words."""
        scores: dict[int, int] = defaultdict(int)
        first, last = hidden.start, hidden.stop - 1
        for word, weight in weights.items():
            for row in self._entry(word).rows:
                if not first <= row <= last:
                    scores[row] += weight
        return nlargest(limit, scores, key=scores.__getitem__)

    def count_rare(self, words: dict[str, int]) -> int:
        return sum(len(self._entry(word).rows) > 1 for word in words if not word.isdecimal())

    def rarest_common(self, weights: dict[str, int]) -> list[str]:
        """The best of the words that `closest` cannot use, since too many sentences hold each."""
        common = (word for word in weights if not word.isdecimal() and not self._entry(word).rows)
        return nlargest(_JOINT_WORDS, common, key=weights.__getitem__)

    def holding(self, words: list[str], hidden: range) -> list[int]:
        """A few sentences on either side of the hidden rows that hold all these words."""
        sides = (range(1, hidden.start), range(hidden.stop, self.end))
        return [row for side in sides if side for row in self._rows(words, side, _MOST_JOINT_ROWS)]

    def _entry(self, word: str) -> _Entry:
        if word not in self._entries:
            rows = self._rows([word], range(self.end), _MOST_ROWS)
            is_common = len(rows) == _MOST_ROWS
            count = len(rows) * self.end / (self.end - rows[-1]) if is_common else len(rows)
            rarity = round(10 * log10(max(self.end, _FEWEST_SENTENCES) / max(count, 2)))
            self._entries[word] = _Entry(max(rarity, 1), [] if is_common else rows)
        return self._entries[word]

    def _rows(self, words: list[str], among: range, limit: int) -> list[int]:
        return sentence_numbers_with_words(self._index, words, among, limit)
