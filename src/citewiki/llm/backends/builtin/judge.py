"""The local entailment model. It can confirm a paraphrase that the rules cannot, and refutes nothing."""

from functools import cache

from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.passage import read
from citewiki.grounding.restatement import is_undercut
from citewiki.grounding.rules import examine
from citewiki.grounding.rules.trial import Trial
from citewiki.llm.backends.builtin.premises import hypotheses, premises
from citewiki.llm.encoders import is_installed
from citewiki.llm.encoders.entailment import LANGUAGE, MODEL, Entailment

_LEAST_SUPPORT = 0.98
"""Below this, the model also confirms statements that overstate their evidence by a word."""


class LocalJudge:
    name = MODEL.name

    def __init__(self) -> None:
        self._model = Entailment()

    def confirms(self, text: str, evidence: tuple[Evidence, ...], *, is_attributed: bool = False) -> bool:
        """Whether each sentence of an English fact surely follows. Raises WeightsUnavailableError."""
        trial = Trial(text, evidence)
        if trial.statement.language != LANGUAGE or trial.is_translated or trial.code_blocks:
            return False
        if examine(text, evidence, is_attributed=is_attributed):
            return False
        sentences = hypotheses(trial)
        for sentence in sentences:
            # The model overlooks words such as "allegedly" when all the other words match.
            if any(is_undercut(read(sentence, LANGUAGE), cited.quote) for cited in evidence):
                return False
        return bool(sentences) and all(self._follows(sentence, trial) for sentence in sentences)

    def _follows(self, sentence: str, trial: Trial) -> bool:
        for premise in premises(sentence, trial):
            (odds,) = self._model.odds([(premise, sentence)])
            if odds.follows >= _LEAST_SUPPORT:
                return True
        return False


_the_judge = cache(LocalJudge)


def local_judge() -> LocalJudge | None:
    """None without the extra `local`. The model is fetched and loaded for the first case that needs it."""
    return _the_judge() if is_installed() else None
