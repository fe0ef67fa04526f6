"""Pages that a user asks for, and the schema that shapes them."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Literal

from citewiki.llm.routing import AGENT
from citewiki.operations.curate.suggest.run import Suggestion, suggest
from citewiki.operations.refresh import correct as correcting
from citewiki.operations.refresh import jobs
from citewiki.operations.refresh import write as authoring
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.write.authored.files import read_draft_file
from citewiki.pipeline.write.authored.run import NoJudgeError
from citewiki.wiki.base import Base, needs


class WritingPages(Base):
    @needs("contributor")
    def compare(self, one: str, other: str) -> Outcome:
        """Keep a page that compares two subjects or sources."""
        return self._run_job(jobs.Job("compare", (one, other)))

    @needs("contributor")
    def steer(self, page: str, instruction: str, *, theme: bool = False) -> Outcome:
        """Keep a standing instruction for a page. A name that has no page starts a theme."""
        return self._run_job(jobs.Job("theme" if theme else "steer", (page, instruction)))

    @needs("reviewer")
    def write(
        self,
        draft: str | PathLike[str],
        *,
        judge: Literal["rules"] | None = None,
        type: str | None = None,
        access: str | None = None,
        model: str | None = None,
    ) -> authoring.Written:
        """Check pages of cited Markdown, each under its `# Title`, and land all or nothing.

        `draft` is the Markdown itself, or the `Path` of a file. A refused one gives `problems`. `type` is
        that of new pages, and `access` the group that the draft is for.
        """
        if judge not in (None, "rules"):
            raise NoJudgeError
        if not isinstance(draft, str):
            with Path(draft).open("rb") as file:
                draft = read_draft_file(file, str(draft))
        return authoring.write(
            self._context(model), draft, rules_only=judge == "rules", page_type=type or "", access=access
        )

    @needs("reviewer")
    def correct(
        self,
        page: str,
        instruction: str,
        *,
        dry_run: bool = False,
        approve: Callable[[correcting.Corrected], bool] | None = None,
    ) -> correcting.Corrected:
        """Have a model correct a page. `approve` sees the diff first, and says whether to apply it."""
        return correcting.correct(self._context(), page, instruction, dry_run=dry_run, approve=approve)

    @needs("reviewer")
    def suggest_schema(self) -> Suggestion:
        """Propose edits to `AGENTS.md`, as a diff. The file is not changed."""
        context = self._context()
        # The command answers at once, and so cannot wait for an agent.
        has_agent = AGENT in (context.models.model, *context.models.by_kind.values())
        return suggest(context.without_models() if has_agent else context)
