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
"""Characters that the models see. Keywords cover the rest."""

Texts = dict[str, list[str]]


def missing(cache: vectors.Vectors, digests: dict[int, str]) -> list[int]:
    known = cache.digests()
    return list({digest: number for number, digest in digests.items() if digest not in known}.values())


def texts(
    shelf: PassageReader, numbers: Sequence[int], is_private: Callable[[str], bool] = lambda _: False
) -> Iterator[Texts]:
    """The sentences of each digest, a few passages at a time."""
    for start in range(0, len(numbers), _PASSAGES_AT_ONCE):
        passing = PassageReader(shelf.view, shelf.scope)
        yield {
            own.digest: [_embedded(quote) for quote in passing.sentences(own)]
            for own in passing.numbered(list(numbers[start : start + _PASSAGES_AT_ONCE]))
            if not is_private(own.source or "")
        }


def _embedded(quote: Quote) -> str:
    return quote.text[:_LONGEST_CODE] if quote.kind == "code" else indexed_text(quote)


def embed_on(
    pool: Pool,
    vault: Vault,
    view: View,
    is_private: Callable[[str], bool],
    report: Callable[[int, int], None],
) -> list[str]:
    """Returns warnings. What is private, or fails, is left to the searches to come."""
    shelf, done = PassageReader(view, EVERYTHING), 0
    try:
        with vectors.opened(vault) as cache:
            numbers = missing(cache, shelf.digests())
            parcels = filter(None, texts(shelf, numbers, is_private))
            while turn := list(islice(parcels, 8 * pool.width())):
                for call in [pool.submit(partial(vectors.of_passages, own)) for own in turn]:
                    report(done, len(numbers))
                    cache.add(call.result())
                    done += len(call.result())
    except (CitewikiError, sqlite3.DatabaseError) as error:
        return [f"Not all passages were embedded on the workers, so searches will do the rest: {error}"]
    return []
