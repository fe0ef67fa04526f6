"""Search by meaning: how near the sources' sentences are to a query. Ingests store their vectors."""

import sqlite3
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from citewiki.core.errors import CitewikiError
from citewiki.core.records.progress import Progress, Report, unreported
from citewiki.llm import encoders
from citewiki.llm.budget import Budget
from citewiki.llm.embedders import Embedder, LocalEmbedder, Matrix, chosen_embedder, open_embedder
from citewiki.llm.embedders.choice import LOCAL
from citewiki.llm.encoders.relevance import relevance
from citewiki.llm.encoders.session import is_turned_off
from citewiki.llm.outbound import Outbound
from citewiki.search import vectors
from citewiki.search.calibration import Calibration, calibration_of
from citewiki.search.embedding import VectorUpdater, check_dimensions
from citewiki.search.nearest import nearest_passages
from citewiki.search.passage_reader import Passage, PassageReader
from citewiki.search.quantisation import to_matrix
from citewiki.store.vault import Vault
from citewiki.store.view import View

_SENTENCES_PER_SEARCH = 2_500
"""A search embeds this many missing sentences with the local model, which takes about half a minute."""
_LONGEST_QUERY = 400
"""The models see this many characters. Keywords cover the rest."""
_SECONDS_AFTER_FAILURE = 60
"""A model that has failed is left alone for this long, so that one question does not wait for it often."""
_CACHED_QUERIES = 100
_NOTE_START = "Search by meaning"


class Closeness:
    """How near the passages of one search are to one query, on the scale of the local model's cosines."""

    def __init__(
        self,
        cache: vectors.VectorCache,
        reader: PassageReader,
        query: Matrix,
        calibration: Calibration,
        on_error: Callable[[Exception], None],
    ) -> None:
        self._cache = cache
        self._reader = reader
        self._query = query
        self._calibration = calibration
        self._on_error = on_error
        self._cosines: dict[str, list[float]] = {}
        weakref.finalize(self, cache.close)

    def nearest(self, limit: int) -> list[int]:
        """Return the numbers of the passages that have the nearest sentences."""
        try:
            return nearest_passages(self._cache, self._reader, self._query, limit)
        except sqlite3.DatabaseError as error:
            self._on_error(error)
            return []

    def of_sentences(self, passage: Passage) -> list[float]:
        """Return each sentence's cosine. A passage without vectors, such as a page's prose, has none."""
        if not passage.source:
            return []
        if passage.digest not in self._cosines:
            self._cosines[passage.digest] = self._compare(passage.digest)
        return self._cosines[passage.digest]

    def _compare(self, digest: str) -> list[float]:
        try:
            rows = self._cache.of_passages([digest])
        except sqlite3.DatabaseError as error:
            self._on_error(error)
            return []
        if not rows:
            return []
        cosines = to_matrix([vector for _, vector in rows]) @ self._query
        return [self._calibration.rescale(cosine) for cosine in cosines.tolist()]


