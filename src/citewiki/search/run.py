"""One search."""

from dataclasses import dataclass

from citewiki.search.hits import Hit, ProseHit, prose_hit, sentence_hits
from citewiki.search.meaning import Meaning
from citewiki.search.notes import latest_first
from citewiki.search.passage_reader import PassageReader
from citewiki.search.question import Question, parse
from citewiki.search.ranking import Ranking
from citewiki.search.scope import EVERYTHING, Scope
from citewiki.store.view import View


@dataclass(frozen=True)
class Found:
    question: Question
    hits: list[Hit]
    """Best first, and possibly more than were asked for."""
    prose: list[ProseHit]
    has_meaning: bool


def search(view: View, query: str, limit: int, *, by_source: bool = False) -> list[Hit]:
    """Sentences of sources, by keywords and links alone."""
    return explore(view, query, limit, by_source=by_source, scope=Scope(prose=False)).hits[:limit]


def explore(
    view: View,
    query: str,
    limit: int,
    *,
    by_source: bool = False,
    scope: Scope = EVERYTHING,
    meaning: Meaning | None = None,
) -> Found:
    """The matching sentences of the best `limit` passages, and the matching prose of pages."""
    shelf, question = PassageReader(view, scope), parse(view, query)
    ranking = Ranking(shelf, question, meaning.closeness(shelf, question.text) if meaning else None)
    groups: dict[object, list[Hit]] = {}
    prose: list[ProseHit] = []
    for ranked in ranking.best(limit, one_each=by_source):
        group = ranked.passage.source if by_source else ranked.passage.number
        if len(groups) >= limit:
            break
        if ranked.passage.page:
            prose += filter(None, [prose_hit(ranking, ranked)])
        elif group not in groups and (own := sentence_hits(ranking, ranked)):
            groups[group] = own[:1] if by_source else [hit for hit in own if hit.score]
    hits = sorted((hit for own in groups.values() for hit in own), key=lambda hit: -hit.score)
    distinct: dict[str, Hit] = {}
    for hit in latest_first(shelf, hits):
        distinct.setdefault(hit.quote.id, hit)
    return Found(question, list(distinct.values()), prose, ranking.closeness is not None)
