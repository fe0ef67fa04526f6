"""What people did to a page, for a writer that must leave it as it is."""

from dataclasses import dataclass

from citewiki.records.pages import Page


@dataclass(frozen=True)
class LockedText:
    deleted: frozenset[str]
    """The ids of the statements that a person deleted. They stay in the record, and are not shown."""
    edited: dict[str, str]
    """A person's wording, by the id of the statement that it replaces. In a table it is that of the cells."""
    added: tuple[str, ...]
    """A person's own text, with the edits whose statements have left the page."""


def locked_text(page: Page) -> LockedText:
    """Pass the page through `Change.with_personal` first, so that edits in its file are included."""
    statements = {statement.id for statement in page.statements}
    edited: dict[str, str] = {}
    added = []
    for note in page.personal.notes:
        replaced = statements.intersection(note.replaces)
        for key in sorted(replaced):
            edited[key] = f"{edited[key]} | {note.text}" if key in edited else note.text
        if not replaced and not note.inline and note.text:
            added.append(note.text)
    return LockedText(frozenset(statements.intersection(page.personal.deleted)), edited, tuple(added))
