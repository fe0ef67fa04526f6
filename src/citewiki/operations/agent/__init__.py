"""Agent mode: the user's coding agent is the model, and takes tasks one by one or in batches.

An operation whose tasks have no replies is queued. `work.py` and `questions.py` run what is queued again,
and `task_queue.py` keeps the tasks that it still lacks. `single.py` and `batches/` hand those out, and
`replies.py` puts the agent's replies into the cache, where the next run finds them.
"""

from citewiki.operations.agent.batches.parse_replies import Replies
from citewiki.operations.agent.batches.run import BATCH_SIZE, Batch, BatchOptions, exchange, show
from citewiki.operations.agent.replies import Receipt
from citewiki.operations.agent.single import NextTask, cancel, next_task, open_tasks, submit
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
