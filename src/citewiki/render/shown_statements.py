"""The statements that a reader of a page sees, for all that reads a page without laying it out."""

from dataclasses import replace

from citewiki.core.records.pages import Page
from citewiki.render.overruled import as_it_holds
from citewiki.store.view import View


def as_shown(view: View, page: Page) -> Page:
    """Return the page without the passages that are overruled, or that a person deleted or rewrote."""
    page = as_it_holds(view, page)
    gone = set(page.personal.deleted)
    for note in page.personal.notes:
        if not note.columns:  # The other cells of an edited row still show.
            gone.update(note.replaces)
    statements = tuple(statement for statement in page.statements if statement.id not in gone)
    return replace(page, statements=statements)
