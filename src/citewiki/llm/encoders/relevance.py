"""How well a text answers a question, by a model that reads the two together."""

from collections.abc import Sequence
from functools import cache

from citewiki.llm.encoders.hub import HubModel
from citewiki.llm.encoders.session import Encoder

MODEL = HubModel(
    repository="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision="1427fd652930e4ba29e8149678df786c240d8825",
    checksums={
        "tokenizer.json": "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        "model.safetensors": "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
    megabytes=488,
    graph="relevance.onnx",
)
_MOST_TOKENS = 256


def relevance(question: str, texts: Sequence[str]) -> list[float]:
    """Log odds, mostly between -10 and 10."""
    return [float(row[0]) for row in _encoder().run_each([(question, text) for text in texts], _MOST_TOKENS)]


@cache
def _encoder() -> Encoder:
    return Encoder(MODEL, side_by_side=True)
