"""A person's decisions."""

from collections.abc import Sequence

from citewiki.operations.curate import revoke as revoking
from citewiki.operations.curate.conflicts import ConflictInfo, DecideConflict, list_conflicts
from citewiki.operations.curate.decide import Decide
from citewiki.operations.curate.decisions import Decided, DecisionInfo
from citewiki.wiki.base import Base, needs


class Curating(Base):
    @needs("reader")
    def conflicts(self, *, candidates: bool = False) -> list[ConflictInfo]:
        """Where sources disagree. `candidates` adds the groups of close quotes that hold no conflict."""
        with self._reading() as view:
            return list_conflicts(view, candidates=candidates)

    @needs("reviewer")
    def settle(self, conflict: str, *, keep: str | None = None, note: str = "") -> ConflictInfo:
        """Decide a conflict for good. `keep` is the right answer's id, or a source that gives it."""
        return DecideConflict("settle", conflict, keep, note).run(self._context())

    @needs("reviewer")
    def dismiss(self, conflict: str, *, note: str = "") -> ConflictInfo:
        """Say for good that a conflict is none."""
        return DecideConflict("dismiss", conflict, note=note).run(self._context())

    @needs("reviewer")
    def merge(self, page: str, into: str, *, note: str = "") -> Decided:
        """Make two subjects one. `into` keeps its title and path."""
        return Decide("merge", (page, into, note)).run(self._context())

    @needs("reviewer")
    def split(
        self, page: str, name: str, *, sources: Sequence[str] = (), claims: Sequence[str] = (), note: str = ""
    ) -> Decided:
        """Give one of a page's names its own page, or give these sources and claims to a new name."""
        return Decide("split", (page, name, sources, claims, note)).run(self._context())

    @needs("reviewer")
    def rename(self, page: str, title: str, *, note: str = "") -> Decided:
        """Give a page a new title and path. Its old name and links still find it."""
        return Decide("rename", (page, title, note)).run(self._context())

    @needs("reviewer")
    def alias(self, page: str, name: str, *, note: str = "") -> Decided:
        """Give a page another name, and gather the mentions of that name."""
        return Decide("alias", (page, name, note)).run(self._context())

    @needs("reviewer")
    def retract(self, claim: str, *, source: str | None = None, note: str = "") -> Decided:
        """Take a claim out, with all that rests on it. `claim` is its id or its words."""
        return Decide("retract", (claim, source, note)).run(self._context())

    @needs("reviewer")
    def mark(
        self, source: str, standing: str | None, *, by: str | None = None, label: str = "", note: str = ""
    ) -> Decided:
        """`standing` is "superseded", perhaps `by` another source, or "less-trusted". None lifts both."""
        return Decide("mark", (source, standing, by, label, note)).run(self._context())

    @needs("reader")
    def decisions(self) -> list[DecisionInfo]:
        """The merges, retractions and other decisions that `revoke` can take back, oldest first."""
        with self._reading() as view:
            return revoking.list_decisions(view)

    @needs("reviewer")
    def revoke(self, decision: str) -> Decided:
        """Take a decision back, by its id."""
        return Decide("revoke", (decision,)).run(self._context())
