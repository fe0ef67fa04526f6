"""The inverted-file index: k-means groups the vectors into cells, and a search reads the nearest cells.

Each function runs in its caller's transaction. A centroid is always a mean of vectors that its cell still
holds, so none keeps a trace of an erased source.
"""

import math
import sqlite3
from collections.abc import Iterable

from citewiki.llm.embedders import Matrix
from citewiki.search.quantisation import normalised, to_bytes, to_matrix

NO_CELL = 0
"""The cell of the vectors that are not grouped yet. Every search reads them."""

FEWEST_VECTORS = 8_000
"""Fewer vectors than this are simply all compared."""
_CELLS_PER_ROOT = 2
"""There are this many cells for the square root of the number of vectors."""
_SHARE_BEFORE_TRAINING = 0.7
"""The cells are made anew when they are fewer than this share, which is when the vectors have doubled."""
_SAMPLES_PER_CELL = 32
_TRAINING_ROUNDS = 6
_ROWS_AT_ONCE = 4_000


def update_cells(db: sqlite3.Connection) -> None:
    """Put each new vector into its nearest cell, and make new cells if the old ones are too few."""
    (vector_count,) = db.execute("SELECT count(*) FROM sentence_vectors").fetchone()
    if vector_count < FEWEST_VECTORS:
        return
    wanted_cells = round(_CELLS_PER_ROOT * math.sqrt(vector_count))
    rows = db.execute("SELECT cell, centroid FROM cells").fetchall()
    if len(rows) >= _SHARE_BEFORE_TRAINING * wanted_cells:
        new_ids = _ids(db, f"WHERE cell = {NO_CELL}")
        _assign(db, new_ids, [cell for cell, _ in rows], to_matrix([centroid for _, centroid in rows]))
        return

    all_ids = _ids(db, "ORDER BY id")
    step = max(1, vector_count // (wanted_cells * _SAMPLES_PER_CELL))
    centroids = _k_means(_read(db, all_ids[::step]), wanted_cells)
    cells = list(range(NO_CELL + 1, NO_CELL + 1 + len(centroids)))
    _assign(db, all_ids, cells, centroids)
    db.execute("DELETE FROM cells")
    recompute_centroids(db, cells)


def recompute_centroids(db: sqlite3.Connection, cells: Iterable[int]) -> None:
    """Set each cell's centroid to the mean of its vectors, and drop the cell if it has none."""
    for cell in set(cells) - {NO_CELL}:
        db.execute("DELETE FROM cells WHERE cell = ?", (cell,))
        rows = db.execute("SELECT vector FROM sentence_vectors WHERE cell = ?", (cell,)).fetchall()
        if rows:
            (centroid,) = to_bytes(to_matrix([vector for (vector,) in rows]).mean(axis=0, keepdims=True))
            db.execute("INSERT INTO cells VALUES (?, ?)", (cell, centroid))


def cells_by_distance(db: sqlite3.Connection, query: Matrix) -> list[int]:
    """Return all cells in the order in which a search should read them."""
    rows = db.execute("SELECT cell, centroid FROM cells").fetchall()
    if not rows:
        return [NO_CELL]
    cosines = to_matrix([centroid for _, centroid in rows]) @ query
    return [NO_CELL, *(rows[position][0] for position in (-cosines).argsort(kind="stable"))]


def _ids(db: sqlite3.Connection, clause: str) -> list[int]:
    return [vector_id for (vector_id,) in db.execute(f"SELECT id FROM sentence_vectors {clause}")]


def _read(db: sqlite3.Connection, ids: list[int]) -> Matrix:
    sql = "SELECT vector FROM sentence_vectors WHERE id = ?"
    return to_matrix([db.execute(sql, (vector_id,)).fetchone()[0] for vector_id in ids])


def _assign(db: sqlite3.Connection, ids: list[int], cells: list[int], centroids: Matrix) -> None:
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        batch = ids[start : start + _ROWS_AT_ONCE]
        nearest_cells = [cells[position] for position in _nearest_centroids(_read(db, batch), centroids)]
        db.executemany(
            "UPDATE sentence_vectors SET cell = ? WHERE id = ?", zip(nearest_cells, batch, strict=True)
        )


def _nearest_centroids(vectors: Matrix, centroids: Matrix) -> list[int]:
    positions = []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        positions += (vectors[start : start + _ROWS_AT_ONCE] @ centroids.T).argmax(axis=1).tolist()
    return positions


def _k_means(sample: Matrix, count: int) -> Matrix:
    """Return the unit centroids of spherical k-means. The same sample always gives the same ones."""
    import numpy

    starts = numpy.random.default_rng(0).permutation(len(sample))[:count]
    centroids: Matrix = sample[starts]
    for _ in range(_TRAINING_ROUNDS):
        nearest = numpy.array(_nearest_centroids(sample, centroids))
        for position in numpy.unique(nearest):
            centroids[position] = sample[nearest == position].mean(axis=0)
        centroids = normalised(centroids)
    return centroids
