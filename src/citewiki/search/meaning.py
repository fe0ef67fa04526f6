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
"""About half a minute. After a large ingest, no one search pays for all of it."""
_PREPARING = "Search by meaning is not ready, so only words and links count. Each search prepares more of it"
_LONGEST_QUERY = 400
"""Characters that the models see. Keywords cover the rest."""


class Closeness:
    """How near the passages of one shelf are to one query."""

    def __init__(self, digests: dict[int, str], cosines: dict[str, "NDArray[numpy.float32]"]) -> None:
        self._digests, self._cosines = digests, cosines

    def nearest(self, limit: int) -> list[int]:
        best = {number: max(self._cosines[digest].tolist()) for number, digest in self._digests.items()}
        return nlargest(limit, best, key=best.__getitem__)

    def of_sentences(self, passage: Passage) -> list[float]:
        """Empty for the prose of pages, which is found by its words."""
        return self._cosines[passage.digest].tolist() if passage.source else []


class Meaning:
    """The local models. Where one cannot run, search goes on without it, and `off` says why."""

    def __init__(self, vault: Vault, report: Report = unreported) -> None:
        self._vault, self.report = vault, report
        self.off: list[str] = []
        self._embeds = self._reranks = encoders.is_installed()
        if not self._embeds and not is_turned_off():
            self.off.append(
                "Search by meaning is off, so only words and links count. "
                'It comes with the extra: pip install ".[local]"'
            )

    def closeness(self, shelf: PassageReader, query: str) -> Closeness | None:
        if not (self._embeds and query.strip() and (digests := shelf.digests())):
            return None
        try:
            (vector,) = embed([query[:_LONGEST_QUERY]])
            try:
                return self._compare(shelf, digests, vector)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                vectors.discard(self._vault)
                return self._compare(shelf, digests, vector)
        except (encoders.WeightsUnavailableError, sqlite3.OperationalError) as error:
            self._embeds = self._reranks = False
            self.off.append(f"Search by meaning is off, so only words and links count: {error}")
            return None

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        try:
            return relevance(question[:_LONGEST_QUERY], texts) if self._reranks else None
        except encoders.WeightsUnavailableError as error:
            self._reranks = False
            self.off.append(f"The model that picks the best quotes is off. {error}")
            return None

    def _compare(
        self, shelf: PassageReader, digests: dict[int, str], vector: "NDArray[numpy.float32]"
    ) -> Closeness | None:
        self.off[:] = [note for note in self.off if not note.startswith(_PREPARING)]
        with vectors.opened(self._vault) as cache:
            if left := self._fill(cache, shelf, digests):
                self.off.append(f"{_PREPARING}: {left:,} of {len(digests):,} passages are left.")
                return None
            return Closeness(digests, dict(cache.cosines(vector)))

    def _fill(self, cache: vectors.Vectors, shelf: PassageReader, digests: dict[int, str]) -> int:
        """Returns how many passages are left for later searches."""
        embedded, missing = 0, embedding.missing(cache, digests)
        left = len(missing)
        for texts in embedding.texts(shelf, missing):
            if embedded >= _SENTENCES_PER_SEARCH:
                break
            self.report(Progress("Embedding new passages, once", len(missing) - left, len(missing)))
            cache.add(vectors.of_passages(texts))
            embedded += sum(map(len, texts.values()))
            left -= len(texts)
        return left
