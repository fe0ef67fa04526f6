"""The other pages whose titles a writer is told, so that it can link to them."""

from collections.abc import Sequence

from citewiki.core.records.pages import OVERVIEW, THEME
from citewiki.pipeline.write.input.updates import PageUpdate
from citewiki.store.view import View

MAIN_SUBJECTS = 10
"""The overview draws on this many of the subjects with the most claims."""
_MOST_TARGETS = 30

LinkTargets = dict[str, frozenset[str]]
"""By title, the sources that a reader of that title would learn of."""


def link_targets(view: View, group: Sequence[PageUpdate]) -> LinkTargets:
    """Return the pages that share quotes with the group, and for the overview the main pages and themes."""
    targets: LinkTargets = {}
    if any(update.page.type == OVERVIEW for update in group):
        for card in view.busiest_subjects(MAIN_SUBJECTS):
            targets[card.title] = _title_provenance(view, card.title)
        for theme in view.pages_of_type(THEME):
            targets[theme.title] = frozenset(theme.saw)

    quote_ids: set[str] = set()
    for update in group:
        quote_ids.update(quote.id for quote in update.new_claims.quotes)
    for key in dict.fromkeys(view.keys_of_quotes(quote_ids)):
        if related := view.card(key):
            targets[related.title] = _title_provenance(view, related.title)

    offered_titles = {update.revision.title for update in group}
    titles = [title for title in targets if title not in offered_titles]
    return {title: targets[title] for title in titles[:_MOST_TARGETS]}


def _title_provenance(view: View, title: str) -> frozenset[str]:
    return frozenset(view.sources_naming(title)[:1])
