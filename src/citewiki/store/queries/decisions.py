"""Decisions in the index. Readers get them from `View.decisions`."""

from collections.abc import Collection

from citewiki.core.records.decisions import JOINING, AnyDecision, Decision, NewName, stored_kinds
from citewiki.store.codec import decode, encode
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.text.mentions import head

JOIN_BY_DECISION = "decision:"
"""With a decision's id after it, this stands in the `source` column of a join that a person made."""


def put(index: Index, decision: Decision) -> None:
    drop(index, decision.id)
    stored = decision.to_stored()
    index.db.execute("INSERT INTO decisions VALUES (?, ?, ?)", (stored.id, stored.kind, encode(stored)))
    index.db.executemany("INSERT INTO decided VALUES (?, ?)", [(stored.id, key) for key in stored.about])
    index.touched |= {f"decided:{key}" for key in stored.about}
    if isinstance(decision, JOINING):
        join = (decision.key, decision.other_key, JOIN_BY_DECISION + decision.id)
        index.db.execute("INSERT INTO joins VALUES (?1, ?2, ?3), (?2, ?1, ?3)", join)
    if isinstance(decision, NewName):
        given_name = (decision.other_key, decision.id, head(decision.other_key))
        index.db.execute("INSERT INTO given_names VALUES (?, ?, ?)", given_name)


def drop(index: Index, decision_id: str) -> None:
    keys = index.column("SELECT about FROM decided WHERE decision = ?", decision_id)
    index.touched |= {f"decided:{key}" for key in keys}
    index.db.execute("DELETE FROM joins WHERE source = ?", (JOIN_BY_DECISION + decision_id,))
    index.db.execute(
        f"DELETE FROM given_names WHERE key IN {JSON_LIST} AND decision = ?",
        (as_json_list(keys), decision_id),
    )
    index.db.execute("DELETE FROM decided WHERE decision = ?", (decision_id,))
    index.db.execute("DELETE FROM decisions WHERE id = ?", (decision_id,))


def find_decisions(
    index: Index, kind: type[AnyDecision], about: Collection[str] | None = None
) -> list[AnyDecision]:
    """Return the decisions of a class, by id. `about` limits them to those on one of these ids or keys."""
    # Rendering asks this of each source and name, and few have a decision. So a cheap test comes first.
    if about is not None and len(about) == 1 and not _has_decision(index, *about):
        return []
    conditions = ["1"]
    arguments: list[str] = []
    if kind is not Decision:
        arguments += stored_kinds(kind)
        placeholders = ", ".join("?" for _ in arguments)
        column = "kind" if about is None else "+kind"  # The plus sign keeps SQLite off the weaker index.
        conditions.append(f"{column} IN ({placeholders})")
    if about is not None:
        conditions.append(f"id IN (SELECT decision FROM decided WHERE about IN {JSON_LIST})")
        arguments.append(as_json_list(about))
    decisions = _select(index, " AND ".join(conditions), *arguments)
    return [decision for decision in decisions if isinstance(decision, kind)]


def decisions_giving_name(index: Index, key: str) -> list[Decision]:
    """Return the decisions in which a person gave the name that has this key."""
    return _select(index, "id IN (SELECT decision FROM given_names WHERE key = ?)", key)


def _has_decision(index: Index, key: str) -> bool:
    return bool(index.column("SELECT 1 FROM decided WHERE about = ? LIMIT 1", key))


def _select(index: Index, condition: str, *arguments: str) -> list[Decision]:
    records = index.column(f"SELECT record FROM decisions WHERE {condition} ORDER BY id", *arguments)
    return [decode(Decision, record) for record in records]
