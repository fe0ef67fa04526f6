"""The interface by which each call to a model asks for permission beforehand, and is billed afterwards."""

import json
import unicodedata
from dataclasses import dataclass
from typing import Protocol

from citewiki.core.records.tasks import ResponseSchema, Task, Usage
from citewiki.llm.backends.calls import RejectedReply
from citewiki.llm.backends.command import estimated_prompt_tokens
from citewiki.llm.backends.specs import split_spec
from citewiki.llm.response_schema import reply_schema

_FRAMING_TOKENS = 1_000
"""An allowance for role markers, the words around a rejected reply, and a provider's notes on a schema."""
_IMAGE_TOKENS = 50_000
"""Providers scale an image down before they count it, and some small models count it many times over."""


class OverCapError(Exception):
    """A useful reply to the next call does not fit under the cost cap."""


@dataclass(frozen=True, slots=True)
class Reservation:
    """Permission for one call."""

    dollars: float = 0
    """The most that the call can cost. It is 0 where there is no cap."""
    reply_limit: int | None = None
    """The most tokens that the reply may have, thinking included."""
    is_reduced: bool = False
    """Whether the limit is lower than usual, because little money is left."""


class Meter(Protocol):
    async def reserve(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> Reservation:
        """Wait until the call may start, or raise `OverCapError`."""

    def settle(self, reservation: Reservation, usage: Usage, *, is_bill_known: bool) -> None:
        """Count a call that has ended, however it ended."""


class NoMeter:
    """Allows every call, and counts none."""

    async def reserve(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> Reservation:
        return Reservation()

    def settle(self, reservation: Reservation, usage: Usage, *, is_bill_known: bool) -> None:
        pass


def most_prompt_tokens(model: str, task: Task[ResponseSchema], rejected: RejectedReply | None) -> int:
    """Return an upper bound for any tokenizer, since each token holds at least one byte."""
    provider, _ = split_spec(model)
    if provider == "command":
        return estimated_prompt_tokens(task, rejected)
    # A schema grows when it is made strict, which counting it twice allows for.
    schema = json.dumps(reply_schema(task))
    parts = [task.instructions, task.input_text, schema, schema]
    if rejected:
        parts += [rejected.text, *rejected.problems]
    text = "\n- ".join(parts)
    # Some tokenizers normalise first, which makes several letters of some characters.
    size = max(len(form.encode(errors="replace")) for form in (text, unicodedata.normalize("NFKC", text)))
    return size + _FRAMING_TOKENS + (_IMAGE_TOKENS if task.image else 0)
