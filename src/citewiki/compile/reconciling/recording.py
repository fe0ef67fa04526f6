"""Entering a verdict among the conflicts that stand. A person outranks a model, and a model `builtin`."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki import builtin
from citewiki.compile.audiences import is_for_all
from citewiki.compile.change import Change
from citewiki.compile.reconciling.asking import Hearing
from citewiki.compile.reconciling.groups import count_shared, oldest_first
from citewiki.compile.reconciling.verdicts import NEUTRAL_QUESTION, conflict_id, replacing_note, verdict
from citewiki.compile.siblings import are_of_siblings
from citewiki.grounding.reading.passage import read
from citewiki.records.conflicts import PERSON, Conflict
from citewiki.records.sources import Quote
from citewiki.store import conflicts
from citewiki.store.view import View
from citewiki.text.names import folded_words

_SAME_QUESTION = 0.6


def record_all(change: Change, hearings: Sequence[Hearing]) -> None:
    for hearing in hearings:
        _withdraw_guesses(change, hearing)
    for hearing in hearings:
        for found in hearing.found:
            conflict = verdict(change, hearing, found)
            if not are_of_siblings(change.view, conflict.sides):
                record(change, conflict)


def _withdraw_guesses(change: Change, hearing: Hearing) -> None:
    """Drop what `builtin` held possible among quotes that a model has now judged."""
    for old in conflicts.touching(change.view, hearing.quotes):
        is_judged = old.by == builtin.NAME != hearing.by and count_shared(hearing.quotes, old.sides) > 1
        if is_judged and not _is_wider(change, old, hearing.saw):
            change.drop_conflict(old)


def record(change: Change, new: Conflict) -> None:
    for old in conflicts.touching(change.view, new.sides):
        if _rank(old) > _rank(new) or _is_wider(change, old, new.saw):
            new = _beyond(old, new)
    if len({side.source for side in new.sides}) < 2:
        return
    for old in _kin(change.view, new):
        if _rank(old) == _rank(new) and _is_one_question(old, new) and not _is_wider(change, old, new.saw):
            change.drop_conflict(old)
            new = _joined(change.view, old, new)
    if conflicts.find(View(change.index), new.id):
        new = replace(new, id=conflict_id(new.sides, new.question))
    change.put_conflict(new)


def _is_wider(change: Change, old: Conflict, saw: tuple[str, ...]) -> bool:
    """What saw a closed source must not change a conflict that all users see, or they would lose it."""
    return is_for_all(change, old.saw) and not is_for_all(change, saw)


def _kin(view: View, new: Conflict) -> list[Conflict]:
    """The conflicts that share a side with it, or a source and a model's very question."""
    kin = conflicts.touching(view, new.sides)
    if new.by != builtin.NAME and new.question != NEUTRAL_QUESTION:
        others = (own for side in new.sides for own in conflicts.of_source(view, side.source))
        kin += [own for own in others if own.question == new.question]
    return list({own.id: own for own in kin}.values())


def _rank(conflict: Conflict) -> int:
    return {builtin.NAME: 0, PERSON: 2}.get(conflict.by, 1)


def _beyond(decided: Conflict, new: Conflict) -> Conflict:
    """Of the sides that were decided, or that repeat those, one is enough to set against new ones."""
    said = [folded_words(side.text) for side in decided.sides]
    known = [s for s in new.sides if count_shared(decided.sides, [s]) or folded_words(s.text) in said]
    if len(known) < 2:
        return new
    kept = next((side for side in known if side.id == decided.holds), known[0])
    sides = tuple(side for side in new.sides if side == kept or side not in known)
    new = replace(new, id=conflict_id(sides), sides=sides)
    return _reopened(new) if new.holds and new.holds not in {side.id for side in sides} else new


def _is_one_question(old: Conflict, new: Conflict) -> bool:
    ours, theirs = ({word.stem for word in read(own.question).words if word.is_content} for own in (old, new))
    is_alike = len(ours & theirs) >= _SAME_QUESTION * len(ours | theirs)
    return is_alike or count_shared(old.sides, new.sides) > 1


def _joined(view: View, old: Conflict, new: Conflict) -> Conflict:
    """The new verdict stands if it saw or supersedes every side, or agrees with the old. Else it is open."""
    unseen: list[Quote] = [side for side in old.sides if not count_shared(new.sides, [side])]
    joined = replace(
        new,
        id=old.id,
        question=new.question if old.question == NEUTRAL_QUESTION else old.question,
        sides=tuple(oldest_first(view, [*new.sides, *unseen])),
        saw=tuple(sorted({*old.saw, *new.saw})),
    )
    if new.by == builtin.NAME and "replaced" in (old.state, new.state):
        holds = replacing_note(view, joined.sides)
        return replace(joined, state="replaced" if holds else "possible", holds=holds)
    holders = (side.source for side in new.sides if side.id == new.holds)
    superseded = {source.id for holder in holders for source in view.predecessors(holder)}
    if all(side.source in superseded for side in unseen):
        return joined
    if old.state != new.state:
        return _reopened(joined)
    if old.holds not in {side.id for side in unseen}:
        return joined
    if new.holds in {side.id for side in old.sides}:
        return replace(joined, holds=old.holds, note=old.note)
    return _reopened(joined)


def _reopened(conflict: Conflict) -> Conflict:
    return replace(conflict, state="open", holds="", note="")
