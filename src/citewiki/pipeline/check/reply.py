"""The reply to `check`. `prompt.md` explains the fields to the model."""

from pydantic import BaseModel

from citewiki.core.records.tasks import Json, ResponseSchema
from citewiki.grounding.markdown.marks import Reference, read_references
from citewiki.pipeline.shorten_task import sentences_around, with_sentences

SAME_DOUBT = "as for "
"""Followed by an id, it stands for the doubt of that statement."""


class Unsupported(BaseModel):
    id: str
    reason: str = ""


class CheckReply(ResponseSchema):
    """`unsupported` is required, so that an empty object never reads as approval."""

    divisible = "statements"
    unsupported: list[Unsupported]
    cleared: list[str] = []

    @classmethod
    def halves(cls, task_input: Json) -> list[Json]:
        if len(task_input["statements"]) < 2:
            return []
        statements = _self_contained(task_input["statements"])
        middle = len(statements) // 2
        return [_with_only(task_input, half) for half in (statements[:middle], statements[middle:])]

    def validation_errors(self, task_input: Json) -> list[str]:
        known = {statement["id"] for statement in task_input["statements"]}
        return [
            f"unsupported: there is no statement {failure.id}"
            for failure in self.unsupported
            if failure.id not in known
        ]

    def is_usable(self, task_input: Json) -> bool:
        """A failure under a wrong id may be that of any statement."""
        return not self.validation_errors(task_input)


def _self_contained(statements: list[Json]) -> list[Json]:
    """Give each statement the place and the doubt that it shares with an earlier one."""
    completed = []
    place: Json = {}
    doubts_by_reference: dict[str, str] = {}
    for statement in statements:
        if "under" in statement:
            place = {"under": statement["under"]}
        complete = place | statement
        if "doubt" in statement:
            complete["doubt"] = doubts_by_reference.get(statement["doubt"], statement["doubt"])
            doubts_by_reference[SAME_DOUBT + statement["id"]] = statement["doubt"]
        completed.append(complete)
    return completed


def _with_only(task_input: Json, statements: list[Json]) -> Json:
    """Return the input with these statements, and only the sentences around what they cite."""
    references: list[Reference] = []
    for statement in statements:
        references += read_references(statement.get("cites", ""))[0]
    sources = with_sentences(task_input["sources"], sentences_around(references))
    return task_input | {"sources": sources, "statements": statements}
