"""The one facade. It only delegates."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal

from citewiki import agent
from citewiki.compile.budget import Budget
from citewiki.compile.create import create
from citewiki.compile.desk import AGENT, Desk
from citewiki.compile.opening import reading
from citewiki.compile.outcome import Outcome
from citewiki.compile.rebuild import Changed, rebuild
from citewiki.curate.conflicts import ConflictInfo, dismiss, list_conflicts, settle
from citewiki.curate.suggest import Suggestion, suggest
from citewiki.export import Exported, ExportFormat, export
from citewiki.ingest.gather import Steering
from citewiki.ingest.rehearsal import Rehearsal
from citewiki.ingest.results import Ingested
from citewiki.ingest.run import ingest
from citewiki.lint.run import lint
from citewiki.lint.verify import Verified, verify
from citewiki.query.asker import Asker
from citewiki.query.asking import Asking
from citewiki.query.browse import ClaimInfo, PageInfo, list_claims, list_pages, show
from citewiki.query.chat import Chat
from citewiki.query.check import Case, Verdict, check
from citewiki.query.context import Context
from citewiki.query.find import SearchHit
from citewiki.query.results import Answer, Format
from citewiki.query.scoping import Filters
from citewiki.query.status import Status, status
from citewiki.records.findings import Finding
from citewiki.records.progress import Report, unreported
from citewiki.refresh import jobs
from citewiki.store import config
from citewiki.store.vault import Vault

StrPath = str | PathLike[str]


class Wiki:
    """A vault, found from `path` upward.

    `model` and the arguments after it default to the environment and the user's config, and then to
    `builtin`. `progress` is called as long work goes on.
    """

    def __init__(
        self,
        path: StrPath = ".",
        *,
        model: str | None = None,
        base_url: str | None = None,
        parallel: int | None = None,
        timeout: float | None = None,
        progress: Report = unreported,
    ) -> None:
        self._vault = Vault.find(Path(path))
        self._connection = (base_url, parallel, timeout)
        self._choice = config.choose(self._vault, model, *self._connection)
        self._report = progress
        self._asker = Asker(self._vault, self._choice, progress)

    @classmethod
    def init(cls, path: StrPath = ".", *, preset: str = "general", git: bool = True) -> "Wiki":
        """Make a vault, or open the one that is there."""
        return cls(create(Path(path), preset=preset, use_git=git).vault.root)

    @property
    def root(self) -> Path:
        return self._vault.root

    def ingest(
        self,
        *paths: StrPath,
        model: str | None = None,
        note: str | None = None,
        focus: str | None = None,
        dry_run: bool = False,
        max_cost: float | None = None,
        price: tuple[float, float] | None = None,
        password: str = "",
        read_images: bool = False,
        again: bool = False,
        fetch_timeout: float = 120,
    ) -> Ingested:
        """Add files, folders and addresses. With none, add what changed in `raw/`.

        `max_cost` is in dollars. `price` gives them for a million tokens in and out, where the model's
        list price is not known or not yours.
        """
        choice = config.choose(self._vault, model, *self._connection) if model else self._choice
        desk = (Rehearsal if dry_run else Desk)(self._vault, choice, self._report, Budget(max_cost, price))
        return ingest(desk, paths, Steering(note, focus, password, read_images, again, fetch_timeout))

    def refresh(self, *, max_cost: float | None = None, price: tuple[float, float] | None = None) -> Outcome:
        """Redo what is stale, or what a change of schema or model touches."""
        return self._asker.renew(
            jobs.run(self._desk(Budget(max_cost, price)), jobs.Job("refresh")), Budget(max_cost, price)
        )

    def compare(self, one: str, other: str) -> Outcome:
        """Keep a page that compares two subjects or sources."""
        return jobs.run(self._desk(), jobs.Job("compare", (one, other)))

    def steer(self, page: str, instruction: str, *, theme: bool = False) -> Outcome:
        """Keep a standing instruction for a page. A name that has no page starts a theme."""
        return jobs.run(self._desk(), jobs.Job("theme" if theme else "steer", (page, instruction)))

    def suggest_schema(self) -> Suggestion:
        return suggest(self._prompt_desk())

    def conflicts(self, *, candidates: bool = False) -> list[ConflictInfo]:
        with reading(self._vault, self._report) as view:
            return list_conflicts(view, candidates=candidates)

    def settle(self, conflict: str, *, keep: str | None = None, note: str = "") -> ConflictInfo:
        """Decide a conflict for good. `keep` names the source that is right."""
        return settle(self._keyless_desk(), conflict, keep=keep, note=note)

    def dismiss(self, conflict: str, *, note: str = "") -> ConflictInfo:
        """Say for good that a conflict is none."""
        return dismiss(self._keyless_desk(), conflict, note=note)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        by: Literal["source"] | None = None,
        filters: Filters | None = None,
    ) -> list[SearchHit]:
        return self._asker.search(query, limit, filters or Filters(), by_source=by == "source")

    @property
    def search_warnings(self) -> list[str]:
        """Which local models are off, and why."""
        return self._asker.meaning.off

    def query(
        self, question: str, *, save: bool = False, format: Format = "text", filters: Filters | None = None
    ) -> Answer:
        return self._asker.query(Asking(question, format, filters or Filters()), save=save)

    def context(self, question: str, *, tokens: int = 2_000, filters: Filters | None = None) -> Context:
        """The best cited material for another program's prompt."""
        return self._asker.context(question, tokens, filters or Filters())

    def chat(self, *, filters: Filters | None = None) -> Chat:
        return Chat(self._asker, filters or Filters())

    def export(self, format: ExportFormat, target: StrPath) -> Exported:
        """Write the wiki for other tools, into a folder or a file."""
        with reading(self._vault, self._report) as view:
            return export(self._vault, view, format, Path(target), self._report)

    def check(self, statement: str, evidence: str | None = None, *, rules_only: bool = False) -> Verdict:
        """Put a statement through the gate, against `evidence` or else against the wiki's sources."""
        return self.check_all([(statement, evidence)], rules_only=rules_only)[0]

    def check_all(
        self,
        cases: Iterable[tuple[str, str | None] | tuple[str, str | None, str]],
        *,
        rules_only: bool = False,
    ) -> list[Verdict]:
        """Each case is a statement, its evidence or None, and optionally the evidence's title."""
        return check(self._prompt_desk(), [Case(*case) for case in cases], rules_only=rules_only)

    def pages(self, type: str | None = None) -> list[PageInfo]:
        with reading(self._vault, self._report) as view:
            return list_pages(view, type)

    def show(self, page: str) -> str:
        """The Markdown of a page, named by title, alias or path."""
        with reading(self._vault, self._report) as view:
            return show(self._vault, view, page)

    def claims(self, *, page: str | None = None, source: str | None = None) -> list[ClaimInfo]:
        with reading(self._vault, self._report) as view:
            return list_claims(self._vault, view, page, source)

    def status(self) -> Status:
        with reading(self._vault, self._report) as view:
            return status(self._vault, view, self._desk().replier("write"), agent.pending_work(self._vault))

    def lint(self) -> list[Finding]:
        return lint(self._vault)

    def verify(self) -> Verified:
        return verify(self._vault)

    def rebuild(self) -> Changed:
        """Make the index and all generated files anew from the ledger, with no model."""
        return rebuild(self._keyless_desk())

    def next_task(self) -> agent.NextTask:
        """Move pending work on. It lands when no task is left."""
        return agent.next_task(self._vault, self._choice, self._report)

    def open_tasks(self) -> list[agent.OpenTask]:
        """All tasks that `next_task` has made ready. They can be answered in any order."""
        return agent.open_tasks(self._vault)

    def submit_task(self, task_id: str, reply: str) -> agent.Receipt:
        """Answer a task with JSON text. A refused task stays open."""
        return agent.submit(self._vault, task_id, reply)

    def skip_task(self, task_id: str) -> agent.Receipt:
        """Let `builtin` answer a task."""
        return agent.skip(self._vault, task_id)

    def cancel_tasks(self) -> agent.Receipt:
        return agent.cancel(self._vault)

    def _desk(self, budget: Budget | None = None) -> Desk:
        return Desk(self._vault, self._choice, self._report, budget)

    def _prompt_desk(self) -> Desk:
        """For a command that answers at once, and so cannot wait for an agent."""
        waits = AGENT in (self._choice.model, *self._choice.by_kind.values())
        return self._keyless_desk() if waits else self._desk()

    def _keyless_desk(self) -> Desk:
        return Desk(self._vault, config.Choice(), self._report)
