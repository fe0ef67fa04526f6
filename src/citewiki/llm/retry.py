"""The retry loop. It waits out transient errors, has a bad reply fixed, and splits an overlong task."""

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
    ModelUnavailableError,
    OverloadedError,
    RejectedReply,
    TooLongError,
    TransientError,
    UnreachableError,
)
from citewiki.llm.metering import Meter, OverCapError
from citewiki.llm.response_schema import MalformedReplyError, abridge, parse_reply

FIRST_PAUSE = 0.5
"""The seconds before the first retry. Each further pause is twice as long."""
MOST_DOUBLINGS = 7
LONGEST_WAIT = 900
"""The most seconds that all pauses for one call may add up to."""
_NEARLY_ALL = 0.9
"""This share of a reply limit counts as reaching it, since providers may stop a few tokens short."""


@dataclass
class Backoff:
    """What all calls to one model in one run know about its load."""

    is_patient: bool = True
    """Whether tasks wait out an overload.

    Once one has outlasted all tries, none does until a call succeeds, or an outage would cost minutes a task.
    """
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


TaskOutcome = Reply | Failure | OverCap


@dataclass(frozen=True, slots=True)
class _CheckedReply:
    text: str
    problems: list[str]
    content: Json | None
    """The parsed reply, if it is usable in spite of any problems."""


async def answer(
    ask: Ask, model_name: str, task: Task[ResponseSchema], meter: Meter, backoff: Backoff
) -> TaskOutcome:
    """Make as many calls as the task takes. An error that would fail every task is raised."""
    calls = _TaskCalls(ask, meter, backoff)
    try:
        content = await calls.ask_and_split(task)
    except OverCapError:
        return OverCap(task)
    except CallError as error:
        return Failure(task, f"{model_name} did not answer a '{task.kind}' task: {error}", calls.usage)
    return Reply(
        task=task.id,
        kind=task.kind,
        by=model_name,
        saw=task.saw,
        content=content,
        usage=calls.usage,
        has_receipts=True,
    )


class _TaskCalls:
    """All the calls that one task takes, one after another. Each method wraps the one below it."""

    def __init__(self, ask: Ask, meter: Meter, backoff: Backoff) -> None:
        self._ask = ask
        self._meter = meter
        self._backoff = backoff
        self.usage = Usage()
        """It leaves out the calls that ended in a transient error."""

    async def ask_and_split(self, task: Task[ResponseSchema]) -> Json:
        """Ask for the reply. If the task is too long, ask for each half, and merge the replies."""
        try:
            return await self._ask_and_repair(task)
        except TooLongError:
            halves = (
                task.response_schema.halves(task.input)
                if task.response_schema.divisible in task.input
                else []
            )
            if not halves or task.input in halves:
                raise
        replies = []
        for half in halves:
            replies.append(await self.ask_and_split(replace(task, input=half)))
        return reduce(task.response_schema.merged, replies)

    async def _ask_and_repair(self, task: Task[ResponseSchema]) -> Json:
        """Give the model one chance to fix a reply that has problems, and return the last usable reply."""
        first = _check_reply(task, await self._call_with_retries(task, None))
        if first.content is not None and not first.problems:
            return first.content
        try:
            rejected = RejectedReply(first.text, first.problems)
            second = _check_reply(task, await self._call_with_retries(task, rejected))
        except (CallError, OverCapError):
            if first.content is None:
                raise
            return first.content
        for reply in (second, first):
            if reply.content is not None:
                return reply.content
        raise CallError(
            f"the reply was malformed twice ({'; '.join(abridge(second.problems, 3))})",
            "Run again, or choose a stronger model.",
        )

    async def _call_with_retries(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> str:
        attempt = 0
        waited_seconds = 0.0
        while True:
            attempt += 1
            try:
                completion = await self._metered_call(task, rejected)
            except TransientError as error:
                waited_seconds += await self._wait_or_raise(error, attempt, waited_seconds)
            else:
                self._backoff.is_patient = True
                return completion.text

    async def _metered_call(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> Completion:
        """Make one call. Every call goes through here, so none escapes the cap or the count."""
        reservation = await self._meter.reserve(task, rejected)
        # These values stand if the call is cancelled, or ends in some way that says nothing of its bill.
        usage = UNMETERED
        is_bill_known = False
        try:
            completion = await self._ask(replace(task, reply_limit=reservation.reply_limit), rejected)
            usage = completion.usage
            is_bill_known = usage.prompt_tokens > 0
        except ModelUnavailableError as error:
            usage = error.usage
            is_bill_known = True
            raise
        except CallError as error:
            usage = error.usage
            is_bill_known = not error.may_be_billed
            reached_limit = usage.completion_tokens >= _NEARLY_ALL * (reservation.reply_limit or 0)
            if isinstance(error, TooLongError) and reservation.is_reduced and reached_limit:
                raise OverCapError from None
            if not isinstance(error, TransientError):
                self.usage += usage
            raise
        finally:
            self._meter.settle(reservation, usage, is_bill_known=is_bill_known)
        self.usage += usage
        return completion

    async def _wait_or_raise(self, error: TransientError, attempt: int, waited_seconds: float) -> float:
        """Pause before the next try, and return the seconds. Raise if there is to be no next try."""
        # The jitter keeps parallel calls from coming back all at once.
        jitter = random.uniform(0.75, 1)
        pause = FIRST_PAUSE * 2.0 ** min(attempt - 1, MOST_DOUBLINGS) * jitter
        pause = max(pause, error.wait or 0)
        is_exhausted = attempt >= error.tries or waited_seconds + pause > LONGEST_WAIT
        if isinstance(error, OverloadedError):
            if is_exhausted or not self._backoff.is_patient:
                self._backoff.is_patient = False
                raise error
            await self._wait_out_overload(pause)
        elif is_exhausted:
            raise error.unavailable if isinstance(error, UnreachableError) else error
        else:
            await anyio.sleep(pause)
        return pause

    async def _wait_out_overload(self, seconds: float) -> None:
        self._backoff.waiting += 1
        try:
            await anyio.sleep(seconds)
        finally:
            self._backoff.waiting -= 1


def _check_reply(task: Task[ResponseSchema], text: str) -> _CheckedReply:
    try:
        reply = parse_reply(task, text)
    except MalformedReplyError as error:
        return _CheckedReply(text, error.problems, content=None)
    problems = abridge(reply.validation_errors(task.input))
    if problems and not reply.is_usable(task.input):
        return _CheckedReply(text, problems, content=None)
    return _CheckedReply(text, problems, content=reply.model_dump(mode="json", exclude_defaults=True))
