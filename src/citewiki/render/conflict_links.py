"""The line of a page that links to the conflicts that concern it."""

from collections.abc import Collection

from citewiki.core.records.conflicts import UNDECIDED, Conflict
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.render.layouts.conflict_list import conflict_link, conflict_list_path
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.store.queries import conflicts

_MAX_LINKS = 5


def collect_conflicts(layout: PageLayout, quotes: Collection[Quote]) -> None:
    """Give the layout the conflicts over the quotes that it shows or cites. Call this before using them."""
    for conflict in conflicts.touching(layout.view, quotes):
        if conflict.state != "dismissed":
            layout.conflicts.append(conflict)


def add_conflict_links(layout: PageLayout) -> None:
    """Add one line of links to the collected conflicts. A source's page links to all that quote it."""
    collected = list(layout.conflicts)
    if layout.page.type == SOURCE:
        collected += conflicts.of_source(layout.view, layout.page.of)
    conflicts_by_id = {conflict.id: conflict for conflict in collected if conflict.state != "dismissed"}
    # The list is changed in place because the page's overflow parts share it.
    layout.conflicts[:] = sorted(conflicts_by_id.values(), key=_undecided_first)
    if not layout.conflicts or "disagreements" in layout.leave_out:
        return
    linked = _choose_conflicts_to_link(layout)
    links = [conflict_link(layout.view, conflict) for conflict in linked]
    unlinked_count = len(layout.conflicts) - len(linked)
    if unlinked_count:
        links.append(page_link(conflict_list_path(layout.view), layout.more_label(unlinked_count)))
    layout.add("conflicts", f"*{layout.translate('disagreements')}:* {' · '.join(links)}")


def _choose_conflicts_to_link(layout: PageLayout) -> list[Conflict]:
    candidates = layout.conflicts
    if layout.page.statements:
        # The prose has told what is decided, so a written page names only the questions that are still open.
        candidates = [conflict for conflict in candidates if conflict.state in UNDECIDED]
    return candidates[:_MAX_LINKS] or layout.conflicts[:1]


def _undecided_first(conflict: Conflict) -> tuple[bool, str, str]:
    return conflict.state not in UNDECIDED, conflict.question, conflict.id
