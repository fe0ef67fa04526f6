"""Estimates whether one English text follows from another."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

from citewiki.llm.encoders.hub import HubModel
from citewiki.llm.encoders.session import Encoder

MODEL = HubModel(
    repository="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    checksums={
        "tokenizer.json": "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
        "model.safetensors": "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    },
    megabytes=378,
    graph="entailment.onnx",
)
LANGUAGE = "en"


@dataclass(frozen=True, slots=True)
class Odds:
    """The probability of each of the model's labels, in the model's order."""

    follows: float
    unrelated: float
    contradicts: float


class Entailment:
    """A natural language inference model."""

    def __init__(self) -> None:
        self._encoder = Encoder(MODEL)

    def odds(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """Return the probabilities for each pair of a premise and a hypothesis."""
        results = []
        for logits in self._encoder.run(pairs):
            weights = [exp(logit) for logit in logits]
            probabilities = [weight / sum(weights) for weight in weights]
            results.append(Odds(*probabilities))
        return results
