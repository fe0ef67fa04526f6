"""For each sentence of a source, the closest ones of other sources: by rare words, and by subject."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from citewiki.core.records.sources import Quote
from citewiki.pipeline.reconcile.closeness import WEAK, YEAR, Profile, closeness
from citewiki.pipeline.reconcile.words import WordIndex
from citewiki.store.queries.filings import claims_under_joined_keys
from citewiki.store.queries.sentences import sentence_numbers_of, sentences_with_numbers
from citewiki.store.view import FullView, View
from citewiki.text.names import folded_words
from citewiki.text.stems import rough_stem

_PROSE = ("paragraph", "item", "quote", "table")
_BY_WORDS, _BY_SUBJECT, _PER_SENTENCE = 5, 60, 3
_ENOUGH_RARE = 3


@dataclass(frozen=True, slots=True)
class Pair:
    new: Quote
    other: Quote
    score: float


class Neighbours:
    """Two sources of one batch meet once, when the later one is looked up."""

    def __init__(self, view: View, batch: Collection[str]) -> None:
        self._view = view
        self._words = WordIndex(view.index)
        self._rows = {source: rows for source in batch if (rows := sentence_numbers_of(view.index, source))}
        total = sum(map(len, self._rows.values()))
        self._is_last = total == self._words.end - min((r.start for r in self._rows.values()), default=0)
        self._sentences: dict[int, Profile] = {}
        self._claims: dict[str, list[Profile]] = {}
        self._sources: dict[str, tuple[str, dict[str, int]]] = {}
        self._terms: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)

    def pairs(self, source: str, *, skip: Collection[str] = ()) -> Iterator[Pair]:
        """`skip` holds the ids of sentences that need no second look."""
        if not (rows := self._rows.get(source)):
            return
        hidden = range(rows.start, self._words.end) if self._is_last else rows
        if hidden == range(1, self._words.end):
            return
        filed = self._filed(source)
        self._load(rows)
        for own in map(self._sentences.__getitem__, rows):
            keys = [key for key, text in filed.get(own.quote.block, ()) if own.quote.text in text]
            if own.quote.id not in skip and len(own.stems) > 1 and (keys or own.quote.kind in _PROSE):
                yield from self._closest(own, keys, hidden)

    def search(self, query: str, limit: int) -> list[Quote]:
        weights = {word: self._words.weight(word, "en") for word in folded_words(query)}
        found = self._by_words({word: weight for word, weight in weights.items() if weight}, range(1, 1))
        found.sort(key=lambda own: -sum(weights.get(word, 0) for word in own.weights))
        return [own.quote for own in found[:limit]]

    def _closest(self, own: Profile, keys: list[str], hidden: range) -> list[Pair]:
        """The best in each of a few sources. A source that holds the very sentence agrees with it."""
        claims = [c for key in keys for c in self._filed_under(key) if c.quote.source != own.quote.source]
        claims = [claim for claim in claims if not own.stems.keys().isdisjoint(claim.stems)]
        same_subject = {claim.quote.block for claim in claims}
        others = [*self._by_words(own.weights, hidden, _anchors(own)), *claims]
        agreeing = {own.quote.source, *(other.quote.source for other in others if _repeats(other, own))}
        best: dict[str, Pair] = {}
        for other in others:
            source = other.quote.source
            if source not in agreeing and self._has_had_its_turn(source, own.quote.source):
                score = closeness(own, other, same_subject=other.quote.block in same_subject)
                if score >= WEAK and (source not in best or score > best[source].score):
                    best[source] = Pair(own.quote, other.quote, score)
        return sorted(best.values(), key=lambda pair: -pair.score)[:_PER_SENTENCE]

    def _has_had_its_turn(self, other: str, source: str) -> bool:
        return other not in self._rows or self._rows[other].start < self._rows[source].start

    def _by_words(
        self, weights: dict[str, int], hidden: range, anchors: Collection[str] = ()
    ) -> list[Profile]:
        rows = self._words.closest(weights, hidden, _BY_WORDS)
        common = self._words.rarest_common(weights)
        if len(common) > 1 and self._words.count_rare(weights) < _ENOUGH_RARE:
            rows += self._words.holding(common, hidden)
        if anchors:
            rows += self._words.holding(list(anchors), hidden)
        self._load(rows)
        found = map(self._sentences.__getitem__, dict.fromkeys(rows))
        return [own for own in found if own.quote.kind in _PROSE and not self._view.hides(own.quote.source)]

    def _filed(self, source: str) -> dict[str, list[tuple[str, str]]]:
        filed = defaultdict(list)
        for filing in self._view.filings_from(source):
            if not filing.mention:
                filed[filing.quote.block].append((filing.key, filing.quote.text))
        return filed

    def _filed_under(self, key: str) -> list[Profile]:
        if key not in self._claims:
            quotes = claims_under_joined_keys(self._view.index, key, _BY_SUBJECT)
            is_shared = len({quote.source for quote in quotes}) > 1 or len(quotes) == _BY_SUBJECT
            self._claims[key] = [
                self._profile(quote, " ".join(folded_words(quote.text)))
                for quote in quotes
                if is_shared and not self._view.hides(quote.source)
            ]
        return self._claims[key]

    def _load(self, rows: Collection[int]) -> None:
        if missing := [row for row in rows if row not in self._sentences]:
            for sentence in sentences_with_numbers(self._view.index, missing):
                self._sentences[sentence.number] = self._profile(sentence.quote, sentence.words)

    def _profile(self, quote: Quote, words: str) -> Profile:
        if quote.source not in self._sources:
            about = FullView(self._view.index).source(quote.source).metadata
            language = about.language or "en"
            self._sources[quote.source] = language, self._weighed(folded_words(about.title), language)[1]
        language, topic = self._sources[quote.source]
        return Profile(quote, language, words, *self._weighed(words.split(), language), topic)

    def _weighed(self, words: list[str], language: str) -> tuple[dict[str, int], dict[str, int]]:
        terms, weights, stems = self._terms[language], {}, {}
        for word in words:
            if word not in terms:
                terms[word] = rough_stem(word), self._words.weight(word, language)
            root, weight = terms[word]
            if weight:
                weights[word] = stems[root] = weight
        return weights, stems


def _repeats(other: Profile, own: Profile) -> bool:
    return other.words == own.words or own.quote.text in other.quote.text


def _anchors(own: Profile) -> list[str]:
    """A year and the rarest name, which another language would spell alike."""
    if not (year := own.figures and YEAR.search(own.quote.text)):
        return []
    names = [word for word in own.weights if word[:5] in own.names]
    return [year[0], max(names, key=own.weights.__getitem__)] if names else []
