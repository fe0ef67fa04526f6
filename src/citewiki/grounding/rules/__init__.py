"""The rules that a statement must pass before it reaches a page. They know no files and no models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from citewiki.grounding.rules.attribution import missing_attribution
from citewiki.grounding.rules.dates import unfounded_date
from citewiki.grounding.rules.names import unfounded_name
from citewiki.grounding.rules.negation import added_negation, dropped_negation, reworded_negation
from citewiki.grounding.rules.numbers import unfounded_number
from citewiki.grounding.rules.quotations import unfounded_code, unfounded_quotation
from citewiki.grounding.rules.swaps import swapped_number
from citewiki.grounding.rules.trial import Trial
from citewiki.records.pages import StatementKind
from citewiki.records.sources import Evidence

Rule = Callable[[Trial], str | None]
Kinds = tuple[StatementKind, ...]

_FACTS: Kinds = ("fact",)
_ASSERTIONS: Kinds = ("fact", "inference")
_NOT_MADE_UP: Kinds = ("fact", "inference", "question", "gap")

RULES: tuple[tuple[Rule, Kinds], ...] = (
    (unfounded_date, _NOT_MADE_UP),
    (unfounded_number, _NOT_MADE_UP),
    (swapped_number, _FACTS),
    (unfounded_code, _NOT_MADE_UP),
    (unfounded_quotation, _NOT_MADE_UP),
    (unfounded_name, _NOT_MADE_UP),
    (added_negation, _ASSERTIONS),
    (dropped_negation, _ASSERTIONS),
    (reworded_negation, _FACTS),
)
"""Each rule, in order, with the kinds of statement that are held to it. Attribution comes last."""


@dataclass(frozen=True)
class Finding:
    """A refusal is final. A doubt goes to the judge, who must clear it."""

    outcome: Literal["refuse", "doubt"]
    reason: str


def examine(
    text: str,
    evidence: tuple[Evidence, ...],
    *,
    kind: Literal["fact", "inference", "heading"] = "fact",
    known: tuple[str, ...] = (),
    is_attributed: bool = False,
) -> Finding | None:
    """Return what the rules find wrong with a passage, or None if they find nothing."""
    old_kind: StatementKind = "question" if kind == "heading" else kind
    trial = Trial(text, evidence, old_kind, known)
    if kind == "fact" and not trial.is_verbatim:
        refusal = unfounded_date(trial) or unfounded_number(trial)
        if refusal:
            return Finding("refuse", refusal)
    doubt = objection(text, evidence, kind=old_kind, known=known, is_attributed=is_attributed)
    return Finding("doubt", doubt) if doubt else None


def objection(
    text: str,
    evidence: Sequence[Evidence],
    *,
    kind: StatementKind = "fact",
    known: Sequence[str] = (),
    is_attributed: bool = False,
) -> str | None:
    """What must be mended before the statement may stand, or None.

    `known` names need no evidence. `is_attributed` says that its surroundings have named the source.
    """
    if not any(character.isalnum() for character in text):
        return "the statement is empty"
    if not any(cited.quote.text.strip() for cited in evidence):
        return "the statement cites no evidence"
    trial = Trial(text, evidence, kind, known)
    reasons = (rule(trial) for rule, kinds in RULES if kind in kinds and not trial.is_verbatim)
    reason = next(filter(None, reasons), None)
    return reason or (missing_attribution(trial) if kind == "fact" and not is_attributed else None)
