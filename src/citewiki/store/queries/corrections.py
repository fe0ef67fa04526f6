"""The corrections that people have made to a page."""

from citewiki.core.records.corrections import Correction
from citewiki.core.records.decisions import PageCorrection, oldest_first
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.store.codec import decode
from citewiki.store.queries.pages import owned_page_ids
from citewiki.store.view import View


def of_page(view: View, page: Page) -> list[Correction]:
    """Return the page's corrections, oldest first, with those of the pages that were merged into it."""
    page_ids = [page.id, *owned_page_ids(view.index, page.id, REDIRECT)]
    decisions = oldest_first(view.decisions(PageCorrection, about=page_ids))
    return [correction_of(decision) for decision in decisions]


def correction_of(decision: PageCorrection) -> Correction:
    return decode(Correction, decision.correction_json.encode())
