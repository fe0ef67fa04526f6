"""Search by meaning, with the extra `local`. Passages are embedded by the first search that needs them."""

import sqlite3
from collections.abc import Sequence
from heapq import nlargest
from typing import TYPE_CHECKING

from citewiki.core.records.progress import Progress, Report, unreported
from citewiki.llm import encoders
from citewiki.llm.encoders.embedding import embed
from citewiki.llm.encoders.relevance import relevance
from citewiki.llm.encoders.session import is_turned_off
from citewiki.search import embedding, vectors
from citewiki.search.passage_reader import Passage, PassageReader
from citewiki.store.vault import Vault

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_SENTENCES_PER_SEARCH = 2_500
"""These take about half a minute. After a large ingest, no one search pays for all of it."""
_PREPARING = "Search by meaning is not ready, so only words and links count. Each search prepares more of it"
_LONGEST_QUERY = 400
"""The models see this many characters. Keywords cover the rest."""


class Closeness:
    """How near the passages of one search are to one query."""

    def __init__(self, digests: dict[int, str], cosines: dict[str, "NDArray[numpy.float32]"]) -> None:
        self._digests = digests
        self._cosines = cosines

    def nearest(self, limit: int) -> list[int]:
        """Return the numbers of the passages that have the nearest sentences."""
        best = {number: max(self._cosines[digest].tolist()) for number, digest in self._digests.items()}
        return nlargest(limit, best, key=best.__getitem__)

    def of_sentences(self, passage: Passage) -> list[float]:
        """Return each sentence's cosine. The prose of pages has none, since it is found by its words."""
        return self._cosines[passage.digest].tolist() if passage.source else []


class Meaning:
    """The local models. Where one cannot run, search goes on without it, and `off` says why."""

    def __init__(self, vault: Vault, report: Report = unreported) -> None:
        self._vault = vault
        self.report = report
        self.off: list[str] = []
        self._can_embed = encoders.is_installed()
        self._can_rerank = self._can_embed
        if not self._can_embed and not is_turned_off():
            self.off.append(
                "Search by meaning is off, so only words and links count. "
                'It comes with the extra: pip install ".[local]"'
            )

    def closeness(self, reader: PassageReader, query: str) -> Closeness | None:
        """Compare the query with every passage. Return None if that cannot be done."""
        if not self._can_embed or not query.strip():
            return None
        digests = reader.digests()
        if not digests:
            return None
        try:
            (vector,) = embed([query[:_LONGEST_QUERY]])
            try:
                return self._compare(reader, digests, vector)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                # The cache is damaged, and not just busy or on a full disk.
                vectors.discard(self._vault)
                return self._compare(reader, digests, vector)
        except (encoders.WeightsUnavailableError, sqlite3.OperationalError) as error:
            self._can_embed = False
            self._can_rerank = False
            self.off.append(f"Search by meaning is off, so only words and links count: {error}")
            return None

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        """Score how well each text answers the question. Return None if the model cannot run."""
        try:
            return relevance(question[:_LONGEST_QUERY], texts) if self._can_rerank else None
        except encoders.WeightsUnavailableError as error:
            self._can_rerank = False
            self.off.append(f"The model that picks the best quotes is off. {error}")
            return None

    def _compare(
        self, reader: PassageReader, digests: dict[int, str], vector: "NDArray[numpy.float32]"
    ) -> Closeness | None:
        self.off[:] = [note for note in self.off if not note.startswith(_PREPARING)]
        with vectors.open_cache(self._vault) as cache:
            left = self._fill(cache, reader, digests)
            if left:
                self.off.append(f"{_PREPARING}: {left:,} of {len(digests):,} passages are left.")
                return None
            return Closeness(digests, dict(cache.cosines(vector)))

    def _fill(self, cache: vectors.Vectors, reader: PassageReader, digests: dict[int, str]) -> int:
        """Embed some of the new passages, and return how many are left for later searches."""
        missing = embedding.missing_passages(cache, digests)
        embedded = 0
        left = len(missing)
        for texts in embedding.batches_of_texts(reader, missing):
            if embedded >= _SENTENCES_PER_SEARCH:
                break
            self.report(Progress("Embedding new passages, once", len(missing) - left, len(missing)))
            cache.add(vectors.embed_passages(texts))
            embedded += sum(map(len, texts.values()))
            left -= len(texts)
        return left
