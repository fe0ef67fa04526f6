"""Embedding the passages that have no vectors yet.

It holds no lock of the vault and no long read of the index. Each batch is stored as it arrives, so a run that
is stopped loses at most one round.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from citewiki.core.errors import CitewikiError
from citewiki.core.records.sources import Quote
from citewiki.core.workers import Pool
from citewiki.llm.embedders import Embedder, LocalEmbedder
from citewiki.llm.outbound import Outbound
from citewiki.search import vectors
from citewiki.search.calibration import calibration_of
from citewiki.search.entries import indexed_text
from citewiki.search.passage_reader import PassageReader
from citewiki.search.quantisation import to_bytes
from citewiki.search.scope import EVERYTHING
from citewiki.search.vector_cells import update_cells
from citewiki.store.index import Index
from citewiki.store.vault import Vault
from citewiki.store.view import FullView

_SENTENCES_PER_BATCH = 96
_PASSAGES_PER_ROUND = 128
"""A round reads this many passages for each worker, and then closes the index."""
_LONGEST_CODE = 120
_LONGEST_TEXT = 1_000
"""The models see this many characters of code, and of other sentences. Keywords cover the rest."""

_StoredVectors = dict[str, list[bytes]]


class ModelChangedError(CitewikiError):
    code = "embeddings-changed"

    def __init__(self) -> None:
        super().__init__(
            "The server gives vectors of another length than before, so the old ones were dropped."
        )


@dataclass(frozen=True)
class Backlog:
    """How many of the passages that a user sees are still without vectors."""

    left: int = 0
    total: int = 0


@dataclass
class _Batch:
    """The texts of one call, and the source of each, by the digests of their passages."""

    is_private: bool
    texts: dict[str, list[str]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(map(len, self.texts.values()))


def embed_passages(
    vault: Vault,
    embedder: Embedder,
    hidden_sources: Collection[str],
    report: Callable[[int, int], None],
    pool: Pool | None = None,
) -> None:
    """Give vectors to all passages but those of the hidden sources. Only the local model runs on workers."""
    try:
        with closing(vectors.open_cache(vault, embedder.key)) as cache:
            workers = pool if isinstance(embedder, LocalEmbedder) else None
            VectorUpdater(vault, embedder, cache, workers).update(hidden_sources, report)
    except Exception as error:
        vectors.discard_if_damaged(vault, embedder.key, error)
        raise


class VectorUpdater:
    """Brings one model's cache up to date with the index."""

    def __init__(
        self, vault: Vault, embedder: Embedder, cache: vectors.VectorCache, pool: Pool | None = None
    ) -> None:
        self._vault = vault
        self._embedder = embedder
        self._cache = cache
        self._pool = pool

    def update(
        self,
        hidden_sources: Collection[str],
        report: Callable[[int, int], None],
        most_sentences: float = float("inf"),
    ) -> Backlog:
        """Embed about `most_sentences` of what is missing, and return what is left."""
        with closing(Index(self._vault)) as index:
            index.begin_reading()
            stamp = index.read_stamp()
            if stamp == self._cache.state("stamp"):
                return Backlog()
            passages = list(index.rows("SELECT source, digest FROM passages WHERE source NOT NULL"))
        local_only_sources = self._embedder.local_only_sources(Outbound(self._vault))
        cached = self._cache.digests()
        missing: dict[str, str] = {}
        missing_anywhere = set()
        visible = set()
        for source, digest in passages:
            if source in local_only_sources:
                continue
            if digest not in cached:
                missing_anywhere.add(digest)
            if source not in hidden_sources:
                visible.add(digest)
                if digest not in cached:
                    missing[digest] = source

        done = self._embed(list(missing.items()), report, most_sentences) if missing else 0
        if done == len(missing_anywhere):
            self._finish(stamp)
        elif done and done == len(missing):
            self._finish(None)
        return Backlog(left=len(missing) - done, total=len(visible))

    def _embed(
        self, missing: Sequence[tuple[str, str]], report: Callable[[int, int], None], most_sentences: float
    ) -> int:
        """Embed passages, given by digest and source, and return how many were stored."""
        if not most_sentences:
            return 0
        report(0, len(missing))
        calibration_of(self._embedder, self._cache)
        done = 0
        sentence_count = 0
        round_size = _PASSAGES_PER_ROUND * (self._pool.width() if self._pool else 1)
        for start in range(0, len(missing), round_size):
            batches = self._read_batches(missing[start : start + round_size])
            for batch, stored_vectors in zip(batches, self._embed_batches(batches), strict=True):
                done += self._store(batch, stored_vectors)
                report(done, len(missing))
                sentence_count += batch.size
                if sentence_count >= most_sentences:
                    return done
        return done

    def _read_batches(self, missing: Sequence[tuple[str, str]]) -> list[_Batch]:
        """Read the texts as the model may see them. A source may have been restricted or removed by now."""
        batches: list[_Batch] = []
        with closing(Index(self._vault)) as index:
            index.begin_reading()
            reader = PassageReader(FullView(index), EVERYTHING)
            index.read_stamp()  # This fixes the snapshot, so the restrictions below are no older than it.
            outbound = Outbound(self._vault)
            local_only_sources = self._embedder.local_only_sources(outbound)
            for digest, source in missing:
                numbers = _passage_numbers(index, source, digest)
                if not numbers or source in local_only_sources:
                    continue
                (passage,) = reader.numbered(numbers[:1])
                texts = self._texts(outbound, reader.sentences(passage), source)
                is_private = bool(self._pool) and outbound.is_private(source)
                has_room = bool(batches) and batches[-1].size + len(texts) <= _SENTENCES_PER_BATCH
                if not has_room or batches[-1].is_private != is_private:
                    batches.append(_Batch(is_private))
                batches[-1].texts[digest] = texts
                batches[-1].sources[digest] = source
        return batches

    def _texts(self, outbound: Outbound, quotes: Sequence[Quote], source: str) -> list[str]:
        """Texts are cut after masking, since half an address would not be recognised."""
        whole_texts = self._embedder.sendable(outbound, [indexed_text(quote) for quote in quotes], source)
        texts = []
        for quote, text in zip(quotes, whole_texts, strict=True):
            longest = _LONGEST_CODE if quote.kind == "code" else _LONGEST_TEXT
            texts.append(text.strip()[:longest] or "-")  # Providers refuse an empty text.
        return texts

    def _embed_batches(self, batches: list[_Batch]) -> Iterator[_StoredVectors]:
        """Yield each batch's vectors. What is private, or fails on the workers, is embedded here."""
        calls = {}
        for position, batch in enumerate(batches):
            if self._pool and not batch.is_private:
                calls[position] = self._pool.submit(partial(embed_texts, self._embedder, batch.texts))
        for position, batch in enumerate(batches):
            call = calls.get(position)
            if call and call.exception() is None:
                yield call.result()
                continue
            if call:
                self._pool = None
            yield embed_texts(self._embedder, batch.texts)

    def _store(self, batch: _Batch, stored_vectors: _StoredVectors) -> int:
        """Store the vectors of the passages that still exist, and return how many those are.

        The index is read under the cache's lock. An erasure therefore either shows there, or comes later and
        deletes these vectors.
        """
        first_vector = next(chain.from_iterable(stored_vectors.values()))
        check_dimensions(self._cache, len(first_vector))
        with self._cache.writing(), closing(Index(self._vault)) as index:
            current = {}
            for digest, source in batch.sources.items():
                if _passage_numbers(index, source, digest):
                    current[digest] = stored_vectors[digest]
            self._cache.add(current)
        return len(current)

    def _finish(self, stamp: str | None) -> None:
        """Drop the vectors of replaced text, and group the new ones. The stamp says that none is missing."""
        with self._cache.writing(), closing(Index(self._vault)) as index:
            index.begin_reading()
            self._cache.keep_only(index.column("SELECT digest FROM passages WHERE source NOT NULL"))
            is_complete = stamp == index.read_stamp()
            index.commit()
            update_cells(self._cache.db)
            if stamp and is_complete:
                self._cache.set_state("stamp", stamp)


def embed_texts(embedder: Embedder, texts_by_digest: dict[str, list[str]]) -> _StoredVectors:
    """Return the vectors of each passage's sentences, as they are stored. This may run on a worker."""
    rows = iter(to_bytes(embedder.embed_sentences(list(chain.from_iterable(texts_by_digest.values())))))
    stored_vectors = {}
    for digest, texts in texts_by_digest.items():
        stored_vectors[digest] = [next(rows) for _ in texts]
    return stored_vectors


def check_dimensions(cache: vectors.VectorCache, dimensions: int) -> None:
    """Empty the cache and raise, if a server has put another model behind the same name."""
    if cache.dimensions() not in (None, dimensions):
        with cache.writing():
            cache.clear()
        raise ModelChangedError


def _passage_numbers(index: Index, source: str, digest: str) -> list[int]:
    return index.column("SELECT number FROM passages WHERE source = ? AND digest = ?", source, digest)
