"""The statements that a reader of a page sees, for code that reads a page without laying it out."""

from dataclasses import replace

from citewiki.core.records.pages import Page
from citewiki.render.overruled import replace_overruled_statements
from citewiki.store.view import View


def keep_shown_statements(view: View, page: Page) -> Page:
    """Return the page without the passages that are overruled, or that a person deleted or rewrote."""
    page = replace_overruled_statements(view, page)
    removed_ids = set(page.personal.deleted)
    for note in page.personal.notes:
        if not note.columns:  # The other cells of an edited row still show.
            removed_ids.update(note.replaces)
    statements = tuple(statement for statement in page.statements if statement.id not in removed_ids)
    return replace(page, statements=statements)
