"""Conflicts in the index.

Readers get a conflict as it stands today in their view: without the quotes that the view leaves out, and
as history where only outdated sources differ. Code that changes a conflict starts from `stored`.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from citewiki.records.conflicts import UNDECIDED, Answer, Conflict
from citewiki.records.sources import Quote
from citewiki.store.codec import decode, encode
from citewiki.store.index import EACH, Index, listed
from citewiki.store.view import View
from citewiki.text.standing import says_outdated

_ANY_CONFLICT = "disputed:"
_OF_SOURCE = "id IN (SELECT conflict FROM sides WHERE source = ?)"


def put(index: Index, conflict: Conflict) -> None:
    old = stored(index, conflict.id)
    _delete(index, conflict.id)
    index.db.execute("INSERT INTO conflicts VALUES (?, ?)", (conflict.id, encode(conflict)))
    rows = [(conflict.id, side.source, side.block) for side in conflict.sides]
    index.db.executemany("INSERT INTO sides VALUES (?, ?, ?)", rows)
    _touch(index, old, conflict)


def drop(index: Index, conflict: str) -> None:
    _touch(index, stored(index, conflict), None)
    _delete(index, conflict)


def stored(index: Index, conflict: str) -> Conflict | None:
    """Return the whole record, as the ledger holds it."""
    return next(iter(_records(index, "id = ?", conflict)), None)


def stored_of_source(index: Index, source: str) -> list[Conflict]:
    """Return the whole record of each conflict that quotes the source."""
    return _records(index, _OF_SOURCE, source)


def find(view: View, conflict: str) -> Conflict | None:
    return next(iter(_select(view, "id = ?", conflict)), None)


def every(view: View) -> list[Conflict]:
    view.read.add(_ANY_CONFLICT)
    return _select(view, "1")


def of_source(view: View, source: str) -> list[Conflict]:
    view.read.add(f"disputed:{source}")
    return _select(view, _OF_SOURCE, source)


def of_sources(view: View, sources: Collection[str]) -> list[Conflict]:
    view.read.add(_ANY_CONFLICT)
    return _select(view, f"id IN (SELECT conflict FROM sides WHERE source IN {EACH})", listed(sources))


def touching(view: View, quotes: Collection[Quote]) -> list[Conflict]:
    """Return the conflicts with a side that shares its words with one of the quotes."""
    by_block: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_block.setdefault(quote.block, []).append(quote)
    view.read |= {f"disputed:{block}" for block in by_block}
    near = _select(view, f"id IN (SELECT conflict FROM sides WHERE block IN {EACH})", listed(by_block))
    found = []
    for conflict in near:
        if any(is_among(side, by_block.get(side.block, ())) for side in conflict.sides):
            found.append(conflict)
    return found


def overruling(conflicts: Iterable[Conflict], quotes: Collection[Quote]) -> Conflict | None:
    """Return a conflict in which these quotes include a losing answer, and not the one that holds."""
    for conflict in conflicts:
        holding = conflict.holding
        if holding is None or is_given_by(holding, quotes):
            continue
        if any(is_given_by(answer, quotes) for answer in conflict.losing):
            return conflict
    return None


def is_given_by(answer: Answer, quotes: Iterable[Quote]) -> bool:
    """Return whether one of the quotes gives this answer."""
    return any(is_among(quote, answer.quotes) for quote in quotes)


def is_among(quote: Quote, quotes: Iterable[Quote]) -> bool:
    return any(overlap(quote, other) for other in quotes)


def overlap(one: Quote, other: Quote) -> bool:
    same_block = (one.source, one.block) == (other.source, other.block)
    return same_block and (one.text in other.text or other.text in one.text)


def is_in_force(view: View, answer: Answer) -> bool:
    """Return whether a source that is neither superseded nor withdrawn gives this answer."""
    for quote in answer.quotes:
        # While a removal is planned, a conflict may still quote the source that has gone.
        if view.find_source(quote.source) is None:
            continue
        standing = view.source(quote.source).metadata.standing
        if not says_outdated(standing) and not view.successors(quote.source):
            return True
    return False


def visible(view: View, conflict: Conflict) -> Conflict | None:
    """Return the conflict without the quotes that the view leaves out, or None if the view lacks it."""
    if not view.without:
        return conflict
    if not view.without.isdisjoint(conflict.saw):
        return None
    answers = []
    for answer in conflict.answers:
        quotes = tuple(quote for quote in answer.quotes if quote.source not in view.without)
        if quotes:
            answers.append(Answer(answer.id, quotes))
    conflict = replace(conflict, answers=tuple(answers))
    if conflict.holds and conflict.holding is None:
        conflict = replace(conflict, state="open", holds="", note="")
    return conflict if conflict.is_disagreement else None


def _as_of_today(view: View, conflict: Conflict) -> Conflict:
    """An undecided conflict is history unless sources in force give two different answers."""
    if conflict.state not in UNDECIDED:
        return conflict
    in_force = []
    for answer in conflict.answers:
        if is_in_force(view, answer):
            in_force.append(answer)
        if len(in_force) > 1:
            return conflict
    return replace(conflict, state="replaced", holds=in_force[0].id if in_force else "")


def _select(view: View, where: str, *arguments: object) -> list[Conflict]:
    found = []
    for record in _records(view.index, where, *arguments):
        if conflict := visible(view, record):
            found.append(_as_of_today(view, conflict))
    return found


def _records(index: Index, where: str, *arguments: object) -> list[Conflict]:
    records = index.column(f"SELECT record FROM conflicts WHERE {where} ORDER BY id", *arguments)
    return [decode(Conflict, record) for record in records]


def _delete(index: Index, conflict: str) -> None:
    index.db.execute("DELETE FROM sides WHERE conflict = ?", (conflict,))
    index.db.execute("DELETE FROM conflicts WHERE id = ?", (conflict,))


def _touch(index: Index, old: Conflict | None, new: Conflict | None) -> None:
    """Leave the tags of all pages that the change may alter."""
    sides = [*(old.sides if old else ()), *(new.sides if new else ())]
    sources = listed({side.source for side in sides})
    keys = index.column(f"SELECT DISTINCT key FROM filings WHERE source IN {EACH}", sources)
    index.touched |= {f"disputed:{side.source}" for side in sides}
    index.touched.add(_ANY_CONFLICT)
    index.touched |= {f"disputed:{side.block}" for side in sides}
    index.touched |= {f"disputed on:{key}" for key in keys}
