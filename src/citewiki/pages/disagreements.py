"""Conflicts on a page: opposing quotes with their dates and standing."""

from collections.abc import Collection, Sequence

from citewiki.pages.links import quote_link
from citewiki.pages.quoting import quoted, standing_of
from citewiki.pages.sheet import Entry, Piece, Sheet
from citewiki.records.conflicts import Conflict
from citewiki.records.pages import DISAGREEMENTS
from citewiki.records.sources import Quote
from citewiki.store import conflicts
from citewiki.text.escaping import escape

_BUDGET = 12_000
_ORDER = ("open", "qualified", "replaced", "source-error", "settled", "possible")


def note_disputes(sheet: Sheet, quotes: Collection[Quote]) -> None:
    """Call this first, so that a disputed quote is marked wherever the page shows or cites it."""
    found = [own for own in conflicts.touching(sheet.view, quotes) if own.state != "dismissed"]
    sheet.disputes += sorted(found, key=lambda own: _ORDER.index(own.state))


def add_disagreements(sheet: Sheet) -> None:
    """Folded below what a model has written on them, if anything."""
    is_discussed = any(f"#{DISAGREEMENTS}" in piece.keys for piece in sheet.pieces)
    entries = conflict_entries(sheet, sheet.disputes, folded=is_discussed)
    if is_discussed:
        sheet.overflow(DISAGREEMENTS, sheet.fill(entries, _BUDGET))
    else:
        sheet.listing(DISAGREEMENTS, entries, budget=_BUDGET)


def conflict_entries(
    sheet: Sheet, disputes: Sequence[Conflict], key: str = "conflict", *, folded: bool = False
) -> list[Entry]:
    entries = []
    for conflict in disputes:
        verdict = "" if _is_explained(conflict) else f"{sheet.say(f'state_{conflict.state}')}."
        title = " ".join(filter(None, (f"**{escape(conflict.question)}**", verdict, escape(conflict.note))))
        is_open = conflict.state in ("open", "possible")
        # Once a note says how it ended, the quotes are folded away.
        fold = "-" * (folded or (bool(conflict.note) and not is_open))
        group = Piece((f"{key}:{conflict.id}",), f"> [!{'warning' if is_open else 'note'}]{fold} {title}")
        entries += [
            Entry(f"{key}:{conflict.id}:{side.id}", _side(sheet, conflict, side), group)
            for side in conflict.sides
        ]
    return entries


def _is_explained(conflict: Conflict) -> bool:
    """The note then stands alone, and the state goes beside the quote that it befell."""
    return bool(conflict.note and conflict.holds) and conflict.state in ("replaced", "qualified")


def _side(sheet: Sheet, conflict: Conflict, side: Quote) -> str:
    source = sheet.view.source(side.source)
    if conflict.holding is None or side not in conflict.holding.quotes:
        fate = f"*{sheet.say(f'state_{conflict.state}')}*" * _is_explained(conflict)
    else:
        is_outdated = conflict.state != "settled" and sheet.view.successors(source.id)
        fate = "" if is_outdated else f"**{sheet.say('holds')}**"
    facts = (
        quote_link(source, side),
        escape(source.metadata.date),
        standing_of(sheet, source, linked=False),
        fate,
    )
    return f"{', '.join(filter(None, facts))}: {quoted(sheet, side)}"
