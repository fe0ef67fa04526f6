"""How many passages hold a term. A word that only closed sources have must count as one that none has."""

from collections.abc import Iterable, Iterator
from itertools import islice

from citewiki.search.entries import digest_of, prose_of
from citewiki.store.index import JSON_LIST, as_json_list
from citewiki.store.view import View, cached_per_commit

_COMMON = 30
"""A term that so many open passages hold is no secret, and counting on would cost more than the search."""


def passages_holding(view: View, terms: Iterable[str]) -> dict[str, int]:
    sql = f"SELECT term, doc FROM search_terms WHERE term IN {JSON_LIST}"
    counts: dict[str, int] = dict(view.index.db.execute(sql, (as_json_list(terms),)))
    if not view.is_restricted:
        return counts
    in_view = {term: _open_count(view, term) for term in counts}
    return {term: count if count < _COMMON else counts[term] for term, count in in_view.items()}


@cached_per_commit
def _open_count(view: View, term: str) -> int:
    return len(list(islice(_open_passages(view, term), _COMMON)))


def _open_passages(view: View, term: str) -> Iterator[str]:
    """A page's stored title may be a closed name, so of its prose only the words count."""
    sql = (
        "SELECT {0}, digest FROM search CROSS JOIN passages ON number = search.rowid"
        " WHERE search MATCH ? AND +{0} NOT NULL"
    )
    for source, digest in view.index.db.execute(sql.format("source"), (f'"{term}"',)):
        if not view.hides(source):
            yield digest
    for page, digest in view.index.db.execute(sql.format("page"), (f'words: "{term}"',)):
        if digest in _open_prose(view, page):
            yield digest


@cached_per_commit
def _open_prose(view: View, page: str) -> frozenset[str]:
    shown = view.page(page)
    return frozenset(digest_of([text]) for text in (prose_of(shown) if shown else ()))
