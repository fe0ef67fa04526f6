"""Sentences as vectors that lie close when they mean the same, in any of 50 languages."""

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
_TRAINED_TOKENS = 128


def embed(texts: Sequence[str]) -> "NDArray[numpy.float32]":
    """A row of length 1 for each text."""
    import numpy

    means = [tokens.mean(axis=0) for tokens in _encoder().run_each(texts, _TRAINED_TOKENS)]
    rows = numpy.array(means, dtype=numpy.float32).reshape(-1, DIMENSIONS)
    rows /= numpy.linalg.norm(rows, axis=1, keepdims=True)
    return rows


@cache
def _encoder() -> Encoder:
    return Encoder(MODEL, side_by_side=True)