class Meaning:
    """The models of search. Where one cannot run, search goes on without it, and `off` says why."""

    def __init__(self, vault: Vault, report: Report = unreported) -> None:
        self._vault = vault
        self.report = report
        self.off: list[str] = []
        self._budget = Budget()
        self._retry_at = 0.0
        self._query_vectors: dict[tuple[str, str], Matrix] = {}
        self._can_rerank = encoders.is_installed()
        if not self._can_rerank and not is_turned_off() and chosen_embedder(vault)[0] == LOCAL:
            self.off.append(
                "Search by meaning is off, so only words and links count. "
                'It comes with the extra: pip install ".[local]"'
            )

    @contextmanager
    def charging(self, budget: Budget) -> Iterator[None]:
        """Keep the calls for queries under the cost cap of a run."""
        earlier_budget = self._budget
        self._budget = budget
        try:
            yield
        finally:
            self._budget = earlier_budget

    def for_model_queries(self, view: View) -> "Meaning | None":
        """Return None if a model's queries could carry the words of a local-only source to a provider."""
        try:
            embedder = open_embedder(self._vault, self._budget, work="search")
        except CitewikiError:
            return self  # Nothing is sent, and the search will say why.
        local_only_sources = embedder.local_only_sources(Outbound(self._vault)) if embedder else set()
        if local_only_sources.issubset(view.hidden_sources):
            return self
        self._set_note(
            "is off for this answer, since the model reads sources that are for local models only."
        )
        return None

    def closeness(self, reader: PassageReader, query: str) -> Closeness | None:
        """Prepare to compare the query with the passages. Return None if that cannot be done."""
        if not query.strip() or time.monotonic() < self._retry_at:
            return None
        embedder = None
        try:
            embedder = open_embedder(self._vault, self._budget, work="search")
            return self._prepare(embedder, reader, query) if embedder else None
        except (CitewikiError, sqlite3.DatabaseError, OSError) as error:
            self._give_up(embedder, error)
            return None

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        """Score how well each text answers the question. Return None if the model cannot run."""
        try:
            return relevance(question[:_LONGEST_QUERY], texts) if self._can_rerank else None
        except encoders.WeightsUnavailableError as error:
            self._can_rerank = False
            self.off.append(f"The model that picks the best quotes is off. {error}")
            return None

    def _prepare(self, embedder: Embedder, reader: PassageReader, query: str) -> Closeness | None:
        self._set_note(None)
        cache = vectors.open_cache(self._vault, embedder.key)
        closeness = None
        try:
            if self._has_enough_vectors(embedder, cache, reader):
                vector = self._query_vector(embedder, query)
                check_dimensions(cache, len(vector))
                calibration = calibration_of(embedder, cache)
                closeness = Closeness(cache, reader, vector, calibration, partial(self._give_up, embedder))
        finally:
            if closeness is None:
                cache.close()
        return closeness

    def _has_enough_vectors(
        self, embedder: Embedder, cache: vectors.VectorCache, reader: PassageReader
    ) -> bool:
        """Catch up on what no ingest has embedded, as in a clone. A search sends no source to a provider."""
        most_sentences = _SENTENCES_PER_SEARCH if isinstance(embedder, LocalEmbedder) else 0
        updater = VectorUpdater(self._vault, embedder, cache)
        backlog = updater.update(reader.view.hidden_sources, self._report_progress, most_sentences)
        # While most passages have no vectors, the few that do would crowd out better ones.
        is_ready = backlog.left * 2 <= backlog.total
        if backlog.left:
            state = "is incomplete" if is_ready else "is not ready, so only words and links count"
            self._set_note(
                f"{state}: {backlog.left:,} of {backlog.total:,} passages have no vectors. "
                "`citewiki ingest` embeds them."
            )
        return is_ready and cache.dimensions() is not None

    def _query_vector(self, embedder: Embedder, query: str) -> Matrix:
        """A question is planned again for each reply that it lacks, so its vector is kept."""
        key = (embedder.key, query)
        vector = self._query_vectors.get(key)
        if vector is None:
            (text,) = embedder.sendable(Outbound(self._vault), [query.strip()], None)
            vector = embedder.embed_questions([text[:_LONGEST_QUERY]])[0]
            if len(self._query_vectors) >= _CACHED_QUERIES:
                self._query_vectors.clear()
            self._query_vectors[key] = vector
        return vector

    def _report_progress(self, done: int, total: int) -> None:
        self.report(Progress("Embedding new passages, once", done, total))

    def _give_up(self, embedder: Embedder | None, error: Exception) -> None:
        if embedder:
            vectors.discard_if_damaged(self._vault, embedder.key, error)
        if isinstance(error, encoders.WeightsUnavailableError):
            self._can_rerank = False
        self._query_vectors.clear()
        self._retry_at = time.monotonic() + _SECONDS_AFTER_FAILURE
        self._set_note(f"is off, so only words and links count: {error}")

    def _set_note(self, text: str | None) -> None:
        """Replace the warning about search by meaning, or only remove it."""
        self.off[:] = [note for note in self.off if not note.startswith(_NOTE_START)]
        if text:
            self.off.append(f"{_NOTE_START} {text}")
