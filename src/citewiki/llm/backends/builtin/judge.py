"""A judge that uses the local entailment model. It can confirm a paraphrase, but refutes nothing."""

from functools import cache

from citewiki.core.records.sources import Evidence
from citewiki.grounding.qualifiers import is_undercut
from citewiki.grounding.reading.passage import read
from citewiki.grounding.rules import examine
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.llm.backends.builtin.hypotheses import build_hypotheses
from citewiki.llm.backends.builtin.premises import build_premises
from citewiki.llm.encoders import is_installed
from citewiki.llm.encoders.entailment import LANGUAGE, MODEL, Entailment

_MIN_PROBABILITY = 0.98
"""Below this, the model also confirms statements that overstate their evidence by a word."""


class LocalJudge:
    """Confirms the English facts that pass the rules, and that the model is sure of."""

    name = MODEL.name

    def __init__(self) -> None:
        self._model = Entailment()

    def confirms(self, text: str, evidence: tuple[Evidence, ...], *, is_attributed: bool = False) -> bool:
        """Return whether each sentence of a fact surely follows from the evidence.

        This raises `WeightsUnavailableError` if the model cannot be loaded.
        """
        check = PassageCheck(text, evidence)
        if check.statement.language != LANGUAGE or check.is_translated or check.code_blocks:
            return False
        if examine(text, evidence, is_attributed=is_attributed):
            return False
        hypotheses = build_hypotheses(check)
        for hypothesis in hypotheses:
            # The model overlooks words such as "allegedly" when all the other words match.
            if any(is_undercut(read(hypothesis, LANGUAGE), cited.quote) for cited in evidence):
                return False
        return bool(hypotheses) and all(self._follows(hypothesis, check) for hypothesis in hypotheses)

    def _follows(self, hypothesis: str, check: PassageCheck) -> bool:
        for premise in build_premises(hypothesis, check):
            (odds,) = self._model.odds([(premise, hypothesis)])
            if odds.follows >= _MIN_PROBABILITY:
                return True
        return False


_shared_judge = cache(LocalJudge)


def local_judge() -> LocalJudge | None:
    """Return the judge, or None without the extra `local`. Its model is loaded when it is first needed."""
    return _shared_judge() if is_installed() else None
