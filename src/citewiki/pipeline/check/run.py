"""Taking what a model has written through the gate, with one repair for each passage that fails."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from citewiki.core.records.tasks import Task
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.gate import Gate
from citewiki.pipeline.write.process_reply import Drafts, WriteResult
from citewiki.pipeline.write.repair import repair, repair_task
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.losses import apply_failures


def check_drafts(runner: TaskRunner, drafts: Drafts) -> None:
    """Check the results of one round. Their tasks run side by side."""
    runner.map(partial(check_and_repair, runner), drafts.results)


def check_and_repair(
    runner: TaskRunner, result: WriteResult, *, may_repair: Callable[[Task[WriteReply]], bool] | None = None
) -> None:
    """Note the problem of each passage that fails even after its repair, which `may_repair` can refuse."""
    request = result.request
    citations = request.citations
    gate = Gate(runner, citations.view)
    gate.check(result.revisions)
    failing = [revision for revision in result.revisions if revision.failed and revision.will_be_stored]
    if failing:
        task = repair_task(citations, request.schema, failing, request.excerpts, result.author)
        if may_repair is None or may_repair(task):
            # Without its repair, a failed passage is left out, and the rest of its page is stored.
            with suppress(TaskFailedError):
                repair(runner, citations, task, failing, result.author)
            gate.check(failing)
    apply_failures(citations, result.revisions)
