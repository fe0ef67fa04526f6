"""BM25, as a share of what the question asks for, so that scores compare across questions."""

from collections.abc import Collection, Iterable

from citewiki.search.passage_reader import Among, Passage, PassageReader, any_of
from citewiki.search.question import Question, Word
from citewiki.search.terms import is_fragment, stem, symbols, words

_POSTINGS = 8_000
"""Candidates are found by the rarest words, up to this many occurrences. All words then score them."""
_LONGEST_PHRASE = 64
_SATURATION = 1.2
_LENGTH_BIAS = 0.5
"""These two are BM25's k1 and b."""


def candidates(reader: PassageReader, question: Question, limit: int, among: Among) -> list[Passage]:
    """Return the best `limit` passages for each way to match: by phrase, in order, and by words."""
    passages = []
    if question.phrases.texts:
        phrases = " AND ".join(phrase_expression(text, question.languages) for text in question.phrases.texts)
        # Each match of the phrases is found, and those with the other words too come first.
        passages = reader.matching(f"{phrases} AND {any_of(rarest_stems(question.words))}", limit, among)
        if len(passages) < limit:
            passages += reader.matching(phrases, limit, among)
        if question.phrases.are_required:
            return passages
    sequences = [question.sequence(language) for language in question.languages]
    if in_order := {" ".join(sequence) for sequence in sequences if len(sequence) > 1}:
        passages += reader.matching(any_of(in_order), limit, among)
    return passages + _candidates_by_words(reader, question, limit, among)


def phrase_expression(phrase: str, languages: Collection[str]) -> str:
    """Return an FTS5 expression for the texts that may hold a phrase. It compares stems, so it finds more."""
    parts = [any_of([symbol]) for symbol in symbols(phrase)[:_LONGEST_PHRASE]]
    phrase_words = list(words(phrase))[:_LONGEST_PHRASE]
    if any(map(is_fragment, phrase_words)):
        # Runs of characters overlap, so they do not stand in a row in the index.
        for word in phrase_words:
            parts.append(any_of({stem(word, language) for language in languages}))
    elif phrase_words:
        stemmed_phrases = set()
        for language in languages:
            stemmed_phrases.add(" ".join(stem(word, language) for word in phrase_words))
        parts.append(any_of(stemmed_phrases))
    return f"({' AND '.join(parts) or any_of([])})"


def _candidates_by_words(
    reader: PassageReader, question: Question, limit: int, among: Among
) -> list[Passage]:
    """Return the best passages for the question's rarest words, or else for all its words."""
    rarest = rarest_stems(question.words)
    passages = reader.matching(any_of(rarest), limit, among)
    if passages or among == "prose":
        return passages
    all_stems: set[str] = set()
    for word in question.words:
        if word.passages:
            all_stems |= word.stems
    return reader.matching(any_of(all_stems), limit, among) if all_stems != rarest else []


def rarest_stems(words: Iterable[Word]) -> set[str]:
    """Return the stems of the weightiest words, as many as the limit on occurrences allows."""
    known_words = [word for word in words if word.passages]
    stems: set[str] = set()
    postings = 0
    for word in sorted(known_words, key=lambda word: -word.weight):
        if not stems or postings + word.passages <= _POSTINGS:
            stems |= word.stems
            postings += word.passages
    return stems


def word_scores(question: Question, passage: Passage) -> list[float]:
    """Score each word of the question. One that occurs once, in a usual passage, scores its weight."""
    relative_length = 1 - _LENGTH_BIAS + _LENGTH_BIAS * passage.counts.total() / question.usual_length
    scores = []
    for word in question.words:
        count = sum(passage.counts.get(stem, 0) for stem in word.stems) / relative_length
        if not word.stems.isdisjoint(passage.context):
            count += 1
        scores.append(word.weight * count * (1 + _SATURATION) / (count + _SATURATION))
    return scores
