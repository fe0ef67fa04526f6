"""Every model step is a task: instructions, an input, and the shape of the reply."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from citewiki.core.records.ids import derive_id

Json = dict[str, Any]
Unmask = Callable[[Any, Callable[[str], str]], Any]
"""Replaces the placeholders in a value. The function that it is given prepares the real words."""


class ResponseSchema(BaseModel):
    """The base of each task kind's reply.

    A task that is too long is split by halving the list `divisible` of its input. The halves'
    replies are merged by joining their lists, so a reply must make sense when merged in that way.
    """

    divisible: ClassVar[str] = ""

    @classmethod
    def halves(cls, task_input: Json) -> list[Json]:
        items = carried_on(task_input[cls.divisible])
        middle = len(items) // 2
        return [task_input | {cls.divisible: half} for half in (items[:middle], items[middle:])]

    @classmethod
    def merged(cls, first: Json, second: Json) -> Json:
        """Lists are joined, without what both halves said alike. Of other values the first stands."""
        merged = {**second, **first}
        for key, value in first.items():
            if isinstance(value, list):
                merged[key] = value + [item for item in second.get(key) or () if item not in value]
            elif isinstance(value, dict):
                merged[key] = ResponseSchema.merged(value, second.get(key) or {})
        return merged

    @classmethod
    def with_real_words(cls, reply: Json, unmask: Unmask) -> Json:
        """The reply to a masked task, with what each placeholder stands for."""
        restored: Json = unmask(reply, str)
        return restored

    def validation_errors(self, task_input: Json) -> list[str]:
        """Return what the model should fix, in a reply that fits the schema."""
        return []

    def is_usable(self, task_input: Json) -> bool:
        """Whether the reply is worth keeping when its validation errors are not fixed."""
        return True


def given(values: Json) -> Json:
    """Without the keys that have no value, which would only cost tokens."""
    return {key: value for key, value in values.items() if value}


def carried_on(items: list[Json]) -> list[Json]:
    """A sentence's `heading` holds until the next one. This gives each item its own."""
    place: Json = {}
    filled = []
    for item in items:
        place = {"heading": item["heading"]} if "heading" in item else place
        filled.append(item | place)
    return filled


def shape_named(name: str, base: type[ResponseSchema] = ResponseSchema) -> type[ResponseSchema] | None:
    found = (shape if shape.__name__ == name else shape_named(name, shape) for shape in base.__subclasses__())
    return next(filter(None, found), None)


Shape = TypeVar("Shape", bound=ResponseSchema, covariant=True)


@dataclass(frozen=True)
class Task(Generic[Shape]):
    kind: str
    instructions: str
    """The same for all tasks of a kind in one vault, so that providers can cache them."""
    input: Json
    shape: type[Shape]
    saw: tuple[str, ...]
    """The ids of all sources whose words are in the input, or shaped it."""
    image: bytes = field(default=b"", repr=False)
    """For a model that can see. The input holds its hash."""
    original: str = ""
    """Of a masked task, the id of the one with the real words."""
    hidden: dict[str, str] = field(default_factory=dict, repr=False)
    """What each placeholder in a masked input stands for."""
    reply_limit: int | None = None
    """For one call under a cost cap: the most tokens that the reply may have, thinking included."""
    source_numbers: tuple[int, ...] = field(default=(), repr=False)
    """Of a `read` task: each sentence's number in the whole source. They are not part of the id."""
    marked_sentences: dict[int, str] = field(default_factory=dict, repr=False)
    """Of a `read` task, by `n`: the sentences that have inline code, with its marks. Nothing masks them."""
    version: str = field(default="", repr=False)
    """If given, the id hashes it in place of the instructions, which can then be reworded at no cost."""
    accepts_objections: bool = field(default=False, repr=False)
    """Whether it is told why a reviewer rejected an earlier attempt."""

    @cached_property
    def id(self) -> str:
        version = self.version or self.instructions
        return self.original or derive_id(self.kind, version, self.input_text, *self.saw, length=16)

    @cached_property
    def input_text(self) -> str:
        return json.dumps(self.input, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    """The part of `prompt_tokens` that the provider read from its cache."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cached_tokens + other.cached_tokens,
        )


@dataclass(frozen=True, slots=True)
class Reply:
    """A well-formed reply, as it is stored."""

    task: str
    kind: str
    by: str
    saw: tuple[str, ...]
    content: Json
    usage: Usage = Usage()
    has_receipts: bool = False
    """Its calls were counted in the spending as they were made, so `usage` must not be added again."""
