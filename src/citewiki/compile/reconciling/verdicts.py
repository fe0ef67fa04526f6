"""A replier's finding as a conflict. Code checks its words and its state."""

from citewiki import builtin
from citewiki.compile.change import Change, LeftOut
from citewiki.compile.reconciling.asking import Hearing
from citewiki.compile.reconciling.groups import oldest_first
from citewiki.grounding import rules
from citewiki.grounding.reading.passage import read
from citewiki.grounding.reading.words import letters
from citewiki.records.conflicts import Conflict, State
from citewiki.records.ids import derive_id
from citewiki.records.notes import is_note
from citewiki.records.pages import StatementKind
from citewiki.records.reconciling import FoundConflict
from citewiki.records.sources import Quote
from citewiki.store.view import View
from citewiki.text.sentences import one_line

NEUTRAL_QUESTION = "Which of these holds?"


def verdict(change: Change, hearing: Hearing, found: FoundConflict) -> Conflict:
    numbered = dict(enumerate(hearing.quotes, 1))
    sides = tuple(oldest_first(change.view, (numbered[n] for n in set(found.sides or numbered))))
    conflict = conflict_id(sides)
    if hearing.by == builtin.NAME:
        saw = tuple(sorted({side.source for side in sides}))
        holds = replacing_note(change.view, sides)
        return Conflict(
            conflict, "replaced" if holds else "possible", found.question, sides, hearing.by, saw, holds
        )
    holder = numbered.get(found.holds or 0)
    state = _state(change.view, hearing, found, sides, holder)
    question = _checked(change, found.question, "question", sides) or NEUTRAL_QUESTION
    note = _checked(change, found.note, "inference", sides) if state == found.state else ""
    holds = holder.id if holder and state not in ("open", "possible") else ""
    return Conflict(conflict, state, question, sides, hearing.by, hearing.saw, holds, note)


def conflict_id(sides: tuple[Quote, ...], *more: str) -> str:
    return derive_id(*sorted(side.id for side in sides), *more)


def replacing_note(view: View, sides: tuple[Quote, ...]) -> str:
    """The side that is in force, if all are notes and the others were replaced. That needs no judge."""
    in_force = [side for side in sides if not view.successors(side.source)]
    are_notes = all(is_note(view.source(side.source)) for side in sides)
    return in_force[0].id if are_notes and len({side.source for side in in_force}) == 1 else ""


def _state(
    view: View, hearing: Hearing, found: FoundConflict, sides: tuple[Quote, ...], holder: Quote | None
) -> State:
    """A date alone never makes a claim `replaced`: a source must supersede another, or say what changed."""
    if found.state in ("open", "possible", "qualified"):
        return found.state
    if holder is None:
        return "open"
    if found.state == "replaced":
        forerunners = {source.id for source in view.predecessors(holder.source)}
        supersedes = any(side.source in forerunners for side in sides)
        return "replaced" if supersedes or _is_stated(found.grounds, hearing) else "open"
    return found.state


def _is_stated(grounds: str, hearing: Hearing) -> bool:
    """Whether the words stand in what the model was shown, and are more than a date."""
    passage = read(grounds)
    if not any(
        word.is_content and word.text.isalpha() and not passage.in_date(word.start) for word in passage.words
    ):
        return False
    shown = [*hearing.sections.values(), *(f"{quote.before} {quote.text}" for quote in hearing.quotes)]
    return any(letters(grounds) in letters(text) for text in shown)


def _checked(change: Change, text: str, kind: StatementKind, sides: tuple[Quote, ...]) -> str:
    if not (text := one_line(text)):
        return ""
    reason = rules.objection(text, [change.view.evidence(side) for side in sides], kind=kind)
    if reason:
        change.left_out.append(LeftOut(change.view.source(sides[-1].source).page_path, text, reason))
    return "" if reason else text
