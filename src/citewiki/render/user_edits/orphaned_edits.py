"""What becomes of a person's edit when the generated text that it was made in leaves the page.

`layout_before` gives the page as it was last rendered. It is called only if an edit needs it.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from citewiki.core.records.pages import Note, UserEdits
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.deletions import without_deleted
from citewiki.render.user_edits.fingerprints import sentences_in
from citewiki.render.user_edits.footnotes import (
    footnotes_of_notes,
    known_footnotes,
    resolve_citations,
    with_footnote_fragments,
)
from citewiki.render.user_edits.lines import keys_of, single_line_fragments
from citewiki.render.user_edits.markup import (
    has_citation,
    plain_words,
    split_block_id,
    split_marker,
    without_marker,
)
from citewiki.render.user_edits.merge_tables import notes_by_table, table_of_notes
from citewiki.render.user_edits.notes import SECTION_END
from citewiki.render.user_edits.tables import find_tables

_Wordings = set[tuple[str, ...]]
"""Some sentences or lines, each as its `plain_words`."""

_NO_SECTION = "#"
"""No heading has this key, so a note in this section goes to the end of the page."""


def drop_former_sentences(
    personal: UserEdits, layout: PageLayout, layout_before: Callable[[], PageLayout]
) -> UserEdits:
    """Take out of each edit the sentences that it left untouched, if their passage has left the page."""
    edits = [note for note in personal.notes if note.replaces and len(sentences_in(note.text)) > 1]
    if not edits:
        return personal
    present_keys = keys_of(with_footnote_fragments(layout, single_line_fragments(layout)))
    lost_keys = set(chain.from_iterable(edit.replaces for edit in edits)) - present_keys
    if not lost_keys:
        return personal
    old_layout = layout_before()
    former_sentences: _Wordings = set()
    for fragment in with_footnote_fragments(old_layout, single_line_fragments(old_layout)):
        if lost_keys.intersection(fragment.keys) and present_keys.isdisjoint(fragment.keys):
            former_sentences.update(map(plain_words, sentences_in(without_marker(fragment.text))))
    notes = []
    for note in personal.notes:
        if note in edits:
            note = _without_sentences(note, former_sentences)
        if note.text or note.columns:
            notes.append(note)
    return replace(personal, notes=tuple(notes))


def drop_former_copies(
    personal: UserEdits, as_extracted: UserEdits, layout: PageLayout, layout_before: Callable[[], PageLayout]
) -> UserEdits:
    """Take out each cited line that a person copied whole into their text, if its original has left.

    `as_extracted` is their text before this transaction took any citation out of it.
    """
    cited_lines = _cited_lines_in_added_text(as_extracted)
    if not cited_lines:
        return personal
    present_keys = keys_of(single_line_fragments(layout))
    former_lines: _Wordings = set()
    for fragment in single_line_fragments(layout_before()):
        if present_keys.isdisjoint(fragment.keys) and without_marker(fragment.text) in cited_lines:
            former_lines.add(plain_words(fragment.text))
    notes = []
    for note in personal.notes:
        lines = note.text.split("\n")
        kept_text = "\n".join(line for line in lines if plain_words(line) not in former_lines)
        if note.replaces or kept_text == note.text:
            notes.append(note)
        elif kept_text.strip("\n"):
            notes.append(replace(note, text=kept_text.strip("\n")))
    return replace(personal, notes=tuple(notes))


def keep_orphaned_cells(personal: UserEdits, layout: PageLayout) -> UserEdits:
    """Move a person's cells and rows whose table has gone into a table that holds nothing else."""
    table_notes = [note for note in personal.notes if note.columns]
    if not table_notes:
        return personal
    tables = list(find_tables(without_deleted(single_line_fragments(layout), personal.deleted)))
    placed = list(chain.from_iterable(notes_by_table(tables, table_notes)))
    orphans = [note for note in table_notes if note not in placed]
    notes = [note for note in personal.notes if note not in orphans]
    if any(orphan.text for orphan in orphans):
        table_note = Note(table_of_notes(orphans), after=SECTION_END, section=_NO_SECTION)
        notes.append(resolve_citations(table_note, known_footnotes(layout, orphans)))
    return replace(personal, notes=tuple(notes))


def _cited_lines_in_added_text(personal: UserEdits) -> set[str]:
    lines: set[str] = set()
    for note in personal.notes:
        if not note.replaces:
            lines.update(without_marker(line) for line in note.text.split("\n") if has_citation(line))
    return lines


def _without_sentences(note: Note, unwanted: _Wordings) -> Note:
    bare_text, block_id = split_block_id(note.text)
    marker, text = split_marker(bare_text)
    sentences = sentences_in(text)
    kept = [sentence for sentence in sentences if plain_words(sentence) not in unwanted]
    if len(kept) == len(sentences):
        return note
    text = " ".join(filter(None, [*kept, block_id]))
    if text:
        text = marker + text
    return resolve_citations(replace(note, text=text), footnotes_of_notes([note]))
