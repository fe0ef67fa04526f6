"""Turns sentences into vectors that lie close when they mean the same, in any of 50 languages."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from citewiki.llm.encoders.hub import HubModel
from citewiki.llm.encoders.session import Encoder

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

MODEL = HubModel(
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    checksums={
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    megabytes=480,
    graph="embedding.onnx",
)
DIMENSIONS = 384
_MAX_TOKENS = 128
"""The length of the texts that the model was trained on."""


def embed(texts: Sequence[str]) -> "NDArray[numpy.float32]":
    """Return a matrix with one unit vector for each text."""
    import numpy

    outputs = _shared_encoder().run_each(texts, _MAX_TOKENS)
    means = [token_vectors.mean(axis=0) for token_vectors in outputs]
    vectors = numpy.array(means, dtype=numpy.float32).reshape(-1, DIMENSIONS)
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


@cache
def _shared_encoder() -> Encoder:
    return Encoder(MODEL, one_core_per_text=True)
