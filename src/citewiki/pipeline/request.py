"""What a commit is made for, in a form that can be stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citewiki.core.records.ids import derive_id
from citewiki.core.roles import Actor


@dataclass(frozen=True)
class Request:
    """One thing that a user asked for: a document to add, or a command with its arguments.

    An `Operation` describes itself in requests, and can be made again from their payloads.
    """

    operation: str
    """The `stored_as` of that operation."""
    about: tuple[str, ...]
    """Another attempt by the same author with the same values takes its place."""
    actor: Actor | None
    title: str
    """It is in words that its author gave or may see."""
    payload: Callable[[], bytes]
    """It is called only if the request has to be stored."""
    saw: tuple[str, ...] = ()
    group: str = ""
    source: str = ""
    original: Callable[[], bytes] | None = None
    """For a document, `source` is its id, and this gives the bytes of its file."""

    @property
    def key(self) -> str:
        return request_key(self.operation, self.about, self.actor)


def request_key(operation: str, about: Sequence[str], actor: Actor | None) -> str:
    """Return what all attempts of one author at one thing have in common."""
    return derive_id(operation, *about, actor.name if actor else "", length=16)
