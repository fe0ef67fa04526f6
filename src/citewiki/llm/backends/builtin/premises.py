"""Turns evidence into premises for the entailment model, which reads only a short text at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.passage import read
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import shorten, split_sentences

_MAX_QUOTE_CHARACTERS = 1100
"""With the context and the hypothesis, this is about the length that the model was trained on."""
_MAX_CONTEXT_CHARACTERS = 240
_CODE_OR_FOOTNOTE_MARKUP = lazy_compile(r"(?::\w+:)?`+|\[\d+\]_?")
_SPACE_BESIDE_PUNCTUATION = lazy_compile(r" (?=[,.;:%)](?: |$))|(?<=[($]) ")
_WORD_FOR_REPLACING = lazy_compile(r"replac|supersed|succe[es]|obsolet")


class _SentenceId(NamedTuple):
    """The place of a sentence in the evidence."""

    quote_index: int
    position: int


def build_premises(hypothesis: str, check: PassageCheck) -> list[str]:
    """Return the evidence with its context, and without it. A hypothesis may follow from either."""
    excerpts = _select_excerpts(hypothesis, check)
    parts: list[str] = []
    for quote_index in excerpts:
        parts += _facts_about_source(check.evidence[quote_index], hypothesis)
    for quote_index, excerpt in excerpts.items():
        parts.append(_add_context(check.evidence[quote_index], excerpt))
    with_context = clean_for_model(" ".join(dict.fromkeys(parts)))
    without_context = clean_for_model(" ".join(excerpts.values()))
    return list(dict.fromkeys([with_context, without_context]))


def clean_for_model(text: str) -> str:
    """Make the text look like the plain sentences that the model was trained on."""
    text = _SPACE_BESIDE_PUNCTUATION.sub("", _CODE_OR_FOOTNOTE_MARKUP.sub("", text))
    return " ".join((text[:1].upper() + text[1:]).split())


def surnames_of(cited: Evidence) -> list[str]:
    """Return the surnames of the source's authors and of the quote's speaker."""
    people = (*cited.metadata.authors, cited.quote.place.speaker)
    return [person.split()[-1] for person in people if person.strip()]


def _select_excerpts(hypothesis: str, check: PassageCheck) -> dict[int, str]:
    """Return, by the quote's index, its sentences that bear on the hypothesis. If they fit, all are kept."""
    language = check.statement.language
    hypothesis_stems = {word.stem for word in read(hypothesis, language).words if word.is_content}
    sentences = {}
    shared_stems = {}
    for quote_index, quote in enumerate(check.quotes):
        for position, sentence in enumerate(split_sentences(quote.text, quote.language)):
            sentence_id = _SentenceId(quote_index, position)
            sentences[sentence_id] = sentence
            shared_stems[sentence_id] = hypothesis_stems & {
                word.stem for word in read(sentence, language).words
            }

    selected_by_quote: dict[int, list[str]] = {}
    for sentence_id in sorted(_select_sentences(sentences, shared_stems)):
        selected_by_quote.setdefault(sentence_id.quote_index, []).append(sentences[sentence_id])
    return {quote_index: " ".join(selected) for quote_index, selected in selected_by_quote.items()}


def _select_sentences(
    sentences: dict[_SentenceId, str], shared_stems: dict[_SentenceId, set[str]]
) -> list[_SentenceId]:
    """Greedily take the sentence that covers most of the hypothesis, until the premise is full."""
    selected: list[_SentenceId] = []
    covered_stems: set[str] = set()

    def relevance(sentence_id: _SentenceId) -> tuple[int, bool, int]:
        stems = shared_stems[sentence_id]
        next_id = _SentenceId(sentence_id.quote_index, sentence_id.position + 1)
        precedes_best_sentence = next_id in selected[:1]
        return len(stems - covered_stems), precedes_best_sentence, len(stems)

    is_too_long = sum(len(sentence) for sentence in sentences.values()) > _MAX_QUOTE_CHARACTERS
    remaining = list(sentences)
    room = _MAX_QUOTE_CHARACTERS
    while remaining and room > 0:
        best = max(remaining, key=relevance)
        # Sentences that are beside the point mislead the model.
        if is_too_long and selected and not any(relevance(best)):
            break
        if all(earlier.quote_index != best.quote_index for earlier in selected):
            room -= _MAX_CONTEXT_CHARACTERS // 2  # Each quote brings its context.
        room -= len(sentences[best])
        remaining.remove(best)
        selected.append(best)
        covered_stems.update(shared_stems[best])
    return selected


def _add_context(cited: Evidence, excerpt: str) -> str:
    """Put the source's name, the heading, the preceding text and the speaker before an excerpt."""
    source = cited.metadata
    quote = cited.quote
    name = _join_present(" ", source.short_title, f"({source.date[:4]})" if source.date else "")
    location = _join_present(", ", name, source.title if source.label else "", *quote.headings[-1:])
    if source.label:
        series = regex.escape(source.label.split()[0])
        self_reference = rf"\b[Tt]his (?:{series}|document|specification)\b"
        excerpt = regex.sub(self_reference, lambda _: source.label, excerpt)

    parts = []
    if location:
        parts.append(shorten(location, _MAX_CONTEXT_CHARACTERS) + ":")
    parts.append(shorten(quote.before, _MAX_CONTEXT_CHARACTERS))
    if quote.place.speaker:
        parts.append(f"{quote.place.speaker} said:")
    return _join_present(" ", *parts, excerpt)


def _join_present(separator: str, *parts: str) -> str:
    return separator.join(part for part in parts if part)


def _facts_about_source(cited: Evidence, hypothesis: str) -> Iterator[str]:
    """Yield as sentences those of the source's metadata of which the hypothesis speaks."""
    source = cited.metadata
    name = source.short_title
    if source.authors and any(surname in hypothesis for surname in surnames_of(cited)):
        yield f"{name} was written by {shorten(', '.join(source.authors), _MAX_CONTEXT_CHARACTERS)}."
    has_full_date = len(source.date) > 4
    if has_full_date and any(date.readings[0].year for date in read(hypothesis, "en").dates):
        yield f"{name} is dated {source.date}."
    if source.standing and source.standing.casefold() in hypothesis.casefold():
        yield f"{name} is {source.standing.lower()}."
    if _WORD_FOR_REPLACING.search(hypothesis):
        for older in source.replaces:
            yield f"{name} replaces {older}."
        for newer in (*cited.replaced_by, *source.replaced_by):
            yield f"{name} was replaced by {newer}."
