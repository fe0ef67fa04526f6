"""Puts any model's cosines on the scale of the local model, for which ranking has its thresholds.

Unrelated texts have a cosine near 0 in some models, and near 0.7 in others. A few fixed questions and their
answers show where a model puts related and unrelated texts. They hold nothing of the vault.
"""

import json
from dataclasses import astuple, dataclass

from citewiki.llm.embedders import Embedder, LocalEmbedder
from citewiki.search.vectors import VectorCache

_STATE_NAME = "calibration"
_SMALLEST_GAP = 0.02
"""A model that hardly tells the answers apart must not have its noise magnified without limit."""

ANSWERS_BY_QUESTION = {
    "When was the old bridge built?": "Workers finished the stone bridge in 1874, after six years.",
    "How long should the bread stay in the oven?": "Bake the loaf for forty minutes, until it is brown.",
    "Why did the program crash?": "The software failed because it ran out of memory.",
    "Who won the football match?": "The visiting team scored twice and took the cup.",
    "What do owls eat?": "These birds hunt mice and other small animals at night.",
    "How much did the company earn last year?": "Annual profit rose to nine million, the firm reported.",
    "Which medicine helps against a fever?": "The doctor prescribed tablets to lower her temperature.",
    "Where can I learn to play the violin?": "The music school offers lessons for string instruments.",
}


@dataclass(frozen=True)
class Calibration:
    """A model's mean cosines of a question with other answers, and with its own."""

    unrelated: float
    related: float

    def rescale(self, cosine: float) -> float:
        """Return the cosine that the local model would give to texts that are as close."""
        if self == LOCAL_SCALE:
            return cosine
        position = (cosine - self.unrelated) / max(self.related - self.unrelated, _SMALLEST_GAP)
        rescaled = LOCAL_SCALE.unrelated + position * (LOCAL_SCALE.related - LOCAL_SCALE.unrelated)
        return max(-1.0, min(1.0, rescaled))


LOCAL_SCALE = Calibration(unrelated=0.0, related=0.51)
"""This is what `measure` gives for the local model."""


def calibration_of(embedder: Embedder, cache: VectorCache) -> Calibration:
    """Return the model's calibration. It is measured once, and kept with the model's vectors."""
    if isinstance(embedder, LocalEmbedder):
        return LOCAL_SCALE
    stored = cache.state(_STATE_NAME)
    if stored:
        return Calibration(*json.loads(stored))
    calibration = measure(embedder)
    cache.set_state(_STATE_NAME, json.dumps(astuple(calibration)))
    return calibration


def measure(embedder: Embedder) -> Calibration:
    answers = embedder.embed_sentences(list(ANSWERS_BY_QUESTION.values()))
    cosines = embedder.embed_questions(list(ANSWERS_BY_QUESTION)) @ answers.T
    count = len(cosines)
    related_sum = float(cosines.trace())
    unrelated_sum = float(cosines.sum()) - related_sum
    return Calibration(unrelated=unrelated_sum / (count * (count - 1)), related=related_sum / count)
