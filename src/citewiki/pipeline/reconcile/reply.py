"""The reply to `reconcile`. `prompt.md` explains the fields to the model."""

from itertools import chain
from typing import Literal

from pydantic import BaseModel

from citewiki.core.records.tasks import Json, ResponseSchema


class FoundConflict(BaseModel):
    group: int
    answers: list[list[int]] = []
    sides: list[int] = []
    question: str = ""
    state: Literal["open", "replaced", "qualified", "source-error", "possible"] = "open"
    holds: int | None = None
    grounds: str = ""
    note: str = ""

    def validation_error(self, groups: dict[int, Json]) -> str | None:
        """Return what is wrong with this finding, given the task's groups by number."""
        if self.group not in groups:
            return f"group: there is no group {self.group}"
        sources = {quote["n"]: quote["source"] for quote in groups[self.group]["quotes"]}
        sides = list(chain.from_iterable(self.answers)) or self.sides or list(sources)
        key = "answers" if self.answers else "sides"
        if not sources.keys() >= set(sides):
            return f"{key}: group {self.group} has quotes 1 to {len(sources)}"
        if len({sources[side] for side in sides}) < 2:
            return f"{key}: name quotes from at least two sources"
        if self.answers and (len(self.answers) < 2 or not all(self.answers) or len(set(sides)) < len(sides)):
            return "answers: give two or more lists of quotes, with each quote in one list only"
        if self.holds is not None and self.holds not in sides:
            return "holds: name one of the sides, or leave it out"
        return None


class MoreWanted(BaseModel):
    group: int
    around: list[int] = []
    search: list[str] = []


class ReconcileReply(ResponseSchema):
    """Input: {"sources": {key: {…}}, "groups": [{"group", "quotes": [{"n", "source", "text", …}]}]}."""

    divisible = "groups"

    conflicts: list[FoundConflict] = []
    more: list[MoreWanted] = []

    def validation_errors(self, task_input: Json) -> list[str]:
        groups = _groups_by_number(task_input)
        errors = []
        for index, conflict in enumerate(self.conflicts):
            if error := conflict.validation_error(groups):
                errors.append(f"conflicts[{index}].{error}")
        return errors

    def valid_conflicts(self, task_input: Json) -> list[FoundConflict]:
        groups = _groups_by_number(task_input)
        return [conflict for conflict in self.conflicts if not conflict.validation_error(groups)]


def _groups_by_number(task_input: Json) -> dict[int, Json]:
    return {group["group"]: group for group in task_input["groups"]}
