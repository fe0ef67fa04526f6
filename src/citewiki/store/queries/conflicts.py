"""Conflicts in the index.

Readers get a conflict as it stands today in their view: without the quotes that the view hides, and
as history where only outdated sources differ. Code that changes a conflict starts from `stored`.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from citewiki.core.records.conflicts import UNDECIDED, Answer, Conflict, State
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode, encode
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.store.view import FullView, View, cached_per_commit
from citewiki.text.standing import says_outdated

_ANY_CONFLICT_TAG = "disputed:"
_PAGE_COUNT_TAG = "conflict pages"
_CONFLICTS_PER_PAGE = 40
_OF_SOURCE = "id IN (SELECT conflict FROM sides WHERE source = ?)"


def put(index: Index, conflict: Conflict) -> None:
    _replace(index, conflict.id, conflict)


def drop(index: Index, conflict_id: str) -> None:
    _replace(index, conflict_id, None)


def stored(index: Index, conflict_id: str) -> Conflict | None:
    """Return the whole record, as the ledger holds it."""
    records = _records(index, "id = ?", conflict_id)
    return records[0] if records else None


def stored_of_source(index: Index, source_id: str) -> list[Conflict]:
    """Return the whole record of each conflict that quotes the source."""
    return _records(index, _OF_SOURCE, source_id)


def find(view: View, conflict_id: str) -> Conflict | None:
    view.read_tags.add(f"quoted in:{conflict_id}")
    conflicts = _select(view, "id = ?", conflict_id)
    return conflicts[0] if conflicts else None


def find_all(view: View) -> list[Conflict]:
    view.read_tags.add(_ANY_CONFLICT_TAG)
    return _select(view, "1")


def in_state(view: View, state: State, limit: int | None = None) -> list[Conflict]:
    """Return the conflicts that are stored in this state and still stand in it, by id."""
    view.read_tags.add(_ANY_CONFLICT_TAG)
    conflicts = []
    for conflict_id in view.index.column("SELECT id FROM conflicts WHERE state = ? ORDER BY id", state):
        conflicts += [
            conflict for conflict in _select(view, "id = ?", conflict_id) if conflict.state == state
        ]
        if len(conflicts) == limit:
            break
    return conflicts


def listed_sizes(view: View) -> dict[str, int]:
    """Return the number of quotes in each conflict that is not dismissed, by id."""
    if view.is_restricted:
        return _visible_sizes(view)
    return dict(view.index.rows("SELECT id, quotes FROM conflicts WHERE state != 'dismissed' ORDER BY id"))


def page_count(view: View) -> int:
    """Return how many pages the list of conflicts takes. It doubles, so that links seldom change."""
    view.read_tags.add(_PAGE_COUNT_TAG)
    if view.is_restricted:
        return _pages_for(len(_visible_sizes(view)))
    return _pages_for(_count_listed(view.index))


def of_source(view: View, source_id: str) -> list[Conflict]:
    view.read_tags.add(f"disputed:{source_id}")
    return _select(view, _OF_SOURCE, source_id)


def of_sources(view: View, sources: Collection[str]) -> list[Conflict]:
    view.read_tags.add(_ANY_CONFLICT_TAG)
    return _select(
        view, f"id IN (SELECT conflict FROM sides WHERE source IN {JSON_LIST})", as_json_list(sources)
    )


def touching(view: View, quotes: Collection[Quote]) -> list[Conflict]:
    """Return the conflicts with a side that shares its words with one of the quotes."""
    by_block: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_block.setdefault(quote.block, []).append(quote)
    view.read_tags |= {f"disputed:{block}" for block in by_block}
    in_same_blocks = _select(
        view, f"id IN (SELECT conflict FROM sides WHERE block IN {JSON_LIST})", as_json_list(by_block)
    )
    conflicts = []
    for conflict in in_same_blocks:
        if any(is_among(side, by_block.get(side.block, ())) for side in conflict.sides):
            conflicts.append(conflict)
    return conflicts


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
    """Return whether two quotes are from the same block, and one holds the other."""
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


def _select(view: View, condition: str, *arguments: object) -> list[Conflict]:
    conflicts = []
    for record in _records(view.index, condition, *arguments):
        conflict = view.visible_conflict(record)
        if conflict:
            view.read_tags.add(f"conflict:{conflict.id}")
            conflicts.append(_as_of_today(view, conflict))
    return conflicts


def _records(index: Index, condition: str, *arguments: object) -> list[Conflict]:
    records = index.column(f"SELECT record FROM conflicts WHERE {condition} ORDER BY id", *arguments)
    return [decode(Conflict, record) for record in records]


@cached_per_commit
def _visible_sizes(view: View) -> dict[str, int]:
    sizes = {}
    for record in _records(view.index, "state != 'dismissed'"):
        conflict = view.visible_conflict(record)
        if conflict:
            sizes[conflict.id] = len(conflict.sides)
    return sizes


def _count_listed(index: Index) -> int:
    return int(index.column("SELECT count(*) FROM conflicts WHERE state != 'dismissed'")[0])


def _pages_for(conflict_count: int) -> int:
    pages = 1
    while pages * _CONFLICTS_PER_PAGE < conflict_count:
        pages *= 2
    return pages


def _replace(index: Index, conflict_id: str, new: Conflict | None) -> None:
    old = stored(index, conflict_id)
    old_page_count = _pages_for(_count_listed(index))
    index.db.execute("DELETE FROM sides WHERE conflict = ?", (conflict_id,))
    index.db.execute("DELETE FROM conflicts WHERE id = ?", (conflict_id,))
    if new:
        row = (new.id, new.state, len(new.sides), encode(new))
        index.db.execute("INSERT INTO conflicts VALUES (?, ?, ?, ?)", row)
        sides = [(new.id, side.source, side.block) for side in new.sides]
        index.db.executemany("INSERT INTO sides VALUES (?, ?, ?)", sides)
    if old_page_count != _pages_for(_count_listed(index)):
        index.touched.add(_PAGE_COUNT_TAG)
    _touch(index, conflict_id, old, new)


def _touch(index: Index, conflict_id: str, old: Conflict | None, new: Conflict | None) -> None:
    """Leave the tags of the pages that may change. One more quote alters no page of the other sides."""
    index.touched |= {_ANY_CONFLICT_TAG, f"quoted in:{conflict_id}"}
    if old and new and _has_same_verdict(FullView(index), old, new):
        sides = _quotes_by_answer(old) ^ _quotes_by_answer(new)
    else:
        sides = _quotes_by_answer(old) | _quotes_by_answer(new)
        index.touched.add(f"conflict:{conflict_id}")
    for _, quote in sides:
        index.touched |= {f"disputed:{quote.source}", f"disputed:{quote.block}"}
    sources = as_json_list({quote.source for _, quote in sides})
    keys = index.column(f"SELECT DISTINCT key FROM filings WHERE source IN {JSON_LIST}", sources)
    index.touched |= {f"disputed on:{key}" for key in keys}


def _quotes_by_answer(conflict: Conflict | None) -> set[tuple[str, Quote]]:
    """Return each of the conflict's quotes with the id of its answer."""
    pairs: set[tuple[str, Quote]] = set()
    if conflict:
        for answer in conflict.answers:
            pairs.update((answer.id, quote) for quote in answer.quotes)
    return pairs


def _has_same_verdict(view: View, old: Conflict, new: Conflict) -> bool:
    """History rests on the standing of every side, so any change to it counts as a new verdict."""
    if (old.state, old.question, old.note, old.holding) != (new.state, new.question, new.note, new.holding):
        return False
    return _as_of_today(view, old).state == old.state == _as_of_today(view, new).state
