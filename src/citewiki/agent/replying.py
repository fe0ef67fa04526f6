"""Checking an agent's reply, and keeping it."""

from dataclasses import dataclass

from citewiki import builtin, models
from citewiki.agent.board import Board
from citewiki.compile.budget import prompt_tokens
from citewiki.compile.desk import AGENT
from citewiki.mask import unmasked
from citewiki.pipeline.check.judge import RULES
from citewiki.records.tasks import Reply, Usage
from citewiki.store import replies


@dataclass(frozen=True)
class Receipt:
    accepted: bool
    problems: list[str]


def reply_to(board: Board, task_id: str, text: str | None, *, is_finishing: bool = False) -> Receipt:
    """With no text, `builtin` replies. A refused task stays open.

    A `check` that is skipped lets nothing through. To finish is to choose the rules as the judge.
    """
    task = board.task(task_id)
    if text is None:
        replier = RULES if is_finishing and task.kind == "check" else builtin.NAME
        reply = Reply(task.id, task.kind, replier, task.saw, unmasked(builtin.reply(task), task.hidden))
    else:
        try:
            content = models.parse_reply(task, text)
        except models.MalformedReplyError as error:
            return Receipt(False, error.problems)
        if flaws := content.flaws(task.input):
            return Receipt(False, flaws)
        fields = content.model_dump(mode="json", exclude_defaults=True)
        usage = Usage(1, prompt_tokens(task), len(text) // 4)
        reply = Reply(task.id, task.kind, AGENT, task.saw, fields, usage)
    replies.keep(board.vault, AGENT, reply)
    board.close(task_id)
    return Receipt(True, [])
