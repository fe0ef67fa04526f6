"""An operation as a value, which can be stored and run again."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from citewiki.core.roles import Actor
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.request import Request


@dataclass(frozen=True)
class StoredRequest:
    """The files that hold a `Request`'s payload and, for a document, its original."""

    payload: Path
    original: Path | None = None

    def arguments(self) -> list[Any]:
        """Return what was given to `command_request`."""
        arguments: list[Any] = json.loads(self.payload.read_bytes())
        return arguments


class Operation(ABC):
    """It passes `Request`s to its commit, and can be made again from them. A subclass is listed nowhere."""

    stored_as: ClassVar[str]
    """Its name in stored requests, which must never change."""
    can_wait_for_agent: ClassVar[bool] = True
    """Whether running it again can leave tasks for an agent."""

    @classmethod
    @abstractmethod
    def from_stored(cls, requests: Sequence[StoredRequest]) -> Self: ...

    @abstractmethod
    def run_again(self, context: RunContext, runner: TaskRunner) -> Outcome:
        """Run against the wiki as it is by now. The context is that of the operation's author."""

    def command_request(
        self, actor: Actor | None, arguments: Sequence[object], *, title: str, saw: Sequence[str]
    ) -> Request:
        """Return the request of an operation whose arguments are plain JSON values."""
        text = json.dumps(arguments)
        return Request(self.stored_as, (text,), actor, title, text.encode, tuple(saw))


def find_operation(stored_as: str) -> type[Operation]:
    operations = {operation.stored_as: operation for operation in Operation.__subclasses__()}
    return operations[stored_as]
