"""The index of restricted sources' shingles. Each look-up reads a bounded number of rows."""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest

from citewiki.core.records.sources import Quote, Source
from citewiki.store.access.restrictions import Restriction
from citewiki.store.codec import decode
from citewiki.store.index import Index
from citewiki.text.shingles import ShingledText, digest_of, words_of

HOLDERS_PER_SHINGLE = 16
"""A shingle that more sources hold says little about which of them was copied."""
_SAMPLING_RATE = 4
_SMALLEST_SAMPLE = 64


def put(index: Index, source: Source) -> None:
    """Follow a source's current restrictions. Its sentences must be in the index."""
    index.db.execute("DELETE FROM fingerprints WHERE source = ?", (source.id,))
    if Restriction.of(source):
        rows = [(digest, source.id) for digest in sample(text_of(index, source.id))]
        index.db.executemany("INSERT INTO fingerprints VALUES (?, ?)", rows)


def sample(text: ShingledText) -> set[int]:
    """Return the shingles by which a text is looked up: all of a short one, and a share of a long one."""
    share = {digest for digest in text.digests if digest % _SAMPLING_RATE == 0}
    return share.union(nsmallest(_SMALLEST_SAMPLE, text.digests))


def text_of(index: Index, source_id: str) -> ShingledText:
    records = index.column("SELECT record FROM sentences WHERE source = ? ORDER BY number", source_id)
    return ShingledText(words_of(decode(Quote, record)) for record in records)


def is_empty(index: Index) -> bool:
    return not index.column("SELECT 1 FROM fingerprints LIMIT 1")


def holders(index: Index, digests: Iterable[int]) -> Counter[str]:
    """Count how many of these shingles each restricted source holds."""
    counts: Counter[str] = Counter()
    sql = "SELECT source FROM fingerprints WHERE digest = ? LIMIT ?"
    for digest in digests:
        counts.update(index.column(sql, digest, HOLDERS_PER_SHINGLE))
    return counts


def unrestricted_holders(index: Index, sentence: list[str]) -> set[str]:
    """Return some of the sources without any restriction that have this very sentence."""
    sql = (
        "SELECT source FROM (SELECT source FROM sentences WHERE digest = ? LIMIT ?) AS holder"
        " WHERE NOT EXISTS (SELECT 1 FROM fingerprints WHERE fingerprints.source = holder.source)"
    )
    return set(index.column(sql, digest_of(sentence), 4 * HOLDERS_PER_SHINGLE))
