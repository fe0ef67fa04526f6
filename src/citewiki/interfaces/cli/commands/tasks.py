"""`citewiki tasks`: agent mode, in which a coding agent answers the model's tasks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from citewiki.interfaces.cli.app import main
from citewiki.interfaces.cli.exit_status import DONE, FAILED, PENDING, ingest_status
from citewiki.interfaces.cli.options import combine_options
from citewiki.interfaces.cli.reports.tasks import batch_lines, next_task_lines, task_lines
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, next_step
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.agent import Batch, Receipt, Replies

_agent_option = click.option("--agent", metavar="NAME", help="Give your name, if agents share the work.")
_size_option = click.option(
    "--size", type=click.IntRange(1), metavar="BYTES", help="Limit the output. The default is 29000."
)
_batch_options = combine_options(
    _agent_option,
    _size_option,
    click.option("--finish", is_flag=True, help="Let builtin answer all the remaining tasks."),
    click.option(
        "--delegate-checks", is_flag=True, help="Print only the id of a check task, for a fresh subagent."
    ),
    click.option(
        "--compact/--whole",
        default=None,
        help="Leave out what you were sent before, or give each task in full, as --json does by default.",
    ),
)


@main.group("tasks")
def tasks_group() -> None:
    """Act as the model: take and answer the tasks of --model agent."""


@command("take", tasks_group)
@_batch_options
def take(session: Session, **options: Any) -> int:
    """Take a batch of tasks, which no other agent then gets."""
    return _exchange_batch(session, None, **options)


@command("answer", tasks_group)
@click.argument("file", type=click.File("rb"))
@click.option("--task", "task_id", metavar="ID", help="FILE is the reply to this task, and may be Markdown.")
@_batch_options
def answer(session: Session, file: BinaryIO, task_id: str | None, **options: Any) -> int:
    """Answer many tasks, and take the next batch.

    FILE holds {"TASK_ID": REPLY, …}, and - stands for standard input. If a reply is null, builtin answers
    that task.
    """
    from citewiki.text.decoding import decode_text

    text = decode_text(file.read())
    replies = {task_id: text} if task_id else text
    return _exchange_batch(session, replies, **options)


@command("next", tasks_group)
@_agent_option
def next_task(session: Session, agent: str | None) -> int:
    """Print the next task. When none is left, the work is committed."""
    result = session.wiki.next_task(agent=agent)
    fields = {
        "task": result.task,
        "open": result.open,
        "answers": result.answers,
        "verdicts": result.verdicts,
    }
    if result.landed:
        fields |= vars(result.landed)
    session.print_result(fields, next_task_lines(result))
    if any(answer.proposal for answer in result.answers):
        return PENDING
    return ingest_status(result.landed) if result.landed else DONE


@command("list", tasks_group)
def list_tasks(session: Session) -> None:
    """List the tasks that are ready, including those that an agent has taken."""
    tasks = session.wiki.open_tasks()
    lines = [f"{task.id} {task.kind}" for task in tasks]
    session.print_result({"tasks": tasks}, [*lines, counted(len(tasks), "task")])


@command("show", tasks_group)
@click.argument("task_id", metavar="ID")
@click.option(
    "--from",
    "offset",
    type=click.IntRange(0),
    default=0,
    help="Continue at the offset that the last part gave.",
)
@click.option("--agent", metavar="NAME", help="With --from, continue what this agent's batch began.")
@_size_option
def show(session: Session, task_id: str, offset: int, agent: str | None, size: int | None) -> None:
    """Print one task in full, or the rest of one that did not fit into a batch."""
    from citewiki.operations.agent import BATCH_SIZE

    batch = session.wiki.show_task(task_id, agent=agent, offset=offset, size=size or BATCH_SIZE)
    if session.as_json and not offset:
        session.print_result({"task": session.wiki.open_task(task_id)})
    else:
        session.print_result({"task": batch.tasks[0]}, task_lines(batch))


@command("submit", tasks_group)
@click.argument("task_id", metavar="ID")
@click.argument("file", type=click.File("rb"))
def submit(session: Session, task_id: str, file: BinaryIO) -> int:
    """Answer one task.

    FILE holds JSON, or Markdown for a write task, and - stands for standard input.
    """
    from citewiki.text.decoding import decode_text

    receipt = session.wiki.submit_task(task_id, decode_text(file.read()))
    return _report_receipt(session, receipt, success_message="Accepted.")


@command("skip", tasks_group)
@click.argument("task_id", metavar="ID")
def skip(session: Session, task_id: str) -> int:
    """Let builtin answer a task."""
    receipt = session.wiki.skip_task(task_id)
    return _report_receipt(session, receipt, success_message="builtin answered it.")


@command("cancel", tasks_group)
def cancel(session: Session) -> None:
    """Drop all pending work."""
    session.print_result(session.wiki.cancel_tasks(), ["Nothing is pending now."])


def _exchange_batch(
    session: Session,
    replies: "Replies | None",
    *,
    agent: str | None,
    size: int | None,
    finish: bool,
    delegate_checks: bool,
    compact: bool | None,
) -> int:
    """Submit the replies, if there are any, and print the next batch of tasks."""
    from citewiki.operations.agent import BATCH_SIZE

    if compact is None:
        # A program that reads JSON may give each task to a new model, so by default it gets them in full.
        compact = not session.as_json
    batch = session.wiki.take_tasks(
        replies,
        agent=agent or None,
        size=size or BATCH_SIZE,
        finish=finish,
        compact=compact,
        delegate_checks=delegate_checks,
    )
    session.print_result(batch, batch_lines(batch, delegates_checks=delegate_checks))
    return _batch_status(batch)


def _batch_status(batch: "Batch") -> int:
    committed = batch.landed
    if batch.refused:
        return FAILED
    if committed and (committed.count("failed") or committed.problems):
        return FAILED
    if committed and committed.pending == "review":
        return PENDING
    if batch.waiting or any(answer.proposal for answer in batch.answers):
        return PENDING
    return DONE


def _report_receipt(session: Session, receipt: "Receipt", *, success_message: str) -> int:
    session.print_result(receipt, _receipt_lines(receipt, success_message))
    return DONE if receipt.accepted else FAILED


def _receipt_lines(receipt: "Receipt", success_message: str) -> Iterator[str]:
    if receipt.accepted:
        yield success_message
    else:
        yield "Refused. The task stays open. Fix this and submit it again:"
    for problem in receipt.problems:
        yield escape_controls(f"- {problem}")
    if receipt.accepted:
        yield next_step("run `citewiki tasks next`.")
