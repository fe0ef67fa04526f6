"""What people did to a page, for a writer that must leave it as it is."""

from dataclasses import dataclass

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import code_keys, passage_key
from citewiki.render.user_edits.deletions import deletion_keys


@dataclass(frozen=True)
class LockedText:
    """A person's deletions, edits and additions, in terms of the page's statements."""

    deleted: frozenset[str]
    """The ids of the statements that a person deleted. They stay in the record, and are not shown."""
    edited: dict[str, str]
    """A person's wording, by the id of the statement that it replaces. In a table it is that of the cells.

    An edit of a line of code counts for the statement that introduces it, and so does its deletion.
    """
    added: tuple[str, ...]
    """A person's own text, with the edits whose statements have left the page."""


def locked_text(page: Page) -> LockedText:
    """Pass the page through `PageFiles.with_user_edits` first, so that edits in its file are included."""
    statement_ids = {statement.id for statement in page.statements}
    edited = dict.fromkeys(_statements_with_deleted_code(page), "")
    added = []
    for note in page.personal.notes:
        replaced_ids = statement_ids.intersection(map(passage_key, note.replaces))
        if note.columns:
            # A person's cell is placed by its row and its column, so the rest of its row can go on updating.
            replaced_ids -= _statements_of_several_cells(page)
        for statement_id in sorted(replaced_ids):
            earlier_text = edited.get(statement_id)
            edited[statement_id] = f"{earlier_text} | {note.text}" if earlier_text else note.text
        if not replaced_ids and not note.inline and note.text:
            added.append(note.text)
    deleted = frozenset(statement_ids.intersection(page.personal.deleted))
    return LockedText(deleted=deleted, edited=edited, added=tuple(added))


def _statements_with_deleted_code(page: Page) -> list[str]:
    deleted = set(page.personal.deleted)
    if not deleted:
        return []
    return [statement.id for statement in page.statements if deleted & deletion_keys(code_keys(statement))]


def _statements_of_several_cells(page: Page) -> set[str]:
    """Return the ids of the statements that cover more than one cell besides their row's label."""
    statement_ids = set()
    for statement in page.statements:
        cells = statement.cells if statement.position.column else statement.cells[1:]
        if len(cells) > 1:
            statement_ids.add(statement.id)
    return statement_ids
