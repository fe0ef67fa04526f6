"""`search`."""

from dataclasses import dataclass

from citewiki import search
from citewiki.query.results import cite
from citewiki.store.view import View


@dataclass(frozen=True)
class SearchHit:
    source: str
    origin: str
    location: str
    text: str
    title: str
    section: str


def find(view: View, query: str, limit: int, *, by_source: bool) -> list[SearchHit]:
    cited = (cite(view, hit.quote) for hit in search.search(view, query, limit, by_source=by_source))
    return [SearchHit(c.source, c.origin, c.location, c.quote, c.title, c.section) for c in cited]
