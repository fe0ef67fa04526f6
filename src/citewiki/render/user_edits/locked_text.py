"""What people did to a page, for a writer that must leave it as it is."""

from dataclasses import dataclass

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import code_keys, passage_key
from citewiki.render.user_edits.deletions import deletion_keys


@dataclass(frozen=True)
class LockedText:
    deleted: frozenset[str]
    """The ids of the statements that a person deleted. They stay in the record, and are not shown."""
    edited: dict[str, str]
    """A person's wording, by the id of the statement that it replaces. In a table it is that of the cells.

    An edit of a line of code counts for the statement that introduces it, and so does its deletion.
    """
    added: tuple[str, ...]
    """A person's own text, with the edits whose statements have left the page."""


def locked_text(page: Page) -> LockedText:
    """Pass the page through `Change.with_personal` first, so that edits in its file are included."""
    statements = {statement.id for statement in page.statements}
    deleted = set(page.personal.deleted)
    edited: dict[str, str] = {}
    for statement in page.statements if deleted else ():
        if not deleted.isdisjoint(deletion_keys(code_keys(statement))):
            edited[statement.id] = ""
    added = []
    for note in page.personal.notes:
        replaced = statements.intersection(map(passage_key, note.replaces))
        if note.columns:
            replaced -= _covering_several_cells(page)
        for key in sorted(replaced):
            edited[key] = f"{edited[key]} | {note.text}" if edited.get(key) else note.text
        if not replaced and not note.inline and note.text:
            added.append(note.text)
    return LockedText(frozenset(statements & deleted), edited, tuple(added))


def _covering_several_cells(page: Page) -> set[str]:
    """A person's cell is placed by its row and its column, so the rest of its row can go on updating."""
    covering = set()
    for statement in page.statements:
        cells = statement.cells if statement.position.column else statement.cells[1:]
        if len(cells) > 1:
            covering.add(statement.id)
    return covering
