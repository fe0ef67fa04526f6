"""Who a task's result is for. Shared prose is written from open claims, and each group's apart."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.access import Actor
from citewiki.compile.change import Change
from citewiki.store.view import View
from citewiki.store.view.base import closed_to

_KINDS = ("link", "reconcile", "write", "check")


@dataclass(frozen=True)
class Audience:
    view: View
    group: str = ""
    """Empty for all users."""

    def owns(self, source: str) -> bool:
        own = self.view.find_source(source)
        return own is not None and own.access == self.group

    def wrote(self, saw: Iterable[str]) -> bool:
        """Whether a record in this view is the audience's own. A group also sees what is for everyone."""
        return self.is_concerned(*saw)

    def is_concerned(self, *sources: str) -> bool:
        """What rests on open sources alone is done once, for all users."""
        return not self.group or any(map(self.owns, sources))


def audience(change: Change, group: str = "") -> Audience:
    closed = {*closed_to(change.index, Actor("", groups=frozenset([group])))}
    closed = closed.union(*map(change.desk.withheld, _KINDS))
    return Audience(View(change.index, closed) if closed else change.view, group)


def is_for_all(change: Change, saw: Iterable[str]) -> bool:
    """Whether every user may see a record that saw these sources."""
    return closed_to(change.index, Actor("")).isdisjoint(saw)


def narrowed(change: Change, audience: Audience) -> Change:
    """The same change, for a step that may read only what the audience sees."""
    narrow = copy.copy(change)
    narrow.view = audience.view
    return narrow


def audiences(change: Change) -> list[Audience]:
    """All users first."""
    groups = change.index.column("SELECT DISTINCT access FROM sources WHERE access != '' ORDER BY access")
    return [audience(change, group) for group in ("", *groups)]
