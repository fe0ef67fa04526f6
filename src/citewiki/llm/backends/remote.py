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
from citewiki.llm.backends.calls import Ask, Completion, ModelUnavailableError, RejectedReply, TransientError
from citewiki.llm.backends.providers import PROVIDERS
from citewiki.llm.backends.specs import open_model, split_spec
from citewiki.llm.masking import unmasked
from citewiki.llm.metering import Meter
from citewiki.llm.retry import Backoff, TaskOutcome, answer

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

_TRIES_AFTER_WORKER_LOSS = 3

_open_connections = AsyncExitStack()
_connect_lock = threading.Lock()


@dataclass(frozen=True)
class RemoteModel:
    """All that a worker is told about a model."""

    name: str
    spec: str
    """The model as the user named it."""
    base_url: str | None
    timeout: float
    destination: str
    """The host that the vault's settings were checked against."""

    def __post_init__(self) -> None:
        parts = urlsplit(self.base_url or "")
        if "@" in parts.netloc or parts.query:
            provider, _ = split_spec(self.spec)
            variable = PROVIDERS[provider].address_variable
            raise ModelUnavailableError(
                self.spec,
                "its address holds a login or a query, and no secret is sent to workers",
                f"Leave out --base-url, and set {variable} here and on each worker.",
            )


async def answer_remotely(
    cluster: "Cluster", model: RemoteModel, task: Task[ResponseSchema], meter: Meter, backoff: Backoff
) -> TaskOutcome:
    """No worker learns what the placeholders of a masked task stand for, not even from a retry."""
    task_without_secrets = replace(task, original="", hidden={})
    ask = partial(_ask_a_worker, cluster, model)
    outcome = await answer(ask, model.name, task_without_secrets, meter, backoff)
    if isinstance(outcome, Reply):
        return replace(outcome, task=task.id, content=unmasked(outcome.content, task.hidden))
    return replace(outcome, task=task)


async def _ask_a_worker(
    cluster: "Cluster", model: RemoteModel, task: Task[ResponseSchema], rejected: RejectedReply | None
) -> Completion:
    try:
        return await asyncio.wrap_future(cluster.submit_once(partial(_call_on_worker, model, task, rejected)))
    except WorkerLostError:
        remedy = "See the workers' logs, and run again."
        raise TransientError(
            "its worker died", remedy, tries=_TRIES_AFTER_WORKER_LOSS, may_be_billed=True
        ) from None


def _call_on_worker(
    model: RemoteModel, task: Task[ResponseSchema], rejected: RejectedReply | None
) -> Completion:
    async def call(ask: Ask) -> Completion:
        return await ask(task, rejected)

    try:
        with _connect_lock:
            ask = _connect(model)
        return asyncio.run_coroutine_threadsafe(call(ask), _event_loop()).result()
    except ModelUnavailableError as error:
        error.args = (f"On a worker: {error}",)
        raise


@cache
def _connect(remote_model: RemoteModel) -> Ask:
    """Connect to the model once. A worker keeps its connections open for as long as it lives."""
    model = open_model(remote_model.spec, base_url=remote_model.base_url, timeout=remote_model.timeout)
    if model.destination != remote_model.destination:
        cause = f"it would be reached at {model.destination}, but was chosen at {remote_model.destination}"
        raise ModelUnavailableError(model.name, cause, "Give the same address everywhere, or --base-url.")
    connecting = _open_connections.enter_async_context(model.connect())
    return asyncio.run_coroutine_threadsafe(connecting, _event_loop()).result()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Start the worker's event loop. anyio's portal would keep the worker from ending until it is closed."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
