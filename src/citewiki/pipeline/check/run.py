"""Taking what the writer has drafted through the gate."""

from functools import partial

from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.write.process_reply import Drafts, verify


def check_drafts(runner: TaskRunner, drafts: Drafts) -> None:
    """Mark each passage that fails, after its one repair. The tasks of all drafts run side by side."""
    runner.each(partial(verify, runner), drafts.results)
