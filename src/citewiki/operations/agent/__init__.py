"""Agent mode: the user's coding agent is the model, and takes tasks one by one or in batches."""

from citewiki.operations.agent.batches import BATCH_SIZE, Batch, BatchOptions, Replies, exchange, show
from citewiki.operations.agent.single import NextTask, cancel, next_task, open_tasks, submit
from citewiki.operations.agent.submit import Receipt
from citewiki.operations.agent.task_queue import OpenTask
from citewiki.operations.agent.work import pending_work

__all__ = [
    "BATCH_SIZE",
    "Batch",
    "BatchOptions",
    "NextTask",
    "OpenTask",
    "Receipt",
    "Replies",
    "cancel",
    "exchange",
    "next_task",
    "open_tasks",
    "pending_work",
    "show",
    "submit",
]
