"""Checking an agent's reply, and keeping it."""

from dataclasses import dataclass

from citewiki import builtin, models
from citewiki.agent import markdown_replies
from citewiki.agent.board import Board
from citewiki.agent.renumbering import renumbered, stored_id, with_stored_numbers
from citewiki.agent.unread import UnreadChecks
from citewiki.compile.budget import prompt_tokens
from citewiki.compile.desk import AGENT
from citewiki.mask import unmasked
from citewiki.pipeline.check.judge import RULES
from citewiki.records.replies import ReadReply
from citewiki.records.tasks import Reply, ReplyShape, Task, Usage
from citewiki.store import replies


@dataclass(frozen=True)
class Receipt:
    accepted: bool
    problems: list[str]


def reply_to(board: Board, task_id: str, text: str | None, *, is_finishing: bool = False) -> Receipt:
    """With no text, `builtin` replies. A refused task stays open.

    A `check` that is skipped lets nothing through. To finish is to choose the rules as the judge.
    """
    task = board.task(stored_id(task_id))
    if text is None:
        replier = RULES if is_finishing and task.kind == "check" else builtin.NAME
        reply = Reply(task.id, task.kind, replier, task.saw, unmasked(builtin.reply(task), task.hidden))
    elif problem := UnreadChecks(board.vault).problem(task.id):
        return Receipt(False, [problem])
    else:
        try:
            content = _parse(task, text, has_source_numbers=task_id != stored_id(task_id))
        except models.MalformedReplyError as error:
            return Receipt(False, error.problems)
        fields = content.model_dump(mode="json", exclude_defaults=True)
        usage = Usage(1, prompt_tokens(task), len(text) // 4)
        reply = Reply(task.id, task.kind, AGENT, task.saw, fields, usage)
    replies.keep(board.vault, AGENT, reply)
    board.close(task.id)
    return Receipt(True, [])


def _parse(task: Task[ReplyShape], text: str, *, has_source_numbers: bool) -> ReplyShape:
    if task.kind == "write" and markdown_replies.is_markdown(text):
        text = markdown_replies.as_json(text)
    content = models.parse_reply(task, text)
    shown = renumbered(task) if has_source_numbers else task
    if flaws := content.flaws(shown.input):
        raise models.MalformedReplyError(flaws)
    if shown is not task and isinstance(content, ReadReply):
        return with_stored_numbers(task, content)
    return content
