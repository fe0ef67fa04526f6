"""`reconcile` by rules: the same words about the same subject, with one thing that differs."""

from collections.abc import Iterator
from itertools import combinations

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.differences import difference
from citewiki.llm.backends.builtin.sameness import Said, shared_subject
from citewiki.text.unasserted import asserted_text


def reconcile(task_input: Json) -> Json:
    conflicts: list[Json] = []
    for group in task_input["groups"]:
        conflicts += _in_group(group, task_input["sources"])
    return {"conflicts": conflicts}


def _in_group(group: Json, sources: Json) -> Iterator[Json]:
    said = {}
    for quote in filter(_asserts, group["quotes"]):
        if text := asserted_text(quote["text"]).strip():
            said[quote["n"]] = Said({**quote, "text": text}, sources[quote["source"]])
    for (first, one), (second, other) in combinations(said.items(), 2):
        if one.quote["source"] == other.quote["source"]:
            continue
        subject = shared_subject(one, other)
        if subject is not None and (kind := difference(one, other)):
            question = f"{subject}: which {kind} is right?" if subject else f"Which {kind} is right?"
            yield {
                "group": group["group"],
                "sides": [first, second],
                "question": question,
                "state": "possible",
            }


def _asserts(quote: Json) -> bool:
    """An example, a rejected idea and an entry in a list of links assert nothing."""
    is_link = (
        quote["text"].rpartition(" ")[2].startswith(("http://", "https://")) and quote["text"][-1] != "."
    )
    return quote.get("mark") not in ("example", "rejected") and not is_link
