"""Agent mode: the user's coding agent is the model, and takes tasks one by one or in batches."""

from citewiki.agent.batches import BATCH_SIZE, Batch, BatchOptions, Replies, exchange, show
from citewiki.agent.board import OpenTask
from citewiki.agent.replying import Receipt
from citewiki.agent.single import NextTask, cancel, next_task, open_tasks, submit
from citewiki.agent.work import pending_work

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
