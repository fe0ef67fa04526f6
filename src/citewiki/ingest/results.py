"""What an ingest reports."""

from dataclasses import dataclass, field
from typing import Literal

from citewiki.compile.change import LeftOut
from citewiki.compile.publish import PageChanges
from citewiki.records.tasks import Usage

State = Literal["added", "updated", "unchanged", "pending", "failed"]


@dataclass(frozen=True)
class SourceOutcome:
    origin: str
    state: State
    id: str | None = None
    title: str | None = None
    text_path: str | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    sentences: int = 0
    filed: int = 0
    """How many of its sentences are quoted under a subject. All can be searched."""


@dataclass(frozen=True)
class Skipped:
    origin: str
    reason: str


@dataclass
class Ingested:
    sources: list[SourceOutcome] = field(default_factory=list)
    pages: PageChanges = field(default_factory=PageChanges)
    usage: Usage = Usage()
    model: str = ""
    skipped: list[Skipped] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def count(self, state: State) -> int:
        return sum(source.state == state for source in self.sources)

    def add_pages(self, more: PageChanges) -> None:
        created = {*self.pages.created, *more.created} - {*more.removed}
        updated = {*self.pages.updated, *more.updated} - created - {*more.removed}
        self.pages = PageChanges(
            sorted(created), sorted(updated), sorted({*self.pages.removed, *more.removed})
        )
