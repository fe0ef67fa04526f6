"""Fingerprints of restricted sources, by which a copy of one is recognised when it is ingested.

A fingerprint is the hash of a shingle, which is a short run of words. Each look-up reads a bounded number
of rows.
"""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest

from citewiki.core.records.sources import Source
from citewiki.store.access.restrictions import Restriction
from citewiki.store.index import Index
from citewiki.store.queries.sentences import sentences_of_source
from citewiki.text.shingles import ShingledText, digest_of, words_of

HOLDERS_PER_SHINGLE = 16
"""A shingle that more sources hold says little about which of them was copied."""
_SAMPLING_RATE = 4
_SMALLEST_SAMPLE = 64


def put(index: Index, source: Source) -> None:
    """Store or delete a source's fingerprints, as its restrictions require. Enter its sentences first."""
    index.db.execute("DELETE FROM fingerprints WHERE source = ?", (source.id,))
    if Restriction.of(source):
        rows = [(digest, source.id) for digest in sample(text_of(index, source.id))]
        index.db.executemany("INSERT INTO fingerprints VALUES (?, ?)", rows)


def sample(text: ShingledText) -> set[int]:
    """Return the shingles by which a text is looked up: all of a short one, and a share of a long one."""
    share = {digest for digest in text.digests if digest % _SAMPLING_RATE == 0}
    return share.union(nsmallest(_SMALLEST_SAMPLE, text.digests))


def text_of(index: Index, source_id: str) -> ShingledText:
    return ShingledText(words_of(quote) for quote in sentences_of_source(index, source_id))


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
