"""From ranked passages to the sentences that match, each with its reasons."""

from collections.abc import Iterator
from dataclasses import dataclass

from citewiki.records.pages import Page
from citewiki.records.sources import Quote
from citewiki.search.question import Question
from citewiki.search.ranking import Ranked, Ranking
from citewiki.search.terms import terms

_NEAR_IN_MEANING = 0.45
_CONTEXT_SHARE = 0.5
_FURTHER_SENTENCE = 0.85
_LINKS = {"replaces": "replaces {}", "names": "named by another hit: {}", "shares": "linked by: {}"}


@dataclass(frozen=True)
class Hit:
    quote: Quote
    score: float
    why: tuple[str, ...]
    share: float
    """How much of the question stands in the sentence, with half credit for its passage and headings."""
    meaning: float
    ranked: Ranked


@dataclass(frozen=True)
class ProseHit:
    """A statement or a person's note. It is no evidence: its quotes are."""

    page: Page
    text: str
    is_note: bool
    quotes: tuple[Quote, ...]
    score: float
    why: tuple[str, ...]


def sentence_hits(ranking: Ranking, ranked: Ranked) -> list[Hit]:
    """All of a passage's sentences, best first."""
    passage, question = ranked.passage, ranking.question
    only = ranking.shelf.scope.claims(ranking.shelf.view, passage.source or "")
    quotes = ranking.shelf.sentences(passage)
    meanings = ranking.closeness.of_sentences(passage) if ranking.closeness else [0.0] * len(quotes)
    around = question.share(passage.terms)
    hits = []
    for quote, line, meaning in zip(quotes, passage.words.split("\n"), meanings, strict=True):
        if only is None or any(quote.text in text for text in only):
            held = set(line.split())
            share = (1 - _CONTEXT_SHARE) * question.share(held) + _CONTEXT_SHARE * around
            fit = question.share(held - passage.context) + question.share(held) + meaning
            fit *= 0.6 if quote.kind == "heading" else 1
            hits.append((fit, quote, tuple(_reasons(question, ranked, held, meaning)), share, meaning))
    hits.sort(key=lambda hit: (-hit[0], hit[1].kind == "heading"))
    best = max([1e-9, *(hit[0] for hit in hits)])
    return [
        Hit(
            quote,
            ranked.score * (_FURTHER_SENTENCE * fit / best if place else 1),
            why,
            share,
            meaning,
            ranked,
        )
        for place, (fit, quote, why, share, meaning) in enumerate(hits)
    ]


def prose_hit(ranking: Ranking, ranked: Ranked) -> ProseHit | None:
    view, scope, passage = ranking.shelf.view, ranking.shelf.scope, ranked.passage
    page = view.page(passage.page or "")
    if page is None:
        return None
    quotes = {quote.id: quote for quote in page.quotes}
    pieces = [(own.text, False, own.cites) for own in page.statements]
    pieces += [(own.text, True, own.cites) for own in page.personal.notes]
    for text, is_note, cites in pieces:
        if " ".join(terms(text, passage.language)) != passage.words or not quotes.keys() >= set(cites):
            continue
        cited = tuple(quotes[quote] for quote in cites)
        if (is_note and not (scope.sources or scope.since or scope.until)) or any(
            scope.admits(view, quote.source) for quote in cited
        ):
            why = tuple(_reasons(ranking.question, ranked, set(passage.counts), 0))
            return ProseHit(page, text, is_note, cited, ranked.score, why)
    return None


def _reasons(question: Question, ranked: Ranked, held: set[str], meaning: float) -> Iterator[str]:
    own, nearby = question.words_among(held), question.words_among(ranked.passage.terms - held)
    if own:
        yield f"words: {', '.join(own)}"
    if nearby:
        yield f"nearby: {', '.join(nearby)}"
    if meaning >= _NEAR_IN_MEANING or (meaning and not own):
        yield f"meaning: {meaning:.2f}"
    if ranked.link:
        yield _LINKS[ranked.link.kind].format(ranked.link.name)
    elif not (own or nearby or meaning):
        yield "common words only"
