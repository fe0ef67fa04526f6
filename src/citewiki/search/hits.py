"""From ranked passages to the sentences that match, each with its reasons."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewiki.core.records.pages import Note, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.search.entries import digest_of, is_row
from citewiki.search.question import Question
from citewiki.search.ranking import LEAST_COSINE, Ranked, Ranking

_NEAR_IN_MEANING = 0.45
_LABEL = 0.6
_FURTHER_SENTENCE = 0.85
_LINKS = {
    "replaces": "replaces {}",
    "names": "named by another hit: {}",
    "is about": "linked by: {}",
    "shares": "linked by: {}",
}


@dataclass(frozen=True)
class Hit:
    quote: Quote
    score: float
    why: tuple[str, ...]
    share: float
    """How much of the question stands in the sentence, with half credit for its passage and headings."""
    meaning: float
    ranked: Ranked
    is_label: bool
    """A heading, or a table's header."""
    is_best_in_passage: bool = False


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
    """A passage's sentences, best first. The best has the passage's score."""
    hits = sorted(_sentences(ranking, ranked), key=lambda hit: (-hit.score, hit.is_label))
    if not hits:
        return []
    best = next((hit for hit in hits if not hit.is_label), hits[0])
    scale = ranked.score * _FURTHER_SENTENCE / (hits[0].score or 1)
    return [
        replace(hit, score=ranked.score, is_best_in_passage=True)
        if hit is best or hit is hits[0]
        else replace(hit, score=hit.score * scale)
        for hit in hits
    ]


def _sentences(ranking: Ranking, ranked: Ranked) -> Iterator[Hit]:
    """Each is scored by its own fit. Words that the title or a heading has too tell less."""
    shelf, passage, question = ranking.shelf, ranked.passage, ranking.question
    only, quotes = shelf.scope.claims(shelf.view, passage.source or ""), shelf.sentences(passage)
    meanings = ranking.closeness.of_sentences(passage) if ranking.closeness else [0.0] * len(quotes)
    headers = {quote.before for quote in quotes if is_row(quote)}
    for quote, line, meaning in zip(quotes, passage.words.split("\n"), meanings, strict=True):
        if only is None or any(quote.text in text for text in only):
            held, is_label = set(line.split()), quote.kind == "heading" or quote.text in headers
            fit = question.share(held - passage.context) + question.share(held) + max(meaning, 0)
            fit *= question.is_touched_by(held) or meaning >= LEAST_COSINE
            share = (question.share(held) + question.share(passage.terms)) / 2
            why = tuple(_reasons(question, ranked, held, meaning))
            yield Hit(quote, fit * (_LABEL if is_label else 1), why, share, meaning, ranked, is_label)


def prose_hit(ranking: Ranking, ranked: Ranked) -> ProseHit | None:
    """None where the view or the scope leaves the statement or the note out."""
    view, scope, passage = ranking.shelf.view, ranking.shelf.scope, ranked.passage
    page = view.page(passage.page or "")
    if page is None:
        return None
    quotes = {quote.id: quote for quote in page.quotes}
    shown = {statement.id for statement in page.statements}
    # An edit holds the words of what it replaces, so a view that lacks those lacks the edit.
    notes = [
        note for note in page.personal.notes if not view.is_restricted or shown.issuperset(note.replaces)
    ]
    pieces: list[Statement | Note] = [*page.statements, *notes]
    for piece in pieces:
        if digest_of([piece.text]) == passage.digest and quotes.keys() >= set(piece.cites):
            cited = tuple(quotes[quote] for quote in piece.cites)
            is_note = isinstance(piece, Note)
            is_free = is_note and scope.admits_notes(view, page.id)
            if is_free or any(scope.admits(view, quote.source) for quote in cited):
                why = tuple(_reasons(ranking.question, ranked, set(passage.counts), 0))
                return ProseHit(page, piece.text, is_note, cited, ranked.score, why)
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
