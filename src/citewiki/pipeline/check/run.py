"""Taking what a model has written through the gate, with one repair for each passage that fails."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from citewiki.core.records.tasks import Task
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.gate import Gate
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.input.excerpts import Excerpts
from citewiki.pipeline.write.process_reply import Drafts, WriteResult
from citewiki.pipeline.write.repair import repair, repair_task
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.candidates import Author
from citewiki.pipeline.write.revisions.losses import apply_failures
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.store.schema import Schema


def check_drafts(runner: TaskRunner, drafts: Drafts) -> None:
    """Check the results of one round. Their tasks run side by side."""
    runner.map(partial(check_and_repair, runner), drafts.results)


def check_and_repair(runner: TaskRunner, result: WriteResult) -> None:
    request = result.request
    check_revisions(
        runner,
        request.citations,
        result.revisions,
        schema=request.schema,
        offered=request.excerpts,
        author=result.author,
    )


def check_revisions(
    runner: TaskRunner,
    citations: Citations,
    revisions: Sequence[Revision],
    *,
    schema: Schema,
    offered: Excerpts,
    author: Author,
    may_repair: Callable[[Task[WriteReply]], bool] | None = None,
) -> None:
    """Note the problem of each passage that fails even after its repair, which `may_repair` can refuse.

    `offered` has the sentences that the author was shown.
    """
    gate = Gate(runner, citations.view)
    gate.check(revisions)
    failing = [revision for revision in revisions if revision.failed and revision.will_be_stored]
    if failing:
        task = repair_task(citations, schema, failing, offered, author)
        if may_repair is None or may_repair(task):
            # Without its repair, a failed passage is left out, and the rest of its page is stored.
            with suppress(TaskFailedError):
                repair(runner, citations, task, failing, author)
            gate.check(failing)
    apply_failures(citations, revisions)
