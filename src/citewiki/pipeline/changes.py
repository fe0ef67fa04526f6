"""What a transaction has changed so far, for the code that only reads it."""

from dataclasses import dataclass, field

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Decision
from citewiki.core.records.documents import Block
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Source, SourceRecord
from citewiki.store.view import View


@dataclass
class PageChanges:
    """The paths of changed pages, without the indexes and the log."""

    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def followed_by(self, later: "PageChanges") -> "PageChanges":
        """Return what these changes and those of a later commit come to together."""
        created = {*self.created, *later.created}.difference(later.removed)
        updated = {*self.updated, *later.updated}.difference(created, later.removed)
        return PageChanges(sorted(created), sorted(updated), sorted({*self.removed, *later.removed}))


@dataclass(frozen=True)
class Changes:
    """The wiki before and after, and the staged records by id. Only its `Transaction` adds to it."""

    before: View
    after: View
    sources: dict[str, SourceRecord] = field(default_factory=dict)
    texts: dict[str, tuple[Block, ...]] = field(default_factory=dict)
    """The sources whose files in text/ are to be written."""
    removed_sources: dict[str, Source] = field(default_factory=dict)
    conflicts: dict[str, Conflict | None] = field(default_factory=dict)
    decisions: dict[str, Decision | None] = field(default_factory=dict)
    """Here and in `conflicts`, None stands for a record that is deleted."""
    dirty_pages: set[str] = field(default_factory=set)
    """The pages that must be rendered again."""
    dropped_pages: list[Page] = field(default_factory=list)

    @property
    def is_revision(self) -> bool:
        """Whether they bring a new version or conversion of a source, and no new source."""
        has_new_version = False
        for source_id, record in self.sources.items():
            old = self.before.find_source(source_id)
            if old is None:
                return False
            if (old.versions, old.converters) != (record.source.versions, record.source.converters):
                has_new_version = True
        return has_new_version
