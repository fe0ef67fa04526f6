"""Scores how well a text answers a question, with a cross-encoder that reads the two together."""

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
_MAX_TOKENS = 256


def relevance(question: str, texts: Sequence[str]) -> list[float]:
    """Return for each text the log odds that it answers the question. Most are between -10 and 10."""
    pairs = [(question, text) for text in texts]
    return [float(logits[0]) for logits in _shared_encoder().run_each(pairs, _MAX_TOKENS)]


@cache
def _shared_encoder() -> Encoder:
    return Encoder(MODEL, one_core_per_text=True)
