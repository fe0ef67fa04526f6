"""A person's decisions."""

from collections.abc import Sequence

from citewiki.operations.curate import claims as claiming
from citewiki.operations.curate import mark as marking
from citewiki.operations.curate import names
from citewiki.operations.curate import revoke as revoking
from citewiki.operations.curate import split as splitting
from citewiki.operations.curate.conflicts import ConflictInfo, dismiss, list_conflicts, settle
from citewiki.operations.curate.decisions import Decided, DecisionInfo, decide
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
        return settle(self._keyless_desk(), conflict, keep=keep, note=note)

    @needs("reviewer")
    def dismiss(self, conflict: str, *, note: str = "") -> ConflictInfo:
        """Say for good that a conflict is none."""
        return dismiss(self._keyless_desk(), conflict, note=note)

    @needs("reviewer")
    def merge(self, page: str, into: str, *, note: str = "") -> Decided:
        """Make two subjects one. `into` keeps its title and path."""
        return decide(self._keyless_desk(), "merge", names.merge, page, into, note)

    @needs("reviewer")
    def split(
        self, page: str, name: str, *, sources: Sequence[str] = (), claims: Sequence[str] = (), note: str = ""
    ) -> Decided:
        """Give one of a page's names its own page, or give these sources and claims to a new name."""
        return decide(self._keyless_desk(), "split", splitting.split, page, name, sources, claims, note)

    @needs("reviewer")
    def rename(self, page: str, title: str, *, note: str = "") -> Decided:
        """Give a page a new title and path. Its old name and links still find it."""
        return decide(self._keyless_desk(), "rename", names.rename, page, title, note)

    @needs("reviewer")
    def alias(self, page: str, name: str, *, note: str = "") -> Decided:
        """Give a page another name, and gather the mentions of that name."""
        return decide(self._keyless_desk(), "alias", names.alias, page, name, note)

    @needs("reviewer")
    def retract(self, claim: str, *, source: str | None = None, note: str = "") -> Decided:
        """Take a claim out, with all that rests on it. `claim` is its id or its words."""
        return decide(self._keyless_desk(), "retract", claiming.retract, claim, source, note)

    @needs("reviewer")
    def mark(
        self, source: str, standing: str | None, *, by: str | None = None, label: str = "", note: str = ""
    ) -> Decided:
        """`standing` is "superseded", perhaps `by` another source, or "less-trusted". None lifts both."""
        return decide(self._keyless_desk(), "mark", marking.mark, source, standing, by, label, note)

    @needs("reader")
    def decisions(self) -> list[DecisionInfo]:
        """The merges, retractions and other decisions that `revoke` can take back, oldest first."""
        with self._reading() as view:
            return revoking.list_decisions(view)

    @needs("reviewer")
    def revoke(self, decision: str) -> Decided:
        """Take a decision back, by its id."""
        return decide(self._keyless_desk(), "revoke", revoking.revoke, decision)
