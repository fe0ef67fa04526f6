"""What a view leaves out, and what it has read."""

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from citewiki.core.records.sources import Source
from citewiki.core.roles import Actor
from citewiki.store.index import Index, listed

CLOSED = "closed"
"""The kind of decision that says to which group a source was closed. It outlives the source."""
_AUDIENCES_KEPT = 16

Method = TypeVar("Method", bound=Callable[..., Any])
Memory = dict[Hashable, Any]


def sources_closed_to(index: Index, actor: Actor | None) -> frozenset[str]:
    """The sources that a user may not see, with those that were closed to them when they were removed."""
    if actor is None or actor.role == "admin":
        return frozenset()
    memory = _memory(index, CLOSED, actor.groups)
    if CLOSED not in memory:
        memory[CLOSED] = frozenset(
            index.column(
                "SELECT id FROM sources WHERE access != ''"
                " AND access NOT IN (SELECT value FROM json_each(?1))"
                " UNION ALL SELECT about FROM decisions JOIN decided ON decision = id WHERE kind = ?2"
                " AND json_extract(CAST(record AS TEXT), '$.value') NOT IN (SELECT value FROM json_each(?1))"
                " AND about NOT IN (SELECT id FROM sources)",
                listed(actor.groups),
                CLOSED,
            )
        )
    closed: frozenset[str] = memory[CLOSED]
    return closed


def remembered(function: Method) -> Method:
    """For what a restricted view works out. It leaves no tags, so the full view must not rely on it."""

    @wraps(function)
    def recall(view: "BaseView", *arguments: Hashable) -> Any:
        memory, key = view.memory, (function, *arguments)
        if key not in memory:
            memory[key] = function(view, *arguments)
        return memory[key]

    return cast(Method, recall)


def asked_once(function: Method) -> Method:
    """For what a layout asks again and again. The view that keeps the answer has its tags too."""

    @wraps(function)
    def recall(view: "BaseView", argument: str) -> Any:
        if view.answers[0] != view.index.db.total_changes:
            view.answers = (view.index.db.total_changes, {})
        answers, key = view.answers[1], (function, argument)
        if key not in answers:
            answers[key] = function(view, argument)
        return answers[key]

    return cast(Method, recall)


class BaseView:
    def __init__(self, index: Index, hidden_sources: Collection[str] = ()) -> None:
        self.index = index
        self.hidden_sources = frozenset(hidden_sources)
        self.read_tags: set[str] = set()
        self.answers: tuple[int, Memory] = (-1, {})
        self._orders: dict[str, dict[tuple[str, str], int]] = {}
        self._decoded: dict[bytes, Source] = {}
        self._memory: tuple[int, Memory] = (-1, {})
        self._audience: tuple[Hashable, ...] = (self.hidden_sources,)
        """Views that are alike in this work out the same things."""

    @property
    def memory(self) -> Memory:
        """It is empty again once the index has changed."""
        if self._memory[0] != self.index.db.total_changes:
            self._memory = (self.index.db.total_changes, _memory(self.index, *self._audience))
        return self._memory[1]

    def _rows(self, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
        """Rows whose first column is a source in this view."""
        return [row for row in self.index.db.execute(sql, arguments) if row[0] not in self.hidden_sources]

    def _meets_closed(self, sql: str, *arguments: object) -> bool:
        """Whether the first column names a source that is left out."""
        return any(row[0] in self.hidden_sources for row in self.index.db.execute(sql, arguments))


def _memory(index: Index, *audience: Hashable) -> Memory:
    """All who read one commit with the same rights share it, so a server works each thing out once."""
    if index.db.total_changes or not index.db.in_transaction:
        return {}
    return _shared(*index.column("SELECT value FROM stamp"), *audience)


@lru_cache(2 * _AUDIENCES_KEPT)
def _shared(*_: Hashable) -> Memory:
    return {}
