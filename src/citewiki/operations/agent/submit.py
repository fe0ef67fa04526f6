"""Checking an agent's reply, and keeping it."""

from dataclasses import dataclass

from citewiki.core.records.tasks import Reply, ResponseSchema, Task, Usage
from citewiki.llm.backends import builtin
from citewiki.llm.budget import prompt_tokens
from citewiki.llm.cache import ReplyCache
from citewiki.llm.masking import unmasked
from citewiki.llm.response_schema import MalformedReplyError, parse_reply
from citewiki.llm.routing import AGENT
from citewiki.operations.agent import markdown_replies
from citewiki.operations.agent.sentence_numbers import renumbered, stored_id, with_stored_numbers
from citewiki.operations.agent.task_queue import TaskQueue
from citewiki.operations.agent.unread import UnreadChecks
from citewiki.pipeline.check.judge import RULES
from citewiki.pipeline.read.reply import ReadReply


@dataclass(frozen=True)
class Receipt:
    accepted: bool
    problems: list[str]


def reply_to(board: TaskQueue, task_id: str, text: str | None, *, is_finishing: bool = False) -> Receipt:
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
        except MalformedReplyError as error:
            return Receipt(False, error.problems)
        fields = content.model_dump(mode="json", exclude_defaults=True)
        usage = Usage(1, prompt_tokens(task), len(text) // 4)
        reply = Reply(task.id, task.kind, AGENT, task.saw, fields, usage)
    ReplyCache(board.vault).put(AGENT, reply)
    board.close(task.id)
    return Receipt(True, [])


def _parse(task: Task[ResponseSchema], text: str, *, has_source_numbers: bool) -> ResponseSchema:
    if task.kind == "write" and markdown_replies.is_markdown(text):
        text = markdown_replies.as_json(text)
    content = parse_reply(task, text)
    shown = renumbered(task) if has_source_numbers else task
    if flaws := content.validation_errors(shown.input):
        raise MalformedReplyError(flaws)
    if shown is not task and isinstance(content, ReadReply):
        return with_stored_numbers(task, content)
    return content
