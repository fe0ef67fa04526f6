"""Pages that a writer starts: a subject that no source has earned a page, or a theme."""

from dataclasses import replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import THEME, Page
from citewiki.pipeline.pages.assign import new_subject_page
from citewiki.pipeline.pages.themes import new_theme
from citewiki.pipeline.transaction import Transaction
from citewiki.store.view import View
from citewiki.text.names import name_key

_LONGEST_TITLE = 100


def title_problem(title: str) -> str | None:
    """Return why a new page may not have this title, or None if it may."""
    if not name_key(title) or len(title) > _LONGEST_TITLE:
        return f"a title needs a letter or a digit, and has up to {_LONGEST_TITLE} characters"
    return None


def start_page(
    transaction: Transaction, view: View, title: str, page_type: str, saw: tuple[str, ...]
) -> Page:
    """Return the page to store, which the audience's `view` lacked when it was written.

    Two tasks of one operation may start the same theme, and then share it.

    Where closed sources alone have a subject of this name, its page gets the passages, as it would
    if an open source named the subject.
    """
    if page_type == THEME:
        card = view.card_titled(title)
        if card and card.type == THEME and (started := transaction.view.page(card.id)):
            return started
        page = new_theme(transaction, title, [title])
        while transaction.view.page(page.id):
            page = replace(page, id=derive_id(page.id))
        return replace(page, saw=saw)
    key = view.key_of(title, page_type)
    card = transaction.view.card(key)
    stored = transaction.view.page(card.id) if card else None
    if stored:
        return replace(stored, saw=saw, started_as=title)
    page = new_subject_page(transaction, key, title, page_type)
    return replace(page, type=page_type, of=key, keys=(key,), saw=saw, started_as=title)
