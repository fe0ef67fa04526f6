"""Which agent holds which task, and until when."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil

from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault

LEASE_SECONDS = 15 * 60
UNNAMED = "unnamed"


@dataclass(frozen=True)
class _Lease:
    user: str
    agent: str
    until: float


@dataclass(frozen=True)
class _Book:
    leases: dict[str, _Lease] = field(default_factory=dict)


class Leases:
    """An agent's name counts within its user."""

    def __init__(self, vault: Vault) -> None:
        self._tray, self._user = PendingQueue(vault, "board", _Book), vault.actor.name if vault.actor else ""
        self._saved = (self._tray.find("leases") or _Book()).leases
        self._leases = {task: own for task, own in self._saved.items() if own.until > time.time()}

    def free(self, tasks: Iterable[str]) -> list[str]:
        return [task for task in tasks if task not in self._leases]

    def held_by(self, agent: str, tasks: Iterable[str]) -> list[str]:
        """Those that it has held longest come first."""
        held = (task for task in tasks if self.holder(task) == agent)
        return sorted(held, key=lambda task: self._leases[task].until)

    def holder(self, task: str) -> str | None:
        lease = self._leases.get(task)
        return lease.agent if lease and lease.user == self._user else None

    def grant(self, agent: str, tasks: Iterable[str]) -> None:
        self._leases |= dict.fromkeys(tasks, _Lease(self._user, agent, time.time() + LEASE_SECONDS))

    def release(self, task: str) -> None:
        self._leases.pop(task, None)

    def why_none_is_free(self, tasks: list[str]) -> str:
        if not tasks:
            return "The rest of the work waits for another user's agent. Ask again later."
        minutes = ceil((min(self._leases[task].until for task in tasks) - time.time()) / 60)
        names = ", ".join(sorted(set(filter(None, map(self.holder, tasks)))))
        yours = f" If one of these is you, ask again under its name (--agent): {names}." if names else ""
        return (
            "Other agents hold all open tasks. The last of them to answer is given the next ones, "
            f"and a task is free again in {minutes} min if nobody answers it.{yours}"
        )

    def save(self) -> None:
        if self._leases != self._saved:
            self._tray.put("leases", _Book(self._leases))
