"""The local judge: an entailment model reads what the gate's rules cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from citewiki.builtin.premises import hypotheses, premises
from citewiki.encoders import is_installed
from citewiki.encoders.entailment import LANGUAGE, MODEL, Entailment, Odds
from citewiki.grounding.rules.trial import Trial
from citewiki.records.pages import StatementKind
from citewiki.records.sources import Evidence
from citewiki.text.sentences import shorten

_LEAST_SUPPORT = 0.02
"""Low, since the model is nearly sure of most falsehoods, and unsure of many good paraphrases."""
_CONTRADICTION = 0.5


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    evidence: Sequence[Evidence]
    kind: StatementKind = "fact"


class Judge:
    """Judges facts in English. It has no objection to anything else."""

    name = MODEL.name

    def __init__(self) -> None:
        self._model = Entailment()

    def objections(self, cases: Sequence[Case]) -> list[str | None]:
        """For each case, why it may not stand, or None. Raises WeightsUnavailableError."""
        return [self._objection(Trial(case.text, case.evidence, case.kind)) for case in cases]

    def _objection(self, trial: Trial) -> str | None:
        if not _can_judge(trial):
            return None
        sentences = hypotheses(trial)
        for sentence in sentences:
            doubts = []
            for premise in premises(sentence, trial):
                (odds,) = self._model.odds([(premise, sentence)])
                if _stands(odds):
                    break
                doubts.append(odds)
            else:
                return _reason(doubts[0], "this" if len(sentences) == 1 else f"“{shorten(sentence, 80)}”")
        return None


_the_judge = cache(Judge)


def local_judge() -> Judge | None:
    """None without the extra `local`. The model is fetched and loaded for the first case that needs it."""
    return _the_judge() if is_installed() else None


def _can_judge(trial: Trial) -> bool:
    is_readable = trial.statement.language == LANGUAGE and not trial.is_translated
    return trial.kind == "fact" and bool(trial.evidence) and is_readable and not trial.is_verbatim


def _stands(odds: Odds) -> bool:
    return odds.follows >= _LEAST_SUPPORT


def _reason(odds: Odds, what: str) -> str:
    if odds.contradicts >= _CONTRADICTION:
        return f"the evidence contradicts {what}"
    return (
        f"the evidence does not say {what}: keep closer to the quotes, cite more, or mark it as an inference"
    )
