"""Who a task's result is for. Shared prose is written from open claims, and each group's apart."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.core.roles import Actor
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.closed_sources import access_groups
from citewiki.store.view import View, sources_closed_to, view_hiding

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


def audience(transaction: Transaction, group: str = "") -> Audience:
    closed = {*sources_closed_to(transaction.index, Actor("", groups=frozenset([group])))}
    closed = closed.union(*map(transaction.runner.withheld, _KINDS))
    return Audience(view_hiding(transaction.index, closed) if closed else transaction.view, group)


def is_for_all(transaction: Transaction, saw: Iterable[str]) -> bool:
    """Whether every user may see a record that saw these sources."""
    return sources_closed_to(transaction.index, Actor("")).isdisjoint(saw)


def audiences(transaction: Transaction) -> list[Audience]:
    """All users first."""
    groups = access_groups(transaction.index)
    return [audience(transaction, group) for group in ("", *groups)]
