"""Embedding the passages that have no vectors yet: a few for a search, or all on a cluster."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from citewiki.core.errors import CitewikiError
from citewiki.core.records.sources import Quote
from citewiki.core.workers import Pool
from citewiki.search import vectors
from citewiki.search.entries import indexed_text
from citewiki.search.passage_reader import PassageReader
from citewiki.search.scope import EVERYTHING
from citewiki.store.vault import Vault
from citewiki.store.view import View

_PASSAGES_AT_ONCE = 16
_LONGEST_CODE = 120
"""The models see this many characters. Keywords cover the rest."""

_BATCHES_PER_WORKER = 8

Texts = dict[str, list[str]]
"""The sentences of some passages, by digest."""


def missing_passages(cache: vectors.Vectors, digests: dict[int, str]) -> list[int]:
    """Return the number of one passage for each digest that has no vectors."""
    cached = cache.digests()
    numbers_by_digest = {digest: number for number, digest in digests.items() if digest not in cached}
    return list(numbers_by_digest.values())


def batches_of_texts(
    reader: PassageReader, numbers: Sequence[int], is_private: Callable[[str], bool] = lambda _: False
) -> Iterator[Texts]:
    """Yield the texts to embed, a few passages at a time."""
    for start in range(0, len(numbers), _PASSAGES_AT_ONCE):
        # A reader caches what it reads, so a new one keeps the memory small.
        batch_reader = PassageReader(reader.view, reader.scope)
        texts = {}
        for passage in batch_reader.numbered(list(numbers[start : start + _PASSAGES_AT_ONCE])):
            if not is_private(passage.source or ""):
                texts[passage.digest] = [_text_to_embed(quote) for quote in batch_reader.sentences(passage)]
        yield texts


def embed_on(
    pool: Pool,
    vault: Vault,
    view: View,
    is_private: Callable[[str], bool],
    report: Callable[[int, int], None],
) -> list[str]:
    """Embed on the workers, and return warnings. What is private, or fails, is left to later searches."""
    reader = PassageReader(view, EVERYTHING)
    done = 0
    try:
        with vectors.open_cache(vault) as cache:
            numbers = missing_passages(cache, reader.digests())
            batches = filter(None, batches_of_texts(reader, numbers, is_private))
            while next_batches := list(islice(batches, _BATCHES_PER_WORKER * pool.width())):
                calls = [pool.submit(partial(vectors.embed_passages, batch)) for batch in next_batches]
                for call in calls:
                    report(done, len(numbers))
                    embedded = call.result()
                    cache.add(embedded)
                    done += len(embedded)
    except (CitewikiError, sqlite3.DatabaseError) as error:
        return [f"Not all passages were embedded on the workers, so searches will do the rest: {error}"]
    return []


def _text_to_embed(quote: Quote) -> str:
    return quote.text[:_LONGEST_CODE] if quote.kind == "code" else indexed_text(quote)
