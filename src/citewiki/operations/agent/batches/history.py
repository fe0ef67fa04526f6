"""What each agent has been sent. Only hashes are stored, and no text."""

import time
from dataclasses import dataclass, field

from citewiki.core.records.ids import derive_id
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault

_REMEMBERED_BYTES = 300_000
"""What was sent before this much other text has probably left the agent's context."""
_REMEMBERED_SECONDS = 60 * 60


@dataclass(frozen=True)
class SentTask:
    """A task that an agent was sent, with its size in bytes."""

    id: str
    size: int
    texts: tuple[str, ...] = ()
    """The hashes of its input, and of the reply schema, pages and sentences that came with it."""
    instructions: dict[str, str] = field(default_factory=dict)
    """The key of each paragraph that came with it, by the paragraph's hash."""


@dataclass
class History:
    """What one agent can be expected to remember."""

    tasks: list[SentTask] = field(default_factory=list)
    instruction_count: int = 0
    """It only grows, so a key never comes to mean another paragraph."""
    last_contact: float = 0

    def add(self, task: SentTask) -> None:
        self.tasks.append(task)
        self.instruction_count += len(task.instructions)

    def task_ids_by_hash(self) -> dict[str, str]:
        """Return, by the hash of each text that was sent, the last task that had it."""
        task_ids: dict[str, str] = {}
        for task in self.tasks:
            task_ids |= dict.fromkeys(task.texts, task.id)
        return task_ids

    def instruction_keys(self) -> dict[str, str]:
        """Return the key of each paragraph that was sent, by its hash."""
        keys: dict[str, str] = {}
        for task in self.tasks:
            keys |= task.instructions
        return keys

    def before(self, task_id: str) -> "History | None":
        """Return the history as it was when this task was sent, or None if it was not sent."""
        for index, task in enumerate(self.tasks):
            if task.id == task_id:
                return History(self.tasks[:index], self.instruction_count)
        return None

    def forget_oldest(self) -> None:
        while sum(task.size for task in self.tasks) > _REMEMBERED_BYTES:
            del self.tasks[0]


class HistoryStore:
    """The histories of a user's agents. Agents of different users are different, even with one name."""

    def __init__(self, vault: Vault) -> None:
        self._store = PendingQueue(vault, "sent", History)
        self._user = vault.actor.name if vault.actor else ""

    def find(self, agent: str) -> History:
        history = self._store.find(derive_id(self._user, agent))
        return history if history and not _has_expired(history) else History()

    def save(self, agent: str, history: History) -> None:
        history.last_contact = time.time()
        self._store.put(derive_id(self._user, agent), history)

    def remove_expired(self) -> None:
        for name in self._store.names():
            history = self._store.find(name)
            if history and _has_expired(history):
                self._store.remove(name)


def _has_expired(history: History) -> bool:
    return history.last_contact + _REMEMBERED_SECONDS < time.time()
