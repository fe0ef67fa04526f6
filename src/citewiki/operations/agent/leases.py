"""Which agent holds which task, and until when."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil

from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault

LEASE_SECONDS = 15 * 60
UNNAMED = "unnamed"
"""All agents that give no name hold their tasks under this one."""


@dataclass(frozen=True)
class _Lease:
    """An agent's hold on one task."""

    user: str
    agent: str
    until: float


@dataclass(frozen=True)
class _StoredLeases:
    """All leases, by task id."""

    leases: dict[str, _Lease] = field(default_factory=dict)


class Leases:
    """The leases that have not expired. Agents of different users are different, even with one name."""

    def __init__(self, vault: Vault) -> None:
        self._store = PendingQueue(vault, "board", _StoredLeases)
        self._user = vault.actor.name if vault.actor else ""
        self._saved = (self._store.find("leases") or _StoredLeases()).leases
        self._leases = {task_id: lease for task_id, lease in self._saved.items() if lease.until > time.time()}

    def free(self, task_ids: Iterable[str]) -> list[str]:
        """Return those of the tasks that nobody holds."""
        return [task_id for task_id in task_ids if task_id not in self._leases]

    def held_by(self, agent: str, task_ids: Iterable[str]) -> list[str]:
        """Return those of the tasks that the agent holds, the oldest lease first."""
        held = [task_id for task_id in task_ids if self.holder(task_id) == agent]
        return sorted(held, key=lambda task_id: self._leases[task_id].until)

    def holder(self, task_id: str) -> str | None:
        """Return the agent that holds a task, if it is one of this user's."""
        lease = self._leases.get(task_id)
        return lease.agent if lease and lease.user == self._user else None

    def grant(self, agent: str, task_ids: Iterable[str]) -> None:
        lease = _Lease(self._user, agent, until=time.time() + LEASE_SECONDS)
        self._leases |= dict.fromkeys(task_ids, lease)

    def release(self, task_id: str) -> None:
        self._leases.pop(task_id, None)

    def why_none_is_free(self, task_ids: list[str]) -> str:
        """Return a message for an agent that gets no task, although work is pending."""
        if not task_ids:
            return "The rest of the work waits for another user's agent. Ask again later."
        first_expiry = min(self._leases[task_id].until for task_id in task_ids)
        minutes = ceil((first_expiry - time.time()) / 60)
        message = (
            "Other agents hold all open tasks. The last of them to answer is given the next ones, "
            f"and a task is free again in {minutes} min if nobody answers it."
        )
        agents = sorted(set(filter(None, map(self.holder, task_ids))))
        if agents:
            message += f" If one of these is you, ask again under its name (--agent): {', '.join(agents)}."
        return message

    def save(self) -> None:
        if self._leases != self._saved:
            self._store.put("leases", _StoredLeases(self._leases))
