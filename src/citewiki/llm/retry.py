"""From one task to one reply: wait out passing errors, have a bad reply mended, split what is too long."""

import random
from dataclasses import dataclass, replace
from functools import reduce

import anyio

from citewiki.core.records.tasks import Json, Reply, ResponseSchema, Task, Usage
from citewiki.llm.backends.calls import (
    UNMETERED,
    Ask,
    CallError,
    Completion,
    Correction,
    ModelUnavailableError,
    OverloadedError,
    PassingError,
    TooLongError,
    UnreachableError,
)
from citewiki.llm.metering import Meter, OverCapError
from citewiki.llm.response_schema import MalformedReplyError, abridge, parse_reply

FIRST_PAUSE = 0.5
MOST_DOUBLINGS = 7
LONGEST_WAIT = 900
"""Seconds of all pauses for one call."""


@dataclass
class Backoff:
    """What all calls to one model in one run know about its load."""

    is_patient: bool = True
    """False once an overload has outlasted all tries, until a call succeeds. No task waits in that time,
    or an outage would cost minutes for each of them."""
    waiting: int = 0
    """How many tasks are waiting out an overload."""


@dataclass(frozen=True, slots=True)
class Failure:
    """This task alone got no reply that is worth storing."""

    task: Task[ResponseSchema]
    message: str
    usage: Usage


@dataclass(frozen=True, slots=True)
class OverCap:
    """This task is left for a run with more money."""

    task: Task[ResponseSchema]


Outcome = Reply | Failure | OverCap


@dataclass(frozen=True, slots=True)
class _Draft:
    text: str
    problems: list[str]
    usable: Json | None


async def answer(ask: Ask, by: str, task: Task[ResponseSchema], meter: Meter, backoff: Backoff) -> Outcome:
    exchange = _Exchange(ask, meter, backoff)
    try:
        content = await exchange.whole_or_halves(task)
    except OverCapError:
        return OverCap(task)
    except CallError as error:
        return Failure(task, f"{by} did not answer a '{task.kind}' task: {error}", exchange.usage)
    return Reply(task.id, task.kind, by, task.saw, content, exchange.usage, has_receipts=True)


class _Exchange:
    """All the calls that one task takes, one after another. `usage` leaves out those that were retried."""

    def __init__(self, ask: Ask, meter: Meter, backoff: Backoff) -> None:
        self._ask = ask
        self._meter = meter
        self._backoff = backoff
        self.usage = Usage()

    async def whole_or_halves(self, task: Task[ResponseSchema]) -> Json:
        try:
            return await self._mended(task)
        except TooLongError:
            halves = task.shape.halves(task.input) if task.shape.divisible in task.input else []
            if not halves or task.input in halves:
                raise
        replies = []
        for half in halves:
            replies.append(await self.whole_or_halves(replace(task, input=half)))
        return reduce(task.shape.merged, replies)

    async def _mended(self, task: Task[ResponseSchema]) -> Json:
        first = _review(task, await self._call(task, None))
        if first.usable is not None and not first.problems:
            return first.usable
        try:
            second = _review(task, await self._call(task, Correction(first.text, first.problems)))
        except (CallError, OverCapError):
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

    async def _call(self, task: Task[ResponseSchema], correction: Correction | None) -> str:
        attempt, waited = 0, 0.0
        while True:
            attempt += 1
            try:
                completion = await self._metered_call(task, correction)
            except PassingError as error:
                waited += await self._wait_or_raise(error, attempt, waited)
            else:
                self._backoff.is_patient = True
                return completion.text

    async def _metered_call(self, task: Task[ResponseSchema], correction: Correction | None) -> Completion:
        """Every call goes through here, so none escapes the cap or the count."""
        reservation = await self._meter.reserve(task, correction)
        # These values stand if the call is cancelled, or ends in some way that says nothing of its bill.
        usage, is_bill_known = UNMETERED, False
        try:
            completion = await self._ask(replace(task, reply_limit=reservation.reply_limit), correction)
            usage, is_bill_known = completion.usage, completion.usage.prompt_tokens > 0
        except ModelUnavailableError as error:
            usage, is_bill_known = error.usage, True
            raise
        except CallError as error:
            usage, is_bill_known = error.usage, not error.may_be_billed
            # Providers stop a few tokens short of a limit at times.
            hit_limit = usage.completion_tokens >= 0.9 * (reservation.reply_limit or 0)
            if isinstance(error, TooLongError) and reservation.is_reduced and hit_limit:
                raise OverCapError from None
            if not isinstance(error, PassingError):
                self.usage += usage
            raise
        finally:
            self._meter.settle(reservation, usage, is_bill_known=is_bill_known)
        self.usage += usage
        return completion

    async def _wait_or_raise(self, error: PassingError, attempt: int, waited: float) -> float:
        """Pause before the next try, and return the seconds."""
        # The jitter keeps parallel calls from coming back all at once.
        pause = FIRST_PAUSE * 2.0 ** min(attempt - 1, MOST_DOUBLINGS) * random.uniform(0.75, 1)
        pause = max(pause, error.wait or 0)
        is_over = attempt >= error.tries or waited + pause > LONGEST_WAIT
        is_overload = isinstance(error, OverloadedError)
        if is_overload and (is_over or not self._backoff.is_patient):
            self._backoff.is_patient = False
            raise error
        if is_over:
            raise error.unavailable if isinstance(error, UnreachableError) else error
        self._backoff.waiting += is_overload
        try:
            await anyio.sleep(pause)
        finally:
            self._backoff.waiting -= is_overload
        return pause


def _review(task: Task[ResponseSchema], text: str) -> _Draft:
    try:
        reply = parse_reply(task, text)
    except MalformedReplyError as error:
        return _Draft(text, error.problems, None)
    flaws = abridge(reply.validation_errors(task.input))
    if flaws and not reply.is_usable(task.input):
        return _Draft(text, flaws, None)
    return _Draft(text, flaws, reply.model_dump(mode="json", exclude_defaults=True))
