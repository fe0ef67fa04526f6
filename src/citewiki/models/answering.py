"""From one task to one reply: wait out passing errors, have a bad reply mended, split what is too long."""

import random
from dataclasses import dataclass, replace

import anyio

from citewiki.models.calls import Ask, CallError, Correction, PassingError, TooLongError, UnreachableError
from citewiki.models.shapes import MalformedReplyError, abridge, parse_reply
from citewiki.records.tasks import Json, Reply, ReplyShape, Task, Usage

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 120


@dataclass(frozen=True, slots=True)
class Failure:
    """This task alone got no reply that is worth storing."""

    task: Task[ReplyShape]
    message: str
    usage: Usage


@dataclass(frozen=True, slots=True)
class _Draft:
    text: str
    problems: list[str]
    usable: Json | None


async def answer(ask: Ask, by: str, task: Task[ReplyShape]) -> Reply | Failure:
    exchange = _Exchange(ask)
    try:
        content = await exchange.whole_or_halves(task)
    except CallError as error:
        return Failure(task, f"{by} did not answer a '{task.kind}' task: {error}", exchange.usage)
    return Reply(task.id, task.kind, by, task.saw, content, exchange.usage)


class _Exchange:
    """All the calls that one task takes, one after another, and what they cost."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self.usage = Usage()

    async def whole_or_halves(self, task: Task[ReplyShape]) -> Json:
        try:
            return await self._mended(task)
        except TooLongError:
            if len(task.input.get(task.shape.divisible, ())) < 2:
                raise
        first, second = (replace(task, input=half) for half in task.shape.halves(task.input))
        return _merge(await self.whole_or_halves(first), await self.whole_or_halves(second))

    async def _mended(self, task: Task[ReplyShape]) -> Json:
        first = _review(task, await self._call(task, None))
        if first.usable is not None and not first.problems:
            return first.usable
        try:
            second = _review(task, await self._call(task, Correction(first.text, first.problems)))
        except CallError:
            if first.usable is None:
                raise
            return first.usable
        for draft in (second, first):
            if draft.usable is not None:
                return draft.usable
        raise CallError(
            f"the reply was malformed twice ({'; '.join(abridge(second.problems, 3))})",
            "Run again, or choose a stronger model.",
        )

    async def _call(self, task: Task[ReplyShape], correction: Correction | None) -> str:
        attempt = 0
        while True:
            attempt += 1
            try:
                completion = await self._ask(task, correction)
            except CallError as error:
                self.usage += error.usage
                await anyio.sleep(_pause_or_raise(error, attempt))
            else:
                self.usage += completion.usage
                return completion.text


def _pause_or_raise(error: CallError, attempt: int) -> float:
    if isinstance(error, PassingError) and attempt < error.tries:
        if error.wait is None:
            # The jitter keeps parallel calls from coming back all at once.
            return FIRST_PAUSE * 2.0 ** (attempt - 1) * random.uniform(0.75, 1)
        if error.wait <= LONGEST_PAUSE:
            return error.wait
    raise error.unavailable if isinstance(error, UnreachableError) else error


def _review(task: Task[ReplyShape], text: str) -> _Draft:
    try:
        reply = parse_reply(task, text)
    except MalformedReplyError as error:
        return _Draft(text, error.problems, None)
    flaws = abridge(reply.flaws(task.input))
    if flaws and not reply.usable(task.input):
        return _Draft(text, flaws, None)
    return _Draft(text, flaws, reply.model_dump(mode="json", exclude_defaults=True))


def _merge(first: Json, second: Json) -> Json:
    """Lists are joined, without what both halves said alike. Of other values the first stands."""
    merged = {**second, **first}
    for key, value in first.items():
        if isinstance(value, list):
            merged[key] = value + [item for item in second.get(key) or () if item not in value]
        elif isinstance(value, dict):
            merged[key] = _merge(value, second.get(key) or {})
    return merged
