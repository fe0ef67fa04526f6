"""The gate's rules. They refuse what is certainly wrong, doubt what looks wrong, and are otherwise silent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from citewiki.core.records.sources import Evidence
from citewiki.grounding.rules import code, negation, numbers
from citewiki.grounding.rules.attribution import missing_attribution
from citewiki.grounding.rules.dates import unfounded_date
from citewiki.grounding.rules.names import unfounded_name
from citewiki.grounding.rules.quotations import unfounded_quotation
from citewiki.grounding.rules.swaps import swapped_number
from citewiki.grounding.rules.trial import Kind, Trial
from citewiki.grounding.rules.unasserted import repeats_unasserted, uses_unasserted
from citewiki.grounding.rules.units import borrowed_number, changed_unit

Rule = Callable[[Trial], str | None]

_FACTS: tuple[Kind, ...] = ("fact",)
_ASSERTIONS: tuple[Kind, ...] = ("fact", "inference")
_ALL: tuple[Kind, ...] = ("fact", "inference", "heading")

DOUBTS: tuple[tuple[tuple[Rule, ...], tuple[Kind, ...]], ...] = (
    ((unfounded_date, numbers.unfounded_number), _ALL),
    ((swapped_number, changed_unit, borrowed_number, numbers.unfounded_maths_number), _FACTS),
    ((code.altered_code_number, code.altered_code_comparison, code.unfounded_code), ("fact", "heading")),
    ((code.unfounded_code_block,), _FACTS),
    ((uses_unasserted,), _ASSERTIONS),
    ((unfounded_quotation,), _ALL),
    ((unfounded_name,), _ALL),
    ((negation.added_negation, negation.dropped_negation), _ASSERTIONS),
    ((negation.reworded_negation, negation.unfounded_negation), _FACTS),
)
"""Groups of rules, with the kinds of passage that they read. Each group raises its first doubt alone."""


@dataclass(frozen=True)
class Finding:
    """A refusal is final. A doubt goes to the judge, who must clear it."""

    outcome: Literal["refuse", "doubt"]
    reason: str


def examine(
    text: str,
    evidence: tuple[Evidence, ...],
    *,
    kind: Kind = "fact",
    known: tuple[str, ...] = (),
    is_attributed: bool = False,
) -> Finding | None:
    """Return what the rules find wrong with a passage, or None if they find nothing.

    The names in `known` need no evidence. `is_attributed` says that the text around the passage has
    named its source. Only a fact can be refused.
    """
    trial = Trial(text, evidence, kind, known)
    if kind == "fact" and (refusal := _refusal(trial)):
        return Finding("refuse", refusal)
    doubts = _doubts(trial)
    if kind == "fact" and not is_attributed and (doubt := missing_attribution(trial)):
        doubts.append(doubt)
    return Finding("doubt", "; ".join(doubts)) if doubts else None


def _refusal(trial: Trial) -> str | None:
    if not any(character.isalnum() for character in trial.text):
        return "the statement is empty"
    if not any(cited.quote.text.strip() for cited in trial.evidence):
        return "the statement cites no evidence"
    if reason := repeats_unasserted(trial):
        return reason
    if trial.is_verbatim:
        return None
    if reason := unfounded_date(trial):
        return reason
    for mismatch in numbers.mismatches(trial):
        if mismatch.is_certain:
            return mismatch.reason
    return None


def _doubts(trial: Trial) -> list[str]:
    doubts: list[str] = []
    if trial.is_verbatim and not trial.code_blocks:
        return doubts
    for rules, kinds in DOUBTS:
        if trial.kind not in kinds:
            continue
        for rule in rules:
            if doubt := rule(trial):
                doubts.append(doubt)
                break
    return doubts
