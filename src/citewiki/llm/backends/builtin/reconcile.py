"""Answers the `reconcile` task by rules: two statements that match but for a figure, a date or a negation."""

from collections.abc import Iterator
from itertools import combinations

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.sole_difference import sole_difference
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.llm.backends.builtin.statements import are_about_same_thing, statements_in, subject_name
from citewiki.text.unasserted import asserted_text


def reconcile(task_input: Json) -> Json:
    """Return a possible conflict for each pair of quotes in a group that seem to disagree."""
    conflicts: list[Json] = []
    for group in task_input["groups"]:
        conflicts += _find_conflicts(group, task_input["sources"])
    return {"conflicts": conflicts}


def _find_conflicts(group: Json, sources: Json) -> Iterator[Json]:
    statements: list[SourcedQuote] = []
    for quote in group["quotes"]:
        if quote.get("mark") not in ("example", "rejected"):
            text = asserted_text(quote["text"]).strip()
            statements += statements_in(SourcedQuote({**quote, "text": text}, sources[quote["source"]]))

    reported = []
    for one, other in combinations(statements, 2):
        sides = [one.quote["n"], other.quote["n"]]
        if one.quote["source"] == other.quote["source"] or sides in reported:
            continue
        kind = sole_difference(one.passage, other.passage)
        if kind and are_about_same_thing(one, other):
            subject = subject_name(one, other)
            reported.append(sides)
            yield {
                "group": group["group"],
                "sides": sides,
                "question": f"{subject}: which {kind} is right?" if subject else f"Which {kind} is right?",
                "state": "possible",
            }
