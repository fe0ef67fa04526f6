"""The embedding model of the extra `local`."""

from collections.abc import Sequence

from citewiki.llm.embedders.base import Matrix
from citewiki.llm.encoders.embedding import MODEL, embed
from citewiki.llm.outbound import Outbound


class LocalEmbedder:
    """It runs in citewiki's own process, so it may see every source as it is."""

    key = MODEL.revision[:8]

    def local_only_sources(self, outbound: Outbound) -> set[str]:
        return set()

    def sendable(self, outbound: Outbound, texts: Sequence[str], source: str | None) -> list[str]:
        return list(texts)

    def embed_sentences(self, texts: Sequence[str]) -> Matrix:
        return embed(texts)

    def embed_questions(self, texts: Sequence[str]) -> Matrix:
        return embed(texts)
