"""Who a task's result is for. Shared prose is written from open claims, and each group's apart."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.core.roles import Actor
from citewiki.llm.runner import TaskRunner
from citewiki.store.queries.closed_sources import access_groups
from citewiki.store.view import View, sources_closed_to, view_hiding

_SHARED_KINDS = ("link", "reconcile", "write", "check")
"""The tasks that see several sources. A source that one of their models may not see is left out for all."""


@dataclass(frozen=True)
class Audience:
    """All users or one group, with the view from which their text is written."""

    view: View
    group: str = ""
    """It is empty for all users."""

    def owns(self, source_id: str) -> bool:
        source = self.view.find_source(source_id)
        return source is not None and source.access == self.group

    def wrote(self, saw: Iterable[str]) -> bool:
        """Return whether a record is the audience's own. A group also sees what is for everyone."""
        return self.is_concerned(*saw)

    def is_concerned(self, *source_ids: str) -> bool:
        """Return whether work on these sources is this audience's. What is open is done once, for all."""
        return not self.group or any(map(self.owns, source_ids))


def audience(view: View, runner: TaskRunner | None = None, group: str = "") -> Audience:
    """Return what the full `view` shows to a group, or to all users, and to the runner's models."""
    hidden = set(sources_closed_to(view.index, Actor("", groups=frozenset([group]))))
    if runner:
        for kind in _SHARED_KINDS:
            hidden |= runner.local_only_sources(kind)
    return Audience(view_hiding(view.index, hidden) if hidden else view, group)


def audiences(view: View, runner: TaskRunner) -> list[Audience]:
    """Return all users, and then each group that has a source."""
    groups = access_groups(view.index)
    return [audience(view, runner, group) for group in ("", *groups)]


def is_for_all(view: View, saw: Iterable[str]) -> bool:
    """Return whether every user may see a record that saw these sources."""
    return sources_closed_to(view.index, Actor("")).isdisjoint(saw)
