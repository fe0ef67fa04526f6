"""The page changes of a user's own write, as far as they may see them."""

from citewiki.pipeline.transaction import Transaction
from citewiki.render.layouts.page_types import lay_out
from citewiki.store.view import View, view_for_user


def changes_in_view(transaction: Transaction, *stored: list[str]) -> tuple[list[str], ...]:
    """The paths created, updated and removed, as the user knows them. Call it before the index commits.

    A page that only closed sources had is new to them, and one may change in its closed part alone.
    """
    views = [
        view_for_user(own, transaction.vault.actor) for own in (transaction.before.index, transaction.index)
    ]
    if not any(view.is_restricted for view in views):
        return stored
    paths = [path for own in stored for path in own]
    old, new = ({card.path: card.id for path in paths for card in view.cards_of(path)} for view in views)
    kept = sorted(old.keys() & new.keys())
    updated = [
        own
        for own in kept
        if _text(transaction, views[0], old[own]) != _text(transaction, views[1], new[own])
    ]
    return sorted(new.keys() - old.keys()), updated, sorted(old.keys() - new.keys())


def _text(transaction: Transaction, view: View, page: str) -> list[str]:
    sheet = (shown := view.page(page)) and lay_out(shown, view, transaction.schema)
    return [piece.text for part in (sheet, *sheet.parts) for piece in part.pieces] if sheet else []
