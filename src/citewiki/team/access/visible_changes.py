"""The page changes of a user's own commit, as far as they may see them."""

from collections.abc import Iterable

from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.transaction import Transaction
from citewiki.render.layouts.page_types import lay_out
from citewiki.store.schema import Schema
from citewiki.store.view import View, view_for_user


def visible_changes(transaction: Transaction, pages: PageChanges) -> PageChanges:
    """Return the changes as the user knows the pages. The index must not be committed yet.

    A page that only closed sources had is new to them, and one may change in its closed part alone.
    """
    before = view_for_user(transaction.before.index, transaction.vault.actor)
    after = transaction.users_view()
    if not before.is_restricted and not after.is_restricted:
        return pages
    paths = [*pages.created, *pages.updated, *pages.removed]
    old_ids = _page_ids_by_path(before, paths)
    new_ids = _page_ids_by_path(after, paths)
    updated = []
    for path in sorted(old_ids.keys() & new_ids.keys()):
        old_texts = _texts(before, transaction.schema, old_ids[path])
        new_texts = _texts(after, transaction.schema, new_ids[path])
        if old_texts != new_texts:
            updated.append(path)
    return PageChanges(
        created=sorted(new_ids.keys() - old_ids.keys()),
        updated=updated,
        removed=sorted(old_ids.keys() - new_ids.keys()),
    )


def _page_ids_by_path(view: View, stored_paths: Iterable[str]) -> dict[str, str]:
    """A restricted view may know a page by another path, or as several pages."""
    page_ids = {}
    for path in stored_paths:
        for card in view.cards_of(path):
            page_ids[card.path] = card.id
    return page_ids


def _texts(view: View, schema: Schema, page_id: str) -> list[str]:
    page = view.page(page_id)
    if page is None:
        return []
    layout = lay_out(page, view, schema)
    texts: list[str] = []
    for part in (layout, *layout.parts):
        texts += [fragment.text for fragment in part.fragments]
    return texts
