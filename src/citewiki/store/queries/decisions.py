"""Decisions in the index."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from citewiki.core.records.decisions import JOINING, NAMING, Decision
from citewiki.store.codec import decode, encode
from citewiki.store.index import JSON_LIST, Index, listed
from citewiki.text.mentions import head

if TYPE_CHECKING:
    from citewiki.store.view.base import BaseView

BY_PERSON = "decision:"
"""With a decision's id, it stands for the source of a join."""


def put(index: Index, decision: Decision) -> None:
    drop(index, decision.id)
    index.db.execute("INSERT INTO decisions VALUES (?, ?, ?)", (decision.id, decision.kind, encode(decision)))
    index.db.executemany("INSERT INTO decided VALUES (?, ?)", [(decision.id, own) for own in decision.about])
    index.touched |= {f"decided:{own}" for own in decision.about}
    if decision.kind in JOINING and len(decision.about) == 2:
        row = (*decision.about, BY_PERSON + decision.id)
        index.db.execute("INSERT INTO joins VALUES (?1, ?2, ?3), (?2, ?1, ?3)", row)
    if decision.kind in NAMING:
        rows = [(key, decision.id, head(key)) for key in decision.about[1:2]]
        index.db.executemany("INSERT INTO given_names VALUES (?, ?, ?)", rows)


def drop(index: Index, decision: str) -> None:
    concerned = index.column("SELECT about FROM decided WHERE decision = ?", decision)
    index.touched |= {f"decided:{own}" for own in concerned}
    index.db.execute("DELETE FROM joins WHERE source = ?", (BY_PERSON + decision,))
    index.db.execute(
        f"DELETE FROM given_names WHERE key IN {JSON_LIST} AND decision = ?", (listed(concerned), decision)
    )
    index.db.execute("DELETE FROM decided WHERE decision = ?", (decision,))
    index.db.execute("DELETE FROM decisions WHERE id = ?", (decision,))


def every(view: "BaseView") -> list[Decision]:
    return _select(view, "1")


def of_kind(view: "BaseView", kind: str) -> list[Decision]:
    return _select(view, "kind = ?", kind)


def about(view: "BaseView", kind: str, concerned: Collection[str]) -> list[Decision]:
    view.read_tags |= {f"decided:{own}" for own in concerned}
    where = f"+kind = ? AND id IN (SELECT decision FROM decided WHERE about IN {JSON_LIST})"
    return _select(view, where, kind, listed(concerned))


def concerning(view: "BaseView", concerned: Collection[str]) -> list[Decision]:
    """Of any kind."""
    view.read_tags |= {f"decided:{own}" for own in concerned}
    return _select(
        view, f"id IN (SELECT decision FROM decided WHERE about IN {JSON_LIST})", listed(concerned)
    )


def _select(view: "BaseView", where: str, *arguments: object) -> list[Decision]:
    records = view.index.column(f"SELECT record FROM decisions WHERE {where} ORDER BY id", *arguments)
    decisions = (decode(Decision, record) for record in records)
    return [decision for decision in decisions if view.hidden_sources.isdisjoint(decision.saw)]
