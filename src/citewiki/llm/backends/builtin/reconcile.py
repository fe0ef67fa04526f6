"""Answers the `reconcile` task by rules: the same words about the same subject, with one difference."""

from collections.abc import Iterator
from itertools import combinations

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.differences import difference
from citewiki.llm.backends.builtin.sameness import shared_subject
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.text.unasserted import asserted_text


def reconcile(task_input: Json) -> Json:
    """Return a possible conflict for each pair of quotes in a group that seem to disagree."""
    conflicts: list[Json] = []
    for group in task_input["groups"]:
        conflicts += _find_conflicts(group, task_input["sources"])
    return {"conflicts": conflicts}


def _find_conflicts(group: Json, sources: Json) -> Iterator[Json]:
    quotes = []
    for quote in group["quotes"]:
        text = asserted_text(quote["text"]).strip()
        if text and _is_assertion(quote):
            quotes.append(SourcedQuote({**quote, "text": text}, sources[quote["source"]]))

    for one, other in combinations(quotes, 2):
        if one.quote["source"] == other.quote["source"]:
            continue
        subject = shared_subject(one, other)
        if subject is None:
            continue
        if kind := difference(one, other):
            yield {
                "group": group["group"],
                "sides": [one.quote["n"], other.quote["n"]],
                "question": f"{subject}: which {kind} is right?" if subject else f"Which {kind} is right?",
                "state": "possible",
            }


def _is_assertion(quote: Json) -> bool:
    """An example, a rejected idea and an entry in a list of links assert nothing."""
    last_word = quote["text"].rpartition(" ")[2]
    is_link_entry = last_word.startswith(("http://", "https://")) and not last_word.endswith(".")
    return quote.get("mark") not in ("example", "rejected") and not is_link_entry
