"""Finding the passages whose sentences are nearest to a query, within a view and a scope."""

from collections import Counter
from collections.abc import Collection, Iterator
from heapq import nlargest

from citewiki.llm.embedders import Matrix
from citewiki.search.passage_reader import PassageReader
from citewiki.search.quantisation import to_matrix
from citewiki.search.vector_cells import cells_by_distance
from citewiki.search.vectors import VectorCache, VectorRow
from citewiki.store.index import as_json_list

_MOST_PASSAGES_TO_SCAN = 2_000
"""If no more passages than this are in scope, all their sentences are compared."""
_FEWEST_COMPARISONS = 8_000
_COMPARISONS_PER_CELL = 12
"""A search compares this many vectors for each cell of the index, so it grows with the square root."""
_CELLS_AT_ONCE = 24


def nearest_passages(cache: VectorCache, reader: PassageReader, query: Matrix, limit: int) -> list[int]:
    """Return the numbers of the nearest passages, the best first."""
    few_passages = _passages_in_scope(reader, limit=_MOST_PASSAGES_TO_SCAN + 1)
    with cache.reading():
        if len(few_passages) <= _MOST_PASSAGES_TO_SCAN:
            cosines = _best_cosines(cache.of_passages(set(few_passages.values())), query)
            scores = {number: cosines[digest] for number, digest in few_passages.items() if digest in cosines}
        else:
            scores = _search_cells(cache, reader, query, limit)
    return nlargest(limit, scores, key=scores.__getitem__)


def _search_cells(cache: VectorCache, reader: PassageReader, query: Matrix, limit: int) -> dict[int, float]:
    """Read the nearest cells until enough vectors are compared, and return the passages' best cosines.

    Only what is in scope counts towards that, so a filter or a closed source costs no hits.
    """
    cells = cells_by_distance(cache.db, query)
    wanted_comparisons = max(_FEWEST_COMPARISONS, _COMPARISONS_PER_CELL * len(cells))
    comparisons = 0
    scores: dict[int, float] = {}
    for rows in _rows_by_distance(cache, cells):
        cosines = _best_cosines(rows, query)
        passages = _passages_in_scope(reader, among=cosines)
        for number, digest in passages.items():
            scores[number] = max(cosines[digest], scores.get(number, -1.0))
        vector_counts = Counter(digest for digest, _ in rows)
        comparisons += sum(vector_counts[digest] for digest in set(passages.values()))
        if comparisons >= wanted_comparisons and len(scores) >= limit:
            break
    return scores


def _rows_by_distance(cache: VectorCache, cells: list[int]) -> Iterator[list[VectorRow]]:
    for start in range(0, len(cells), _CELLS_AT_ONCE):
        yield cache.in_cells(cells[start : start + _CELLS_AT_ONCE])


def _best_cosines(rows: list[VectorRow], query: Matrix) -> dict[str, float]:
    """Return, for each digest, the cosine of its nearest sentence among the rows."""
    if not rows:
        return {}
    cosines = (to_matrix([vector for _, vector in rows]) @ query).tolist()
    best: dict[str, float] = {}
    for (digest, _), cosine in zip(rows, cosines, strict=True):
        if cosine > best.get(digest, -2.0):
            best[digest] = cosine
    return best


def _passages_in_scope(
    reader: PassageReader, *, among: Collection[str] | None = None, limit: int = -1
) -> dict[int, str]:
    """Return the digests of the source passages that the search may show, by their numbers."""
    condition, arguments = reader.scope.condition(reader.view)
    if among is not None:
        condition = f"digest IN (SELECT value FROM json_each(:digests)) AND {condition}"
        arguments["digests"] = as_json_list(among)
    sql = f"SELECT number, digest FROM passages WHERE +source NOT NULL AND {condition} LIMIT {limit}"
    return dict(reader.view.index.db.execute(sql, arguments))
