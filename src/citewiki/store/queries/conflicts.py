"""Conflicts in the index.

Readers get a conflict as it stands today in their view: without the quotes that the view leaves out, and
as history where only outdated sources differ. Code that changes a conflict starts from `stored`.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from citewiki.core.records.conflicts import UNDECIDED, Answer, Conflict, State
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode, encode
from citewiki.store.index import JSON_LIST, Index, listed
from citewiki.store.view import View
from citewiki.store.view.base import remembered
from citewiki.text.standing import says_outdated

_ANY_CONFLICT = "disputed:"
_PAGE_COUNT = "conflict pages"
_CONFLICTS_PER_PAGE = 40
_OF_SOURCE = "id IN (SELECT conflict FROM sides WHERE source = ?)"


def put(index: Index, conflict: Conflict) -> None:
    _replace(index, conflict.id, conflict)


def drop(index: Index, conflict: str) -> None:
    _replace(index, conflict, None)


def stored(index: Index, conflict: str) -> Conflict | None:
    """Return the whole record, as the ledger holds it."""
    return next(iter(_records(index, "id = ?", conflict)), None)


def stored_of_source(index: Index, source: str) -> list[Conflict]:
    """Return the whole record of each conflict that quotes the source."""
    return _records(index, _OF_SOURCE, source)


def find(view: View, conflict: str) -> Conflict | None:
    view.read_tags.add(f"quoted in:{conflict}")
    return next(iter(_select(view, "id = ?", conflict)), None)


def find_all(view: View) -> list[Conflict]:
    view.read_tags.add(_ANY_CONFLICT)
    return _select(view, "1")


def in_state(view: View, state: State, limit: int | None = None) -> list[Conflict]:
    """Return those that are stored in this state and still stand in it, in the order of their ids."""
    view.read_tags.add(_ANY_CONFLICT)
    found = []
    for conflict_id in view.index.column("SELECT id FROM conflicts WHERE state = ? ORDER BY id", state):
        found += [conflict for conflict in _select(view, "id = ?", conflict_id) if conflict.state == state]
        if len(found) == limit:
            break
    return found


def listed_sizes(view: View) -> dict[str, int]:
    """Return the number of quotes in each conflict that is not dismissed, by id."""
    if view.hidden_sources:
        return _visible_sizes(view)
    return dict(
        view.index.db.execute("SELECT id, quotes FROM conflicts WHERE state != 'dismissed' ORDER BY id")
    )


def page_count(view: View) -> int:
    """Return how many pages the list of conflicts takes. It doubles, so that links seldom change."""
    view.read_tags.add(_PAGE_COUNT)
    return _pages_for(len(_visible_sizes(view)) if view.hidden_sources else _count_listed(view.index))


def of_source(view: View, source: str) -> list[Conflict]:
    view.read_tags.add(f"disputed:{source}")
    return _select(view, _OF_SOURCE, source)


def of_sources(view: View, sources: Collection[str]) -> list[Conflict]:
    view.read_tags.add(_ANY_CONFLICT)
    return _select(view, f"id IN (SELECT conflict FROM sides WHERE source IN {JSON_LIST})", listed(sources))


def touching(view: View, quotes: Collection[Quote]) -> list[Conflict]:
    """Return the conflicts with a side that shares its words with one of the quotes."""
    by_block: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_block.setdefault(quote.block, []).append(quote)
    view.read_tags |= {f"disputed:{block}" for block in by_block}
    near = _select(view, f"id IN (SELECT conflict FROM sides WHERE block IN {JSON_LIST})", listed(by_block))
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
    if not view.hidden_sources:
        return conflict
    if not view.hidden_sources.isdisjoint(conflict.saw):
        return None
    answers = []
    for answer in conflict.answers:
        quotes = tuple(quote for quote in answer.quotes if quote.source not in view.hidden_sources)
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
            view.read_tags.add(f"conflict:{conflict.id}")
            found.append(_as_of_today(view, conflict))
    return found


def _records(index: Index, where: str, *arguments: object) -> list[Conflict]:
    records = index.column(f"SELECT record FROM conflicts WHERE {where} ORDER BY id", *arguments)
    return [decode(Conflict, record) for record in records]


@remembered
def _visible_sizes(view: View) -> dict[str, int]:
    records = (visible(view, record) for record in _records(view.index, "state != 'dismissed'"))
    return {conflict.id: len(conflict.sides) for conflict in records if conflict}


def _count_listed(index: Index) -> int:
    return int(index.column("SELECT count(*) FROM conflicts WHERE state != 'dismissed'")[0])


def _pages_for(conflicts: int) -> int:
    pages = 1
    while pages * _CONFLICTS_PER_PAGE < conflicts:
        pages *= 2
    return pages


def _replace(index: Index, conflict_id: str, new: Conflict | None) -> None:
    old = stored(index, conflict_id)
    pages = _pages_for(_count_listed(index))
    index.db.execute("DELETE FROM sides WHERE conflict = ?", (conflict_id,))
    index.db.execute("DELETE FROM conflicts WHERE id = ?", (conflict_id,))
    if new:
        row = (new.id, new.state, len(new.sides), encode(new))
        index.db.execute("INSERT INTO conflicts VALUES (?, ?, ?, ?)", row)
        sides = [(new.id, side.source, side.block) for side in new.sides]
        index.db.executemany("INSERT INTO sides VALUES (?, ?, ?)", sides)
    if pages != _pages_for(_count_listed(index)):
        index.touched.add(_PAGE_COUNT)
    _touch(index, conflict_id, old, new)


def _touch(index: Index, conflict_id: str, old: Conflict | None, new: Conflict | None) -> None:
    """Leave the tags of the pages that may change. One more quote alters no page of the other sides."""
    index.touched |= {_ANY_CONFLICT, f"quoted in:{conflict_id}"}
    if old and new and _has_same_verdict(View(index), old, new):
        sides = _placed(old) ^ _placed(new)
    else:
        sides = _placed(old) | _placed(new)
        index.touched.add(f"conflict:{conflict_id}")
    for _, quote in sides:
        index.touched |= {f"disputed:{quote.source}", f"disputed:{quote.block}"}
    sources = listed({quote.source for _, quote in sides})
    keys = index.column(f"SELECT DISTINCT key FROM filings WHERE source IN {JSON_LIST}", sources)
    index.touched |= {f"disputed on:{key}" for key in keys}


def _placed(conflict: Conflict | None) -> set[tuple[str, Quote]]:
    answers = conflict.answers if conflict else ()
    return {(answer.id, quote) for answer in answers for quote in answer.quotes}


def _has_same_verdict(view: View, old: Conflict, new: Conflict) -> bool:
    """History rests on the standing of every side, so any change to it counts as a new verdict."""
    if (old.state, old.question, old.note, old.holding) != (new.state, new.question, new.note, new.holding):
        return False
    return _as_of_today(view, old).state == old.state == _as_of_today(view, new).state
