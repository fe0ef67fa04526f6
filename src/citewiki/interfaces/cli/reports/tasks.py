"""Tasks and their results as text, for an agent at a shell."""

import json
import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from citewiki.interfaces.cli.reports.answers import MARKDOWN_FORMATS, answer_lines, verdict_lines
from citewiki.interfaces.cli.reports.ingest import ingest_lines
from citewiki.interfaces.cli.terminal import bold, escape_controls, next_step, note_lines
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.agent import Batch, NextTask
    from citewiki.operations.query.check import Verdict
    from citewiki.operations.query.results import Answer


def batch_lines(batch: "Batch", *, delegates_checks: bool) -> Iterator[str]:
    """Say what became of the agent's replies, give its next tasks, and explain how to answer them."""
    if batch.accepted:
        yield f"Accepted the replies to {counted(batch.accepted, 'task')}."
    for task_id, problems in batch.refused.items():
        yield escape_controls(f"Refused the reply to {task_id}. Fix this:")
        for problem in problems:
            yield escape_controls(f"- {problem}")
    if batch.landed:
        yield from ingest_lines(batch.landed)
    yield from _result_lines(batch.answers, batch.verdicts)

    task_count = len(batch.tasks) + len(batch.delegated)
    if not task_count:
        yield escape_controls(batch.waiting or "No task is left.")
        return
    yield escape_controls(f"{counted(task_count, 'task')} for {batch.agent}, and {batch.left:,} more ready.")
    yield from task_lines(batch)
    for task_id in batch.delegated:
        command = f"citewiki tasks show {task_id}"
        yield f"\n## Task {task_id} (check)"
        yield f"Tell a fresh subagent: run `{command}`, read all its parts, and return only the JSON reply."
    yield from _how_to_answer_lines(batch, delegates_checks=delegates_checks)


def task_lines(batch: "Batch") -> Iterator[str]:
    """Yield the instructions, the reply schemas and the inputs of a batch's tasks."""
    if batch.instructions:
        yield "\n## Instructions"
    for key, text in batch.instructions.items():
        yield escape_controls(f"({key}) {text}\n")
    for kind, schema in batch.reply_schemas.items():
        yield escape_controls(f"## Reply schema of {kind}\n{_compact_json(schema)}")
    for task in batch.tasks:
        details = task.kind
        if task.instructions:
            details += f"; instructions {', '.join(task.instructions)}"
        yield escape_controls(f"\n## Task {task.id} ({details})\n{_compact_json(task.input)}")
        if task.next_offset:
            command = f"citewiki tasks show {task.id} --from {task.next_offset}"
            if batch.agent:
                command += f" --agent {shlex.quote(batch.agent)}"
            yield escape_controls(f"The input goes on. Read the rest before you answer: {command}")


def next_task_lines(result: "NextTask") -> Iterator[str]:
    """Yield the output of `tasks next`: finished answers, and then one task or the finished work."""
    yield from _result_lines(result.answers, result.verdicts)
    task = result.task
    if task:
        task_input = json.dumps(task.input, ensure_ascii=False)
        yield bold(f"Task {task.id} ({task.kind}), with {counted(result.open, 'task')} open")
        yield escape_controls(f"\n{task.instructions}\n\nInput: {task_input}")
        yield escape_controls(f"\nReply schema: {json.dumps(task.reply_schema)}")
        yield next_step(f"write the reply to a file, then run: citewiki tasks submit {task.id} FILE")
    elif result.landed:
        yield from ingest_lines(result.landed)
    elif not (result.answers or result.verdicts):
        yield "No task is open."


def _how_to_answer_lines(batch: "Batch", *, delegates_checks: bool) -> Iterator[str]:
    # The name identifies the agent even after its lease on a long task has expired.
    command = f"citewiki tasks answer - --agent {shlex.quote(batch.agent)}"
    if delegates_checks:
        command += " --delegate-checks"
    yield next_step(f'pipe {{"TASK_ID": REPLY, …}} into: {command}')
    if any(task.kind == "write" for task in batch.tasks):
        yield escape_controls(
            f"Or pipe plain Markdown, with any other keys as YAML front matter, into: {command} --task ID"
        )
    if batch.tasks:
        yield "If you lack anything that a task refers to: citewiki tasks show ID"


def _result_lines(answers: Iterable["Answer"], verdicts: Iterable["Verdict"]) -> Iterator[str]:
    """Show the answers and verdicts that the agent's replies have completed."""
    for answer in answers:
        yield bold(f"\n## {answer.question}\n")
        if answer.statements and answer.format in MARKDOWN_FORMATS:
            yield escape_controls(answer.markdown.rstrip())
        else:
            yield from answer_lines(answer)
        yield from note_lines(answer.warnings)
        if answer.image:
            yield escape_controls(f"Chart: {answer.image}")
        if answer.page:
            yield escape_controls(f"Saved as {answer.page}")
    for verdict in verdicts:
        yield bold(f"\n## {verdict.statement}\n")
        yield from verdict_lines(verdict)


def _compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
