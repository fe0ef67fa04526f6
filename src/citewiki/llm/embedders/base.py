"""What search needs from an embedding model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from citewiki.llm.outbound import Outbound

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[numpy.float32]"


class Embedder(Protocol):
    """A model that gives one unit vector for each text."""

    key: str
    """It names the cache of this model's vectors."""

    def local_only_sources(self, outbound: Outbound) -> set[str]:
        """Return the sources that are for local models only, or none if this model is local."""

    def sendable(self, outbound: Outbound, texts: Sequence[str], source: str | None) -> list[str]:
        """Return a source's sentences, or questions if `source` is None, as this model may see them."""

    def embed_sentences(self, texts: Sequence[str]) -> Matrix: ...

    def embed_questions(self, texts: Sequence[str]) -> Matrix: ...
