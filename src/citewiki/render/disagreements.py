"""What a page shows of the conflicts that concern it: links to the list, and no losing quote."""

from collections.abc import Collection, Sequence

from citewiki.core.records.conflicts import UNDECIDED
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.render.layouts.conflict_list import conflict_link, list_path
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.store.queries import conflicts
from citewiki.store.view import View

_MOST_LINKS = 5


def note_disputes(sheet: PageLayout, quotes: Collection[Quote]) -> None:
    """Note the conflicts over the quotes that the page shows or cites. Call this first."""
    for conflict in conflicts.touching(sheet.view, quotes):
        if conflict.state != "dismissed":
            sheet.disputes.append(conflict)


def add_disagreements(sheet: PageLayout) -> None:
    """Add one line of links to the noted conflicts. A source's page links to all that quote the source."""
    noted = list(sheet.disputes)
    if sheet.page.type == SOURCE:
        noted += conflicts.of_source(sheet.view, sheet.page.of)
    by_id = {conflict.id: conflict for conflict in noted if conflict.state != "dismissed"}
    sheet.disputes[:] = sorted(
        by_id.values(), key=lambda conflict: (conflict.state not in UNDECIDED, conflict.question, conflict.id)
    )
    if not by_id or "disagreements" in sheet.leave_out:
        return
    # Prose has told what is decided, so a written page names only the questions that are still open.
    named = [
        conflict for conflict in sheet.disputes if conflict.state in UNDECIDED or not sheet.page.statements
    ]
    named = named[:_MOST_LINKS] or sheet.disputes[:1]
    links = [conflict_link(sheet.view, conflict) for conflict in named]
    if len(by_id) > len(named):
        more = sheet.words["continued"].format(count=len(by_id) - len(named))
        links.append(page_link(list_path(sheet.view), more))
    sheet.add("conflicts", f"*{sheet.say('disagreements')}:* {' · '.join(links)}")


def is_overruled(sheet: PageLayout, quote: Quote) -> bool:
    """Return whether the quote holds a losing answer of a noted conflict."""
    return conflicts.overruling(sheet.disputes, [quote]) is not None


def giving_way(sheet: PageLayout, quotes: dict[str, list[Quote]]) -> dict[str, list[Quote]]:
    """Return the quotes by source, with the quote that holds in place of each losing one."""
    kept: dict[str, list[Quote]] = {}
    lost = {}
    for source, group in quotes.items():
        for quote in group:
            conflict = conflicts.overruling(sheet.disputes, [quote])
            if conflict and any(quote.text in side.text for side in conflict.sides):
                lost[conflict.id] = conflict.holding
            else:
                kept.setdefault(source, []).append(quote)
    for holding in filter(None, lost.values()):
        if not any(conflicts.is_given_by(holding, group) for group in kept.values()):
            kept.setdefault(holding.quotes[0].source, []).append(holding.quotes[0])
    return kept


def without_losing(view: View, quotes: Sequence[Quote]) -> list[Quote]:
    """Return the quotes in their order, with the one that holds in the place of each losing one."""
    disputes = [conflict for conflict in conflicts.touching(view, quotes) if conflict.state != "dismissed"]
    standing: dict[str, Quote] = {}
    for quote in quotes:
        conflict = conflicts.overruling(disputes, [quote])
        if conflict is None or conflict.holding is None:
            standing.setdefault(quote.id, quote)
            continue
        told = (other for other in quotes if conflicts.is_given_by(conflict.holding, [other]))
        holding = next(told, conflict.holding.quotes[0])
        standing.setdefault(holding.id, holding)
    return list(standing.values())


def fit_to_lead(sheet: PageLayout, quotes: dict[str, list[Quote]]) -> dict[str, list[Quote]]:
    """Return the quotes by source, without any that holds a losing answer."""
    fit = {}
    for source, group in quotes.items():
        if standing := [quote for quote in group if not is_overruled(sheet, quote)]:
            fit[source] = standing
    return fit
