"""Batches of tasks as text, for an agent at a shell."""

import json
import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from citewiki.interfaces.cli.answers import tell_answer, tell_verdict
from citewiki.interfaces.cli.ingest import report
from citewiki.interfaces.cli.style import next_step, plain, some
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.agent import Batch
    from citewiki.operations.query.check import Verdict
    from citewiki.operations.query.results import Answer


def batch_lines(batch: "Batch", *, delegates: bool) -> Iterator[str]:
    if batch.accepted:
        yield f"Accepted the replies to {counted(batch.accepted, 'task')}."
    for task_id, problems in batch.refused.items():
        yield plain(f"Refused the reply to {task_id}. Fix this:")
        yield from (plain(f"- {problem}") for problem in problems)
    if batch.landed:
        yield from report(batch.landed)
    yield from result_lines(batch.answers, batch.verdicts)
    count = len(batch.tasks) + len(batch.delegated)
    if not count:
        yield plain(batch.waiting or "No task is left.")
        return
    yield plain(f"{counted(count, 'task')} for {batch.agent}, and {batch.left:,} more ready.")
    yield from part_lines(batch)
    for task_id in batch.delegated:
        yield f"\n## Task {task_id} (check)"
        command = f"citewiki tasks show {task_id}"
        yield f"Tell a fresh subagent: run `{command}`, read all its parts, and return only the JSON reply."
    # With its name, an agent is still known after its hold on a long task has run out.
    command = f"citewiki tasks answer - --agent {shlex.quote(batch.agent)}" + " --delegate-checks" * delegates
    command = plain(command)
    yield next_step(f'pipe {{"TASK_ID": REPLY, …}} into: {command}')
    if any(task.kind == "write" for task in batch.tasks):
        yield f"Or pipe plain Markdown, with any other keys as YAML front matter, into: {command} --task ID"
    if batch.tasks:
        yield "If you lack anything that a task refers to: citewiki tasks show ID"


def part_lines(batch: "Batch") -> Iterator[str]:
    if batch.instructions:
        yield "\n## Instructions"
    for key, text in batch.instructions.items():
        yield plain(f"({key}) {text}\n")
    for kind, schema in batch.reply_schemas.items():
        yield plain(f"## Reply schema of {kind}\n{_compact(schema)}")
    for task in batch.tasks:
        instructions = f"; instructions {', '.join(task.instructions)}" if task.instructions else ""
        yield plain(f"\n## Task {task.id} ({task.kind}{instructions})\n{_compact(task.input)}")
        if task.next_offset:
            command = f"citewiki tasks show {task.id} --from {task.next_offset}"
            command += f" --agent {shlex.quote(batch.agent)}" if batch.agent else ""
            yield plain(f"The input goes on. Read the rest before you answer: {command}")


def result_lines(answers: Iterable["Answer"], verdicts: Iterable["Verdict"]) -> Iterator[str]:
    for answer in answers:
        yield plain(f"\n## {answer.question}\n", bold=True)
        if answer.statements and answer.format in ("table", "slides"):
            yield plain(answer.markdown.rstrip())
        else:
            yield from tell_answer(answer)
        yield from some("note", answer.warnings)
        if answer.image:
            yield plain(f"Chart: {answer.image}")
        if answer.page:
            yield plain(f"Saved as {answer.page}")
    for verdict in verdicts:
        yield plain(f"\n## {verdict.statement}\n", bold=True)
        yield from tell_verdict(verdict)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
