"""A page's corrections."""

from citewiki.core.records.corrections import Correction
from citewiki.core.records.decisions import CORRECT, Decision
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.store.codec import decode
from citewiki.store.index.senses import in_order
from citewiki.store.queries import decisions
from citewiki.store.view import View


def of_page(view: View, page: Page) -> list[Correction]:
    """Oldest first, with those of the pages that were merged into it."""
    ids = [
        page.id,
        *view.index.column('SELECT id FROM pages WHERE "of" = ? AND +type = ?', page.id, REDIRECT),
    ]
    return list(map(correction_of, in_order(decisions.about(view, CORRECT, ids))))


def correction_of(decision: Decision) -> Correction:
    return decode(Correction, decision.value.encode())
