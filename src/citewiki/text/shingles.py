"""Shingles: short overlapping runs of words, by which a copy is recognised in any format or layout."""

import unicodedata
from collections.abc import Container, Iterable
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from citewiki.core.records.sources import Quote
from citewiki.text.patterns import lazy_compile

_SYLLABIC = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = lazy_compile(rf"(?V1){_SYLLABIC}|{_UNSPACED}|[[\p{{L}}\p{{M}}\p{{N}}]--{_SYLLABIC}--{_UNSPACED}]+")
_SYLLABLE = lazy_compile(_SYLLABIC)
_LETTERS_PER_SYLLABLE = 3
_SHINGLE_LETTERS = 18
_SHINGLE_WORDS = 3
"""A shingle has at least this many of both, so that unrelated texts share few."""


class Shingle(NamedTuple):
    """A run of words, by its hash."""

    digest: int
    start: int
    end: int
    """Positions among the words of its text."""


def words_of(quote: Quote) -> list[str]:
    """Return a sentence's words without case or punctuation. An image counts as one word, its hash."""
    if quote.kind == "image":
        return [quote.image] if quote.image else []
    if quote.kind == "description":
        return []
    return _WORD.findall(unicodedata.normalize("NFKC", quote.text).casefold())


def digest_of(words: Iterable[str]) -> int:
    """Return a hash that fits an SQLite integer."""
    return int.from_bytes(blake2b(" ".join(words).encode(), digest_size=7).digest())


class ShingledText:
    """A text's shingles, from the words of each of its sentences."""

    def __init__(self, sentences: Iterable[list[str]]) -> None:
        self.sentences = [sentence for sentence in sentences if sentence]
        words = list(chain.from_iterable(self.sentences))
        self._sizes = [_LETTERS_PER_SYLLABLE if _SYLLABLE.match(word) else len(word) for word in words]
        self.size = sum(self._sizes)
        """Its length in letters."""
        self.shingles = _running_shingles(words, self._sizes) + _sentence_shingles(self.sentences)
        self.digests = {shingle.digest for shingle in self.shingles}

    def letters_within(self, digests: Container[int]) -> int:
        """Return how many of its letters lie in shingles that have one of these digests."""
        positions: set[int] = set()
        for shingle in self.shingles:
            if shingle.digest in digests:
                positions.update(range(shingle.start, shingle.end))
        return sum(self._sizes[position] for position in positions)


def _running_shingles(words: list[str], sizes: list[int]) -> list[Shingle]:
    """They run across sentences and blocks, since each format cuts those differently."""
    shingles: list[Shingle] = []
    end = 0
    letters = 0
    for start in range(len(words)):
        while letters < _SHINGLE_LETTERS or end - start < _SHINGLE_WORDS:
            if end == len(words):
                return shingles
            letters += sizes[end]
            end += 1
        shingles.append(Shingle(digest_of(words[start:end]), start, end))
        letters -= sizes[start]
    return shingles


def _sentence_shingles(sentences: list[list[str]]) -> list[Shingle]:
    """A short row of a table is so recognised even when the rows are sorted anew."""
    shingles = []
    start = 0
    for sentence in sentences:
        shingles.append(Shingle(digest_of(sentence), start, start + len(sentence)))
        start += len(sentence)
    return shingles
