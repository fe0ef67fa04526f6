"""`tasks`: agent mode."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from citewiki.interfaces.cli.frame import DONE, FAILED, PENDING, Command, Session, command, main
from citewiki.interfaces.cli.ingest import exit_status, report
from citewiki.interfaces.cli.style import next_step, plain
from citewiki.interfaces.cli.task_output import batch_lines, part_lines, result_lines
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.agent import Receipt, Replies


@main.group("tasks")
def tasks() -> None:
    """Be the model: take and answer the tasks of --model agent."""


_agent = click.option("--agent", metavar="NAME", help="Your name, where several agents share the work.")
_size = click.option("--size", type=click.IntRange(1), metavar="BYTES", help="Of what you get (29000).")


def _batch_options(function: Command) -> Command:
    finish = click.option("--finish", is_flag=True, help="Let builtin answer all that is left.")
    delegate = click.option(
        "--delegate-checks", is_flag=True, help="Give only the id of a check task, for a fresh subagent."
    )
    compact = click.option(
        "--compact/--whole",
        default=None,
        help="Leave out what you were sent before, or give each task in full, as --json does by default.",
    )
    return _agent(_size(finish(delegate(compact(function)))))


@command("take", tasks)
@_batch_options
def take(session: Session, **options: Any) -> int:
    """Take a batch of tasks, which no other agent then gets."""
    return _exchange(session, None, options)


@command("answer", tasks)
@click.argument("file", type=click.File("rb"))
@click.option("--task", "task_id", metavar="ID", help="FILE is this task's reply.  It may be Markdown.")
@_batch_options
def answer(session: Session, file: BinaryIO, task_id: str | None, **options: Any) -> int:
    """Answer many tasks, and take the next batch.

    FILE, or standard input for -, holds {"TASK_ID": REPLY, …}. For null, builtin replies.
    """
    from citewiki.text.decoding import decode_text

    text = decode_text(file.read())
    return _exchange(session, {task_id: text} if task_id else text, options)


@command("next", tasks)
@_agent
def next_task(session: Session, agent: str | None) -> int:
    """Print the next task. When none is left, the work lands."""
    import json

    found = session.wiki.next_task(agent=agent)

    def lines() -> Iterator[str]:
        results = list(result_lines(found.answers, found.verdicts))
        yield from results
        if task := found.task:
            yield plain(f"Task {task.id} ({task.kind}), with {counted(found.open, 'task')} open", bold=True)
            yield plain(f"\n{task.instructions}\n\nInput: {json.dumps(task.input, ensure_ascii=False)}")
            yield plain(f"\nReply schema: {json.dumps(task.reply_schema)}")
            yield next_step(f"write the reply to a file, then citewiki tasks submit {task.id} FILE")
        elif found.landed:
            yield from report(found.landed)
        elif not results:
            yield "No task is open."

    result = {"task": found.task, "open": found.open, "answers": found.answers, "verdicts": found.verdicts}
    session.finish(result | (vars(found.landed) if found.landed else {}), lines)
    if any(answer.proposal for answer in found.answers):
        return PENDING
    return exit_status(found.landed) if found.landed else DONE


@command("list", tasks)
def list_tasks(session: Session) -> None:
    """List the tasks that are ready, whoever holds them."""
    found = session.wiki.open_tasks()
    session.finish(
        {"tasks": found}, lambda: [*(f"{own.id} {own.kind}" for own in found), counted(len(found), "task")]
    )


@command("show", tasks)
@click.argument("task_id", metavar="ID")
@click.option("--from", "offset", type=click.IntRange(0), default=0, help="As the last part gave it.")
@click.option("--agent", metavar="NAME", help="With --from: go on with what this agent's batch began.")
@_size
def show(session: Session, task_id: str, offset: int, agent: str | None, size: int | None) -> None:
    """Print one task with nothing left out, or the rest of one that a batch had no room for."""
    from citewiki.operations.agent import BATCH_SIZE

    batch = session.wiki.show_task(task_id, agent=agent, offset=offset, size=size or BATCH_SIZE)
    if session.as_json and not offset:
        session.finish({"task": session.wiki.open_task(task_id)}, tuple)
    else:
        session.finish({"task": batch.tasks[0]}, lambda: part_lines(batch))


@command("submit", tasks)
@click.argument("task_id", metavar="ID")
@click.argument("file", type=click.File("rb"))
def submit(session: Session, task_id: str, file: BinaryIO) -> int:
    """Answer a task with FILE, or standard input for -: JSON, or Markdown for write."""
    from citewiki.text.decoding import decode_text

    return _receipt(session, session.wiki.submit_task(task_id, decode_text(file.read())), "Accepted.")


@command("skip", tasks)
@click.argument("task_id", metavar="ID")
def skip(session: Session, task_id: str) -> int:
    """Let builtin answer a task."""
    return _receipt(session, session.wiki.skip_task(task_id), "builtin answered it.")


@command("cancel", tasks)
def cancel(session: Session) -> None:
    """Drop all pending work."""
    session.finish(session.wiki.cancel_tasks(), lambda: ["Nothing is pending now."])


def _receipt(session: Session, receipt: "Receipt", success: str) -> int:
    def lines() -> Iterator[str]:
        yield success if receipt.accepted else "Refused. The task stays open. Fix this and submit it again:"
        yield from (plain(f"- {problem}") for problem in receipt.problems)
        if receipt.accepted:
            yield next_step("citewiki tasks next")

    session.finish(receipt, lines)
    return DONE if receipt.accepted else FAILED


def _exchange(session: Session, replies: "Replies | None", options: dict[str, Any]) -> int:
    """A program that reads JSON may give each task to a new model, so it gets them whole unless it asks."""
    if options["compact"] is None:
        options["compact"] = not session.as_json
    batch = session.wiki.take_tasks(replies, **{name: value for name, value in options.items() if value})
    session.finish(batch, lambda: batch_lines(batch, delegates=options["delegate_checks"]))
    if batch.refused or (batch.landed and (batch.landed.count("failed") or batch.landed.problems)):
        return FAILED
    is_held = batch.landed and batch.landed.pending == "review"
    return PENDING if batch.waiting or is_held or any(answer.proposal for answer in batch.answers) else DONE
