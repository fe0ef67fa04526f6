"""`tasks`: agent mode."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

import click

from citewiki.cli.adding import exit_status, report
from citewiki.cli.frame import DONE, FAILED, Session, command, main
from citewiki.cli.style import counted, next_step, plain

if TYPE_CHECKING:
    from citewiki.agent import Receipt


@main.group("tasks")
def tasks() -> None:
    """Be the model: take and answer the tasks of --model agent."""


@command("next", tasks)
def next_task(session: Session) -> int:
    """Print the next task. When none is left, the work lands."""
    import json

    found = session.wiki.next_task()

    def lines() -> Iterator[str]:
        if task := found.task:
            yield plain(f"Task {task.id} ({task.kind}), with {counted(found.open, 'task')} open", bold=True)
            yield plain(f"\n{task.instructions}\n\nInput: {json.dumps(task.input, ensure_ascii=False)}")
            yield plain(f"\nReply schema: {json.dumps(task.reply_schema)}")
            yield next_step(f"write the reply to a file, then citewiki tasks submit {task.id} FILE")
        else:
            yield from report(found.landed) if found.landed else ["No task is open."]

    session.finish(
        {"task": found.task, "open": found.open} | (vars(found.landed) if found.landed else {}), lines
    )
    return exit_status(found.landed) if found.landed else DONE


@command("list", tasks)
def list_tasks(session: Session) -> None:
    """Print all tasks that `next` has made ready, to answer several in one turn."""
    found = session.wiki.open_tasks()
    session.finish(
        {"tasks": found}, lambda: [*(f"{own.id} {own.kind}" for own in found), counted(len(found), "task")]
    )


@command("submit", tasks)
@click.argument("task_id", metavar="ID")
@click.argument("file", type=click.File("rb"))
def submit(session: Session, task_id: str, file: BinaryIO) -> int:
    """Answer a task with the JSON in FILE, or in standard input for -."""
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
        yield success if receipt.accepted else "Refused. The task stays open. Mend this and submit it again:"
        yield from (plain(f"- {problem}") for problem in receipt.problems)
        if receipt.accepted:
            yield next_step("citewiki tasks next")

    session.finish(receipt, lines)
    return DONE if receipt.accepted else FAILED
