"""Declaring a step that a model takes.

Each step has a folder with its `prompt.md`, the schema of its reply in `reply.py`, and a `task.py` that
declares a `ModelStep` and builds its input. Backends, the cache and the budget need no list of the steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Generic

from citewiki.core.records.tasks import CitingTask, Json, ReplyType, Task
from citewiki.store.schema import Schema


def _no_wishes(schema: Schema) -> str:
    return ""


@dataclass(frozen=True)
class ModelStep(Generic[ReplyType]):
    """A step's prompt and response schema, from which its tasks are made."""

    kind: str
    """The step's name, which is part of each task's id."""
    prompt: str
    reply: type[ReplyType]
    wishes: Callable[[Schema], str] = _no_wishes
    """Gives what the step must know of `AGENTS.md`. An edit there redoes only the steps that see it."""
    version: str = ""
    """If given, a task's id hashes it in place of the prompt, so rewording the prompt keeps stored replies.

    Change it, as to "version 2", when those replies should be asked for, and paid for, again.
    """
    accepts_objections: bool = False
    """Whether its tasks are told why a reviewer rejected an earlier attempt."""

    def task(self, schema: Schema, task_input: Json, saw: tuple[str, ...]) -> Task[ReplyType]:
        """Return a task of this step. `saw` lists every source whose words are in the input, or shaped it."""
        return Task(input=task_input, saw=saw, **self._task_fields(schema))

    def citing_task(
        self, schema: Schema, task_input: Json, saw: tuple[str, ...], evidence: tuple[str, ...]
    ) -> CitingTask[ReplyType]:
        """Return a task whose input has cited Markdown, which may repeat the words in `evidence`."""
        return CitingTask(input=task_input, saw=saw, evidence=evidence, **self._task_fields(schema))

    def _task_fields(self, schema: Schema) -> dict[str, Any]:
        wishes = self.wishes(schema)
        return {
            "kind": self.kind,
            "instructions": f"{self.prompt}\n{wishes}".strip(),
            "response_schema": self.reply,
            "version": f"{self.version}\n{wishes}".strip() if self.version else "",
            "accepts_objections": self.accepts_objections,
        }


@cache
def load_prompt(package: str, name: str = "prompt.md") -> str:
    """Return the text of a prompt that lies in this package's folder."""
    return (files(package) / name).read_text("utf-8")


def first_version(kind: str) -> str:
    """Return the `version` of a step whose stored replies were given under its first prompt.

    Their ids hash that wording, so the files in `store/schema/prompts/version1/` must never change.
    """
    return load_prompt("citewiki.store.schema", f"prompts/version1/{kind}.md")


def format_wishes(schema: Schema, wishes: dict[str, str]) -> str:
    """Return these parts of the schema as labelled lines, followed by the owner's free wishes."""
    labelled = wishes | {"From the wiki's owner": schema.wishes}
    return "".join(f"{label}: {wish}\n" for label, wish in labelled.items() if wish)
