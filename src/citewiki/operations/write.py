"""`write`, from a draft to its commit. It may wait for an agent's verdicts or for a reviewer."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from citewiki.llm.backends import builtin
from citewiki.operations import jobs
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.write.authored.files import parse_saved_draft, read_draft_file
from citewiki.pipeline.write.authored.run import NoJudgeError, Submission
from citewiki.pipeline.write.authored.shown_pages import checked_group
from citewiki.store.codec import encode
from citewiki.text.secrets.redaction import WITHHELD, Redactor


@dataclass
class Written(Outcome):
    """The result of submitting a draft."""

    accepted: bool = False
    """The wiki says what the draft does. It is false for a draft that is refused, and for one that waits."""


def write(
    context: RunContext, draft: str | PathLike[str], *, judge: str | None, page_type: str, access: str | None
) -> Written:
    """Check and commit a draft, which is Markdown or the path of a file. `judge` is None or "rules"."""
    if judge not in (None, "rules"):
        raise NoJudgeError
    original_text = _read_draft(draft)
    markdown = Redactor().text(original_text)
    submission = Submission(
        markdown,
        rules_only=judge == "rules" or context.models.by_kind.get("check") == builtin.NAME,
        page_type=page_type.encode(errors="replace").decode(),
        group=checked_group(context.vault.actor, access),
        for_agent=context.vault.for_agent,
    )
    parsed_draft, _ = parse_saved_draft(markdown)
    titles = ", ".join(page.title for page in parsed_draft.pages)
    runner = context.new_runner()
    job = jobs.Job(jobs.WRITE, (titles, submission.group, encode(submission).decode()))
    outcome = jobs.run(context, runner, job)
    result = Written(**vars(outcome), accepted=not (outcome.problems or outcome.pending))
    result.model = "rules" if submission.rules_only else runner.routing.model_name("check")
    if markdown != original_text:
        result.warnings.append(f"The draft holds a credential, which is replaced by “{WITHHELD}”.")
    return result


def _read_draft(draft: str | PathLike[str]) -> str:
    if isinstance(draft, str):
        return draft.encode(errors="replace").decode()
    with Path(draft).open("rb") as file:
        return read_draft_file(file, str(draft))
