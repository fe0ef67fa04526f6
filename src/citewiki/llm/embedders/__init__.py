"""The models that turn text into vectors for search. Importing this package loads none of them."""

from citewiki.llm.embedders.base import Embedder, Matrix
from citewiki.llm.embedders.choice import chosen_embedder, has_embedder, open_embedder
from citewiki.llm.embedders.local import LocalEmbedder

__all__ = ["Embedder", "LocalEmbedder", "Matrix", "chosen_embedder", "has_embedder", "open_embedder"]
