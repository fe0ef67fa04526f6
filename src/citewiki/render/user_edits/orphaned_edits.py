"""What becomes of a person's edit when the generated text that it was made in leaves the page."""

from collections.abc import Callable
from dataclasses import replace

from citewiki.core.records.pages import Note, Personal
from citewiki.render.page_layout import LINE, PageLayout
from citewiki.render.user_edits.deletions import without_deleted
from citewiki.render.user_edits.fingerprints import sentences_in
from citewiki.render.user_edits.markup import has_citation, split_marker, words_of
from citewiki.render.user_edits.merge import (
    SECTION_END,
    known_footnotes,
    single_lines,
    take_block_id,
    with_footnotes,
    with_marks,
)
from citewiki.render.user_edits.merge_tables import as_table, find_tables, notes_by_table


def without_former_sentences(
    personal: Personal, sheet: PageLayout, sheet_before: Callable[[], PageLayout]
) -> Personal:
    """The sentences that an edit left untouched leave with their passage, as all generated text does."""
    edits = [note for note in personal.notes if note.replaces and len(sentences_in(note.text)) > 1]
    if not edits:
        return personal
    present = {key for piece in with_footnotes(sheet, single_lines(sheet)) for key in piece.keys}
    lost = {key for note in edits for key in note.replaces} - present
    if not lost:
        return personal
    before = sheet_before()
    former: set[tuple[str, ...]] = set()
    for piece in with_footnotes(before, single_lines(before)):
        if lost.intersection(piece.keys) and present.isdisjoint(piece.keys):
            former.update(map(words_of, sentences_in(split_marker(piece.text)[1])))
    notes = (_without(note, former) if note in edits else note for note in personal.notes)
    return replace(personal, notes=tuple(note for note in notes if note.text or note.columns))


def without_former_copies(
    personal: Personal, as_found: Personal, sheet: PageLayout, sheet_before: Callable[[], PageLayout]
) -> Personal:
    """A cited line that a person copied whole into their own text leaves with its original.

    `as_found` is their text before this change took any citation out of it.
    """
    lines = (line for note in as_found.notes if not note.replaces for line in note.text.split(LINE))
    cited = {split_marker(line)[1] for line in lines if has_citation(line)}
    if not cited:
        return personal
    present = {key for piece in single_lines(sheet) for key in piece.keys}
    gone = (piece for piece in single_lines(sheet_before()) if present.isdisjoint(piece.keys))
    former = {words_of(piece.text) for piece in gone if split_marker(piece.text)[1] in cited}
    notes = []
    for note in personal.notes:
        kept = [line for line in note.text.split(LINE) if note.replaces or words_of(line) not in former]
        if LINE.join(kept) == note.text:
            notes.append(note)
        elif text := LINE.join(kept).strip(LINE):
            notes.append(replace(note, text=text))
    return replace(personal, notes=tuple(notes))


def with_tables_of_their_own(personal: Personal, sheet: PageLayout) -> Personal:
    """A person's cells and rows stay when their table goes, in a table that holds nothing else."""
    cells = [note for note in personal.notes if note.columns]
    if not cells:
        return personal
    tables = list(find_tables(without_deleted(single_lines(sheet), personal.deleted)))
    placed = [note for group in notes_by_table(tables, cells) for note in group]
    unplaced = [note for note in cells if note not in placed]
    notes = [note for note in personal.notes if note not in unplaced]
    if any(note.text for note in unplaced):
        notes.append(with_marks(Note(as_table(unplaced), SECTION_END, "#"), known_footnotes(sheet, unplaced)))
    return replace(personal, notes=tuple(notes))


def _without(note: Note, former: set[tuple[str, ...]]) -> Note:
    bare, block_id = take_block_id(note.text)
    marker, text = split_marker(bare)
    sentences = sentences_in(text)
    kept = [sentence for sentence in sentences if words_of(sentence) not in former]
    if len(kept) == len(sentences):
        return note
    text = " ".join(filter(None, (*kept, block_id)))
    marks = {mark.label: mark for mark in note.footnotes}
    return with_marks(replace(note, text=text and marker + text), marks)
