"""The `check` tasks of which only the start was sent.

A judge lists what fails, so the passages that it never read would pass.
"""

from dataclasses import dataclass

from citewiki.operations.agent.fill_batch import BatchTask
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class _Unread:
    offset: int


class UnreadChecks:
    def __init__(self, vault: Vault) -> None:
        self._tray = PendingQueue(vault, "unread", _Unread)

    def note_part(self, task: BatchTask) -> None:
        if task.kind == "check" and task.next_offset:
            self._tray.put(task.id, _Unread(task.next_offset))
        else:
            self.note_whole(task.id)

    def note_whole(self, task_id: str) -> None:
        self._tray.remove(task_id)

    def problem(self, task_id: str) -> str | None:
        unread = self._tray.find(task_id)
        if unread is None:
            return None
        return (
            "the judge has not read all of this task; get the rest with "
            f"`citewiki tasks show {task_id} --from {unread.offset}`, or `take_tasks` with that `offset`"
        )
