"""Refusing a reply to a `check` task of which only the start was sent.

A judge lists the passages that fail, so those that it never read would pass.
"""

from dataclasses import dataclass

from citewiki.operations.agent.batches.fill import BatchTask
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class _UnreadRest:
    """The offset from which a task has not been sent."""

    offset: int


class UnreadChecks:
    """The `check` tasks that were sent only in part."""

    def __init__(self, vault: Vault) -> None:
        self._store = PendingQueue(vault, "unread", _UnreadRest)

    def record_part_sent(self, task: BatchTask) -> None:
        if task.kind == "check" and task.next_offset:
            self._store.put(task.id, _UnreadRest(task.next_offset))
        else:
            self.record_all_sent(task.id)

    def record_all_sent(self, task_id: str) -> None:
        self._store.remove(task_id)

    def reason_to_refuse(self, task_id: str) -> str | None:
        unread = self._store.find(task_id)
        if unread is None:
            return None
        return (
            "the judge has not read all of this task; get the rest with "
            f"`citewiki tasks show {task_id} --from {unread.offset}`, or `take_tasks` with that `offset`"
        )
