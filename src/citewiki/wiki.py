"""The one facade. It only delegates."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal

from citewiki.compile.create import create
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.compile.rebuild import Changed, rebuild
from citewiki.ingest import agent
from citewiki.ingest.gather import Steering
from citewiki.ingest.results import Ingested
from citewiki.ingest.run import ingest
from citewiki.lint.run import lint
from citewiki.lint.verify import Verified, verify
from citewiki.query import browse
from citewiki.query.answer import Answer, answer
from citewiki.query.check import Verdict, check
from citewiki.query.find import SearchHit, find
from citewiki.query.status import Status, status
from citewiki.records.findings import Finding
from citewiki.records.progress import Report, unreported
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
        self._choice = config.choose(self._vault, model, base_url, parallel, timeout)
        self._report = progress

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
    ) -> Ingested:
        """Add files and folders. With none, add what changed in `raw/`."""
        return ingest(self._desk(model), [Path(path) for path in paths], Steering(note, focus))

    def search(self, query: str, *, limit: int = 10, by: Literal["source"] | None = None) -> list[SearchHit]:
        with reading(self._vault, self._report) as view:
            return find(view, query, limit, by_source=by == "source")

    def query(self, question: str) -> Answer:
        return answer(self._desk(), question)

    def check(self, statement: str, evidence: str | None = None, *, rules_only: bool = False) -> Verdict:
        """Put a statement through the gate, against `evidence` or else against the wiki's sources."""
        return self.check_all([(statement, evidence)], rules_only=rules_only)[0]

    def check_all(
        self, cases: Iterable[tuple[str, str | None]], *, rules_only: bool = False
    ) -> list[Verdict]:
        return check(self._desk(), list(cases), rules_only=rules_only)

    def pages(self, type: str | None = None) -> list[browse.PageInfo]:
        with reading(self._vault, self._report) as view:
            return browse.list_pages(view, type)

    def show(self, page: str) -> str:
        """The Markdown of a page, named by title, alias or path."""
        with reading(self._vault, self._report) as view:
            return browse.show(self._vault, view, page)

    def claims(self, *, page: str | None = None, source: str | None = None) -> list[browse.ClaimInfo]:
        with reading(self._vault, self._report) as view:
            return browse.list_claims(self._vault, view, page, source)

    def status(self) -> Status:
        with reading(self._vault, self._report) as view:
            return status(
                self._vault, view, self._desk().replier("write"), agent.pending_origins(self._vault)
            )

    def lint(self) -> list[Finding]:
        return lint(self._vault)

    def verify(self) -> Verified:
        return verify(self._vault)

    def rebuild(self) -> Changed:
        """Make the index and all generated files anew from the ledger, with no model."""
        return rebuild(Desk(self._vault, config.Choice(), self._report))

    def next_task(self) -> agent.NextTask:
        """Move pending work on. It lands when no task is left."""
        return agent.next_task(self._vault, agent.agents_choice(self._choice), self._report)

    def submit_task(self, task_id: str, reply: str) -> agent.Receipt:
        """Answer a task with JSON text. A refused task stays open."""
        return agent.submit(self._vault, task_id, reply)

    def skip_task(self, task_id: str) -> agent.Receipt:
        """Let `builtin` answer a task."""
        return agent.skip(self._vault, task_id)

    def cancel_tasks(self) -> agent.Receipt:
        return agent.cancel(self._vault)

    def _desk(self, model: str | None = None) -> Desk:
        return Desk(self._vault, config.choose(self._vault, model) if model else self._choice, self._report)
