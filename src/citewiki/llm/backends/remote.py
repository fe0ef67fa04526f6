"""Calls to a provider from a cluster's workers, each with the key of its own environment.

A worker makes single calls. Retries, splits and the cost cap stay with the process that runs the task.
"""

import asyncio
import threading
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from citewiki.core.records.tasks import Reply, ResponseSchema, Task
from citewiki.core.workers import WorkerLostError
from citewiki.llm.backends.calls import Ask, Completion, Correction, ModelUnavailableError, PassingError
from citewiki.llm.backends.providers import PROVIDERS
from citewiki.llm.backends.specs import open_model, split_spec
from citewiki.llm.masking import unmasked
from citewiki.llm.metering import Meter
from citewiki.llm.retry import Backoff, Outcome, answer

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

_MOST_LOSSES = 3

_connections, _connecting = AsyncExitStack(), threading.Lock()


@dataclass(frozen=True)
class Order:
    """All that a worker is told about a model."""

    name: str
    spec: str
    base_url: str | None
    timeout: float
    destination: str
    """The host that the vault's settings were checked against."""

    def __post_init__(self) -> None:
        parts = urlsplit(self.base_url or "")
        if "@" in parts.netloc or parts.query:
            variable = PROVIDERS[split_spec(self.spec)[0]].address_variable
            raise ModelUnavailableError(
                self.spec,
                "its address holds a login or a query, and no secret is sent to workers",
                f"Leave out --base-url, and set {variable} here and on each worker.",
            )


async def answer_remotely(
    cluster: "Cluster", order: Order, task: Task[ResponseSchema], meter: Meter, backoff: Backoff
) -> Outcome:
    """No worker learns what the placeholders of a masked task stand for, not even from a correction."""
    masked = replace(task, original="", hidden={})
    outcome = await answer(partial(_ask_a_worker, cluster, order), order.name, masked, meter, backoff)
    if isinstance(outcome, Reply):
        return replace(outcome, task=task.id, content=unmasked(outcome.content, task.hidden))
    return replace(outcome, task=task)


async def _ask_a_worker(
    cluster: "Cluster", order: Order, task: Task[ResponseSchema], correction: Correction | None
) -> Completion:
    try:
        return await asyncio.wrap_future(cluster.submit_once(partial(_call, order, task, correction)))
    except WorkerLostError:
        remedy = "See the workers' logs, and run again."
        raise PassingError("its worker died", remedy, tries=_MOST_LOSSES, may_be_billed=True) from None


def _call(order: Order, task: Task[ResponseSchema], correction: Correction | None) -> Completion:
    """This runs on a worker."""

    async def call(ask: Ask) -> Completion:
        return await ask(task, correction)

    try:
        with _connecting:
            ask = _connect(order)
        return asyncio.run_coroutine_threadsafe(call(ask), _loop()).result()
    except ModelUnavailableError as error:
        error.args = (f"On a worker: {error}",)
        raise


@cache
def _connect(order: Order) -> Ask:
    """A worker keeps its connections open for as long as it lives."""
    model = open_model(order.spec, base_url=order.base_url, timeout=order.timeout)
    if model.destination != order.destination:
        cause = f"it would be reached at {model.destination}, but was chosen at {order.destination}"
        raise ModelUnavailableError(model.name, cause, "Give the same address everywhere, or --base-url.")
    return asyncio.run_coroutine_threadsafe(
        _connections.enter_async_context(model.connect()), _loop()
    ).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Not anyio's portal, which would keep the worker from ending unless it were closed first."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
