"""Agent mode."""

from contextlib import AbstractContextManager

from citewiki.operations.agent import (
    BATCH_SIZE,
    Batch,
    BatchOptions,
    NextTask,
    Receipt,
    Replies,
    cancel,
    exchange,
    next_task,
    show,
    submit,
)
from citewiki.operations.agent.task_queue import TaskQueue, opened
from citewiki.wiki.base import Base, needs


class TakingTasks(Base):
    @needs("contributor")
    def take_tasks(
        self,
        replies: Replies | None = None,
        *,
        agent: str | None = None,
        size: int = BATCH_SIZE,
        finish: bool = False,
        compact: bool = False,
        delegate_checks: bool = False,
    ) -> Batch:
        """Submit replies by task id, move the work on, and take the next tasks, up to `size` bytes.

        With `finish`, `builtin` answers all that is left. `compact` is for an agent that remembers its
        earlier batches: it gets no text twice, and a large task in parts. With `delegate_checks`, a `check`
        task comes only as its id, for a subagent to fetch.
        """
        options = BatchOptions(agent, size, finish, compact, delegate_checks)
        with self._board() as board:
            return exchange(board, replies, options)

    @needs("contributor")
    def show_task(
        self, task_id: str, *, agent: str | None = None, offset: int = 0, size: int = BATCH_SIZE
    ) -> Batch:
        """Return one task with nothing left out, in parts of `size` bytes. It changes nobody's hold on it.

        With `agent` and a task's `next_offset`, it gives the rest of what that agent's compact batch began.
        """
        with self._board() as board:
            return show(board, task_id, agent=agent, offset=offset, size=size)

    @needs("contributor")
    def next_task(self, *, agent: str | None = None) -> NextTask:
        """Move pending work on. It lands when no task is left."""
        with self._board() as board:
            return next_task(board, agent)

    @needs("contributor")
    def submit_task(self, task_id: str, reply: str) -> Receipt:
        """Answer a task with JSON text, or a `write` task with Markdown. A refused task stays open."""
        with self._board() as board:
            return submit(board, task_id, reply)

    @needs("contributor")
    def skip_task(self, task_id: str) -> Receipt:
        """Let `builtin` answer a task."""
        with self._board() as board:
            return submit(board, task_id, None)

    def cancel_tasks(self) -> Receipt:
        """Drop all pending work. The replies that were given are kept."""
        with self._board() as board:
            return cancel(board)

    def _board(self) -> AbstractContextManager[TaskQueue]:
        return opened(self._context())
