"""Running a search: parse the query, rank the passages, and pick their sentences."""

from dataclasses import dataclass
from itertools import chain

from citewiki.search.hits import Hit, ProseHit, prose_hit, sentence_hits
from citewiki.search.meaning import Meaning
from citewiki.search.notes import latest_first
from citewiki.search.passage_reader import PassageReader
from citewiki.search.question import Question, parse
from citewiki.search.ranking import Ranking
from citewiki.search.scope import EVERYTHING, Scope
from citewiki.store.view import View


@dataclass(frozen=True)
class SearchResult:
    """The result of a search."""

    question: Question
    hits: list[Hit]
    """The best comes first. There may be more than were asked for."""
    prose: list[ProseHit]
    has_meaning: bool
    """Whether search by meaning took part."""


def search(view: View, query: str, limit: int, *, by_source: bool = False) -> list[Hit]:
    """Find sentences of sources, by keywords and links alone."""
    return explore(view, query, limit, by_source=by_source, scope=Scope(prose=False)).hits[:limit]


def explore(
    view: View,
    query: str,
    limit: int,
    *,
    by_source: bool = False,
    scope: Scope = EVERYTHING,
    meaning: Meaning | None = None,
) -> SearchResult:
    """Find the matching sentences of the best `limit` passages, and the matching prose of pages.

    With `by_source`, each of the best `limit` sources gives one sentence.
    """
    reader = PassageReader(view, scope)
    question = parse(view, query)
    closeness = meaning.closeness(reader, question.text) if meaning else None
    ranking = Ranking(reader, question, closeness)
    hits_by_group: dict[str | int | None, list[Hit]] = {}
    prose_hits = []
    for ranked in ranking.best(limit, one_per_source=by_source):
        if len(hits_by_group) >= limit:
            break
        group = ranked.passage.source if by_source else ranked.passage.number
        if ranked.passage.page:
            page_hit = prose_hit(ranking, ranked)
            if page_hit:
                prose_hits.append(page_hit)
        elif group not in hits_by_group:
            hits = sentence_hits(ranking, ranked)
            if hits:
                hits_by_group[group] = hits[:1] if by_source else [hit for hit in hits if hit.score]

    best_first = sorted(chain.from_iterable(hits_by_group.values()), key=lambda hit: -hit.score)
    hits_by_quote: dict[str, Hit] = {}
    for hit in latest_first(reader, best_first):
        hits_by_quote.setdefault(hit.quote.id, hit)
    return SearchResult(
        question=question,
        hits=list(hits_by_quote.values()),
        prose=prose_hits,
        has_meaning=closeness is not None,
    )
