"""How many passages hold a term. A word that only closed sources have must count as one that none has."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from citewiki.search.entries import digest_of, prose_of
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.store.view import View, cached_per_commit

_COMMON_COUNT = 30
"""A term that so many open passages hold is no secret, and counting on would cost more than the search."""


class LanguageSize(NamedTuple):
    """How much text the sources of one language have."""

    language: str
    passages: int
    terms: int


def language_sizes(index: Index) -> list[LanguageSize]:
    """Return the wiki's languages, the one with most passages first."""
    sql = "SELECT language, passages, terms FROM search_sizes WHERE passages > 0 ORDER BY 2 DESC, 1"
    return [LanguageSize(*row) for row in index.rows(sql)]


def passages_holding(view: View, terms: Iterable[str]) -> dict[str, int]:
    """Return the number of passages for each of these terms that the index has."""
    sql = f"SELECT term, doc FROM search_terms WHERE term IN {JSON_LIST}"
    counts: dict[str, int] = dict(view.index.rows(sql, as_json_list(terms)))
    if view.is_restricted:
        for term in counts:
            visible_count = _count_visible(view, term)
            if visible_count < _COMMON_COUNT:
                counts[term] = visible_count
    return counts


@cached_per_commit
def _count_visible(view: View, term: str) -> int:
    return len(list(islice(_visible_digests(view, term), _COMMON_COUNT)))


def _visible_digests(view: View, term: str) -> Iterator[str]:
    """A page's stored title may be a closed name, so of its prose only the words count."""
    sql = (
        "SELECT {0}, digest FROM search CROSS JOIN passages ON number = search.rowid"
        " WHERE search MATCH ? AND +{0} NOT NULL"
    )
    for source_id, digest in view.index.rows(sql.format("source"), f'"{term}"'):
        if not view.hides(source_id):
            yield digest
    for page_id, digest in view.index.rows(sql.format("page"), f'words: "{term}"'):
        if digest in _visible_prose_digests(view, page_id):
            yield digest


@cached_per_commit
def _visible_prose_digests(view: View, page_id: str) -> frozenset[str]:
    page = view.page(page_id)
    if page is None:
        return frozenset()
    return frozenset(digest_of([text]) for text in prose_of(page))
