"""The gate's rules. They refuse what is certainly wrong, doubt what looks wrong, and are otherwise silent.

A rule is a function that takes a `PassageCheck` and returns what is wrong with the passage, or None.
To add one, write it in this folder and list it in `DOUBT_RULES`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from citewiki.core.records.sources import Evidence
from citewiki.grounding.rules import code, negation, numbers
from citewiki.grounding.rules.attribution import missing_attribution
from citewiki.grounding.rules.dates import unfounded_date
from citewiki.grounding.rules.names import unfounded_name
from citewiki.grounding.rules.passage_check import PassageCheck, PassageKind
from citewiki.grounding.rules.quotations import unfounded_quotation
from citewiki.grounding.rules.swaps import swapped_number
from citewiki.grounding.rules.unasserted import repeats_unasserted, uses_unasserted
from citewiki.grounding.rules.units import borrowed_number, changed_unit

Rule = Callable[[PassageCheck], str | None]


@dataclass(frozen=True)
class RuleGroup:
    """Rules that look for related faults. Only the first of them that finds one is reported."""

    rules: tuple[Rule, ...]
    kinds: tuple[PassageKind, ...] = ("fact", "inference", "heading")
    """The kinds of passage to which the rules apply."""


DOUBT_RULES = (
    RuleGroup((unfounded_date, numbers.unfounded_number)),
    RuleGroup(
        (swapped_number, changed_unit, borrowed_number, numbers.unfounded_maths_number), kinds=("fact",)
    ),
    RuleGroup(
        (code.altered_code_number, code.altered_code_comparison, code.unfounded_code),
        kinds=("fact", "heading"),
    ),
    RuleGroup((code.unfounded_code_block,), kinds=("fact",)),
    RuleGroup((uses_unasserted,), kinds=("fact", "inference")),
    RuleGroup((unfounded_quotation,)),
    RuleGroup((unfounded_name,)),
    RuleGroup((negation.added_negation, negation.dropped_negation), kinds=("fact", "inference")),
    RuleGroup((negation.reworded_negation, negation.unfounded_negation), kinds=("fact",)),
)


@dataclass(frozen=True)
class Finding:
    """What the rules found wrong. A refusal is final, while a doubt goes to the judge, who may clear it."""

    outcome: Literal["refuse", "doubt"]
    reason: str


def examine(
    text: str,
    evidence: tuple[Evidence, ...],
    *,
    kind: PassageKind = "fact",
    known: tuple[str, ...] = (),
    is_attributed: bool = False,
) -> Finding | None:
    """Return what the rules find wrong with a passage, or None if they find nothing.

    The names in `known` need no evidence. `is_attributed` says that the text around the passage has
    named its source. Only a fact can be refused.
    """
    check = PassageCheck(text, evidence, kind=kind, known=known)
    if kind == "fact" and (reason := _find_refusal(check)):
        return Finding("refuse", reason)
    doubts = _find_doubts(check)
    if kind == "fact" and not is_attributed and (doubt := missing_attribution(check)):
        doubts.append(doubt)
    return Finding("doubt", "; ".join(doubts)) if doubts else None


def _find_refusal(check: PassageCheck) -> str | None:
    if not any(character.isalnum() for character in check.text):
        return "the statement is empty"
    if not any(cited.quote.text.strip() for cited in check.evidence):
        return "the statement cites no evidence"
    if reason := repeats_unasserted(check):
        return reason
    if check.is_verbatim:
        return None
    if reason := unfounded_date(check):
        return reason
    for mismatch in numbers.find_mismatches(check):
        if mismatch.is_certain:
            return mismatch.reason
    return None


def _find_doubts(check: PassageCheck) -> list[str]:
    if check.is_verbatim and not check.code_blocks:
        return []
    doubts = []
    for group in DOUBT_RULES:
        if check.kind not in group.kinds:
            continue
        for rule in group.rules:
            if doubt := rule(check):
                doubts.append(doubt)
                break
    return doubts
