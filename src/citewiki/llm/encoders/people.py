"""Recognises people's names in a text. The model was trained on English news."""

from collections.abc import Sequence
from itertools import accumulate

from citewiki.llm.encoders.hub import HubModel
from citewiki.llm.encoders.session import Encoder

MODEL = HubModel(
    repository="dslim/distilbert-NER",
    revision="dfa2838a127384aabb82ed7719e16dab84c42a2a",
    checksums={
        "tokenizer.json": "cb26b43c98e8266ae3e99c2a583cf8315d73b33a17e6b20b4df7ff1f22392d34",
        "model.safetensors": "235ecd699f650ca36513b122d11ce5a80339be1388f06c33c2278368b99914e1",
    },
    megabytes=261,
    graph="people.onnx",
)
_PERSON_LABELS = (1, 2)
"""The labels for the first word of a name, and for a later one."""
_MAX_TOKENS = 500


class People:
    """A named entity recogniser, of which only the labels for people are used."""

    def __init__(self) -> None:
        self._encoder = Encoder(MODEL)

    def are_names(self, words: Sequence[str]) -> list[bool]:
        """Return for each word whether it is part of a person's name. Its first token decides."""
        # Token 0 marks the start of the text.
        *first_tokens, token_count = accumulate(self._encoder.token_counts(words), initial=1)
        if token_count > _MAX_TOKENS:
            if len(words) == 1:
                return [False]
            middle = len(words) // 2
            return self.are_names(words[:middle]) + self.are_names(words[middle:])
        (scores,) = self._encoder.run([" ".join(words)])
        return [int(scores[token].argmax()) in _PERSON_LABELS for token in first_tokens]
