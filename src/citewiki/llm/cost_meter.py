"""The meter of one model in one run. It reserves each call's worst case, and counts what the call cost."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import partial

import anyio

from citewiki.core.records.tasks import ResponseSchema, Task, Usage
from citewiki.llm.backends.calls import CallUsage, Correction
from citewiki.llm.budget import Budget, UnknownPriceError, prompt_tokens
from citewiki.llm.metering import OverCapError, Reservation, most_prompt_tokens
from citewiki.store.history.spending import Spending

FULL_REPLY_TOKENS = 16_000
_SHORTEST_USEFUL_REPLY = 1_000
_MARGIN_OVER_LONGEST_REPLY = 1.25


class CostMeter:
    """All its calls run in one event loop at a time, so it needs no lock."""

    def __init__(
        self,
        budget: Budget,
        model: str,
        count: Callable[[Spending], None],
        add_notice: Callable[[str, str], None],
    ) -> None:
        self._budget = budget
        self._model = model
        self._count = count
        self._add_notice = add_notice
        self._reserved: list[float] = []
        self._call_ended: anyio.Event | None = None
        self.least_needed = math.inf
        """The least that a call which did not fit would have had to reserve."""

    async def reserve(self, task: Task[ResponseSchema], correction: Correction | None) -> Reservation:
        """A call gets the full reply limit, or else waits for the others to end and gets all that is left."""
        if self._budget.cap is None:
            return Reservation()
        prompt = most_prompt_tokens(self._model, task, correction)
        while self._must_wait(prompt):
            self._call_ended = self._call_ended or anyio.Event()
            await self._call_ended.wait()
        limit = self._affordable_reply(prompt)
        if limit < (useful := self._useful_reply(task)):
            self.least_needed = min(self.least_needed, self._worst_case(prompt, useful))
            raise OverCapError
        dollars = self._worst_case(prompt, limit)
        self._reserved.append(dollars)
        return Reservation(dollars, limit, is_reduced=limit < FULL_REPLY_TOKENS)

    def settle(self, reservation: Reservation, usage: Usage, *, is_bill_known: bool) -> None:
        dollars = self._budget.cost(self._model, usage) if is_bill_known else None
        if reservation.reply_limit is not None:
            self._release(reservation, usage, dollars)
        if usage.calls:
            # Adding drops the details of a single call, which only its price needs.
            self._count(Spending(self._model, Usage() + usage, dollars))

    def _release(self, reservation: Reservation, usage: Usage, dollars: float | None) -> None:
        budget, model = self._budget, self._model
        self._reserved.remove(reservation.dollars)
        if self._call_ended:
            self._call_ended.set()
            self._call_ended = None
        if dollars is None:
            budget.used += reservation.dollars
            return
        budget.used += dollars
        if usage.prompt_tokens:
            budget.longest_reply[model] = max(budget.longest_reply.get(model, 0), usage.completion_tokens)
        if dollars > reservation.dollars and not math.isclose(dollars, reservation.dollars):
            budget.surcharge[model] = budget.surcharge.get(model, 0) + dollars - reservation.dollars
            self._add_notice(
                f"{model} billed more tokens than a call was sent and allowed",
                "later calls reserve as much, but no cap is certain with this server",
            )

    def _must_wait(self, prompt: int) -> bool:
        """The first call goes alone, since it shows how long this model thinks."""
        if not self._reserved:
            return False
        is_first = self._model not in self._budget.longest_reply
        return is_first or self._worst_case(prompt, FULL_REPLY_TOKENS) > self._room()

    def _room(self) -> float:
        return (self._budget.cap or 0) - self._budget.used - sum(self._reserved)

    def _affordable_reply(self, prompt: int) -> int:
        room = self._room()
        if self._worst_case(prompt, FULL_REPLY_TOKENS) <= room:
            return FULL_REPLY_TOKENS
        return bisect_right(range(1, FULL_REPLY_TOKENS), room, key=partial(self._worst_case, prompt))

    def _useful_reply(self, task: Task[ResponseSchema]) -> int:
        """With fewer tokens than this, the reply is likely to be cut off, and its price lost."""
        longest = self._budget.longest_reply.get(self._model, 0) * _MARGIN_OVER_LONGEST_REPLY
        return min(max(_SHORTEST_USEFUL_REPLY, prompt_tokens(task) // 2, int(longest)), FULL_REPLY_TOKENS)

    def _worst_case(self, prompt: int, reply: int) -> float:
        plain = self._budget.cost(self._model, Usage(1, prompt, reply))
        if plain is None:
            raise UnknownPriceError(self._model)
        cached = self._budget.cost(self._model, CallUsage(1, prompt, reply, cache_write_tokens=prompt))
        return max(plain, cached or 0) + self._budget.surcharge.get(self._model, 0)
