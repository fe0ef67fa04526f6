"""Weighing the words of a quote, to give it the profile by which it is compared."""

from collections import defaultdict

from citewiki.core.records.sources import Quote
from citewiki.pipeline.reconcile.closeness import Profile
from citewiki.pipeline.reconcile.words import WordIndex
from citewiki.store.index import Index
from citewiki.store.view import FullView
from citewiki.text.names import folded_words
from citewiki.text.stems import rough_stem

_Weights = dict[str, int]


class Profiler:
    """It caches each source's language and topic, and each word's stem and weight."""

    def __init__(self, index: Index, words: WordIndex) -> None:
        self._index = index
        self._words = words
        self._sources: dict[str, tuple[str, _Weights]] = {}
        self._terms_by_language: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)

    def profile(self, quote: Quote, words: str) -> Profile:
        """`words` are the quote's folded words, with a space between them."""
        language, topic = self._language_and_topic(quote.source)
        weights, stems = self._weigh(words.split(), language)
        return Profile(quote, language=language, words=words, weights=weights, stems=stems, topic=topic)

    def _language_and_topic(self, source_id: str) -> tuple[str, _Weights]:
        if source_id not in self._sources:
            metadata = FullView(self._index).source(source_id).metadata
            language = metadata.language or "en"
            _, title_stems = self._weigh(folded_words(metadata.title), language)
            self._sources[source_id] = (language, title_stems)
        return self._sources[source_id]

    def _weigh(self, words: list[str], language: str) -> tuple[_Weights, _Weights]:
        """Return the weights by word and by stem, without the function words."""
        terms = self._terms_by_language[language]
        by_word = {}
        by_stem = {}
        for word in words:
            if word not in terms:
                terms[word] = (rough_stem(word), self._words.weight(word, language))
            stem, weight = terms[word]
            if weight:
                by_word[word] = weight
                by_stem[stem] = weight
        return by_word, by_stem
