"""Telling what a person wrote in a page from what citewiki generated there."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.layout import Layout
from citewiki.core.records.pages import PART, SOURCE, Note, Page, Personal
from citewiki.core.records.revisions import Revision
from citewiki.render.frontmatter import harvest_frontmatter, revisions_named, take_frontmatter
from citewiki.render.moved_links import NO_MOVES, as_updated, however_linked
from citewiki.render.page_layout import PageLayout, Piece
from citewiki.render.user_edits.anchors import new_version
from citewiki.render.user_edits.baseline import Baseline, find_baseline
from citewiki.render.user_edits.deletions import count_missing, deletable, deletion_keys
from citewiki.render.user_edits.extract_tables import take_cells
from citewiki.render.user_edits.fingerprints import digest, line_digest, mark_digest, personal_fragments
from citewiki.render.user_edits.format1.extract import harvest_format_1, is_format_1
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation
from citewiki.render.user_edits.merge import (
    FOOTNOTES,
    SECTION_END,
    SUB_ITEM,
    Line,
    fingerprint,
    known_footnotes,
    merge_user_edits,
    properties_of,
    single_lines,
    take_block_id,
    unlink_citations,
    with_footnotes,
    with_marks,
)
from citewiki.render.user_edits.older_copies import FormerText, with_later_text
from citewiki.render.user_edits.split_line import split_edited_line

_KEPT_WORDS = 0.6
"""A line that holds this share of a missing line's words is an edit of that line."""
_USUAL = Layout()
_QUOTE_LINE = regex.compile(r"”.* — \[\[text/[^\]]*#\^")


def extract_user_edits(
    text: str,
    sheet: PageLayout,
    page: Page,
    revisions: Sequence[Revision],
    moves: Mapping[str, str] = NO_MOVES,
    layout: Layout = _USUAL,
) -> Personal:
    """Read what a person wrote, changed and deleted in a saved file, whichever version they had open.

    `sheet` is the page as it was laid out when its file was last written, and `moves` came since.
    """
    frontmatter, body = take_frontmatter(regex.sub(r"\r\n?", "\n", text), page.id)
    if is_format_1(frontmatter, body, page):
        return harvest_format_1(frontmatter, body, sheet, page, moves, layout.folder(SOURCE))
    baseline = find_baseline(revisions_named(frontmatter), page.printed, revisions)
    if page.type == PART:
        page = replace(page, quotes=sheet.page.quotes, statements=sheet.page.statements)
    notes, absent = _read_body(body.split("\n"), sheet, page, baseline, moves)
    known = known_footnotes(sheet, page.personal.notes)
    notes = tuple(with_marks(note, known) for note in notes)

    def was_generated(key: str, value: str) -> bool:
        is_recorded = value in page.personal.additions.get(key, ())
        return digest("property", key, value) in baseline.possible and not is_recorded

    ours, folder = properties_of(sheet, page), layout.folder(SOURCE)
    found = replace(harvest_frontmatter(frontmatter, ours, moves, folder, was_generated), notes=notes)
    found = replace(found, deleted=_deleted(found, absent, sheet, page, baseline))
    return with_later_text(found, page.personal, baseline) if baseline.is_older else found


def _read_body(
    rows: list[str], sheet: PageLayout, page: Page, baseline: Baseline, moves: Mapping[str, str]
) -> tuple[tuple[Note, ...], list[Piece]]:
    """A person's notes, and the pieces that can be deleted and are neither in the body nor edited."""
    pieces = single_lines(sheet)
    # Block ids and table cells are read by themselves.
    recorded = tuple(note for note in page.personal.notes if not (note.inline or _is_in_table(note)))
    noted = {row.strip() for note in recorded for row in note.text.split("\n")}
    rows, cells = take_cells(rows, pieces, page, baseline, noted)

    candidates = deletable(pieces, {statement.id for statement in page.statements})
    lacking = count_missing(candidates, [take_block_id(row)[0] for row in rows])
    short = [piece for piece, missing in zip(candidates, lacking, strict=True) if missing != "none"]
    still_deleted = set(page.personal.deleted) & deletion_keys(key for piece in short for key in piece.keys)
    expected = replace(page, personal=Personal(recorded, deleted=tuple(still_deleted)))
    notes, unplaced = _read_lines(rows, sheet, expected, baseline, moves)

    edited = {key for note in (*notes, *recorded) for key in note.replaces}
    absent = []
    for piece, missing in zip(candidates, lacking, strict=True):
        # Of two pieces with one text, it is the one that has left its place.
        has_left = unplaced.intersection(piece.keys) or deletion_keys(piece.keys) & still_deleted
        if (missing == "all" or (missing == "some" and has_left)) and edited.isdisjoint(piece.keys):
            absent.append(piece)
    return (*notes, *cells), absent


def _read_lines(
    rows: list[str], sheet: PageLayout, page: Page, baseline: Baseline, moves: Mapping[str, str]
) -> tuple[list[Note], set[str]]:
    """Compare the rows with the page. Returns the notes, and the keys of the lines that left their place."""
    lines = merge_user_edits(sheet, page)
    written = [replace(line, text=row) for line in lines for row in line.text.split("\n") if row.strip()]
    pieces = with_footnotes(sheet, single_lines(sheet))
    rows = _with_generated_links(rows, written, moves)
    # After two clones were joined, the last lines are those of both.
    former = set(page.printed.lines.split()) if baseline.is_known else page.printed.fingerprints()
    whole = {line.text.strip() for line in written}
    whole.update(row.strip() for row in rows if has_citation(row) and fingerprint(row) in former)
    rows, former_rows = FormerText(baseline, pieces).set_apart(rows, whole)
    former.update(map(fingerprint, former_rows))
    missing = _align([take_block_id(row)[0] for row in rows], written)[1]
    rows, written = split_edited_line(rows, written, set(missing), former)
    prints = former | {fingerprint(piece.text) for piece in pieces}
    prints |= {fingerprint(line.text) for line in written if not line.note}
    rows, ids = _take_ids(rows, written, prints)
    notes, missing = _notes(rows, written, page, prints, baseline)
    return [*notes, *ids], {key for line in missing for key in line.keys}


def _is_in_table(note: Note) -> bool:
    return bool(note.columns or (note.replaces and note.text.startswith("|")))


def _with_generated_links(rows: list[str], written: list[Line], moves: Mapping[str, str]) -> list[str]:
    """Undo what Obsidian did to the links of generated lines, which is no edit."""
    generated = {as_updated(line.text, moves): line.text for line in written if not line.note}
    unchanged = {line.text for line in written}
    result = []
    for row in rows:
        bare = take_block_id(row)[0]
        if "[[" in row and unchanged.isdisjoint((row, bare)):
            result.append(generated.get(however_linked(bare, moves), bare) + row[len(bare) :])
        else:
            result.append(row)
    return result


def _deleted(
    found: Personal, absent: list[Piece], sheet: PageLayout, page: Page, baseline: Baseline
) -> tuple[str, ...]:
    """A piece is deleted if the version that the person had open held it. Putting it back takes that back."""
    recorded = set(page.personal.deleted)
    candidates = deletable(single_lines(sheet), {statement.id for statement in sheet.page.statements})
    deleted = set(recorded)
    is_emptied = absent == candidates and not found.notes and len(absent) > 1
    for piece in () if is_emptied else absent:
        if line_digest(piece.text) in baseline.certain:
            deleted |= deletion_keys(piece.keys)
    # An older copy holds a deleted piece whether or not its owner wants it. Only a copy that was put back
    # with nothing new in it is meant to restore.
    is_new = deleted != recorded or not personal_fragments(found) <= personal_fragments(page.personal)
    is_restored = not is_new and bool(page.printed.digest)
    for piece in candidates:
        was_there = line_digest(piece.text) in baseline.possible
        if piece not in absent and (is_restored or not was_there):
            deleted -= deletion_keys(piece.keys)
    return tuple(sorted(deleted))


def _take_ids(rows: list[str], written: list[Line], prints: set[str]) -> tuple[list[str], list[Note]]:
    """The rows without the block ids on generated lines, and those ids. A person's copy keeps its id."""
    kept, missing = _align(rows, written)
    outdated, generated = _outdated(rows, kept, prints), [line for line in written if not line.note]
    bare_rows, ids = list(rows), {}
    for number, (bare, block_id) in enumerate(map(take_block_id, rows)):
        if not block_id or number in kept:
            continue
        if line := next((own for own in missing if own.text == bare and not own.note), None):
            missing.remove(line)
        if line or number in outdated:
            line = line or new_version(bare, generated)
            after, section = (line.keys[-1], line.section) if line else (SECTION_END, "")
            bare_rows[number], ids[block_id] = bare, Note(block_id, after, section, tight=True, inline=True)
    return bare_rows, list(ids.values())


def _notes(
    rows: list[str], written: list[Line], page: Page, prints: set[str], baseline: Baseline
) -> tuple[list[Note], list[Line]]:
    """A person's notes and edits, and the written lines that are neither in place nor edited."""
    kept, missing = _align(rows, written)
    outdated = _outdated(rows, kept, prints)
    missing = [line for line in missing if line.keys]
    cited = {mark.label for note in page.personal.notes for mark in note.footnotes}
    cited.update(*(FOOTNOTE_MARK.findall(line.text) for line in written if not line.note))
    unseen = [line for line in missing if not line.note and not _was_there(line, baseline)]
    notes: list[Note] = []
    after, section, open_from = "", "", None
    for number, row in enumerate(rows):
        if number in outdated:
            open_from = None
            successor = new_version(row, unseen)
            after, section = (successor.keys[-1], successor.section) if successor else (after, section)
        if number in outdated or not row.strip():
            continue
        original = kept.get(number) or _original(row, missing, unseen)
        tight = number > 0 and bool(rows[number - 1].strip())
        if original and original.keys:
            if open_from is not None and original.section != section:
                notes[-1] = _closing(notes[-1])
            if original.note or number not in kept:
                notes.append(Note(row, after, section, replaces=original.keys))
            after, section, open_from = original.keys[-1], original.section, None
        elif edit := _outdated_edit(row, original, cited, baseline):
            notes.append(replace(edit, after=after, section=section))
            after, open_from = edit.replaces[-1], None
        elif open_from is None or (not tight and _opens_section(row, notes[-1])):
            notes.append(Note(row, after, section, tight))
            open_from = number
        else:
            text = "\n".join(rows[open_from : number + 1])
            notes[-1] = replace(notes[-1], text=text)
    return (notes if open_from is None else [*notes[:-1], _closing(notes[-1])]), missing


def _was_there(line: Line, baseline: Baseline) -> bool:
    """Whether the version that the person had open may have held any of this line."""
    fragments = {line_digest(piece.text) for piece in line.apart()}
    return not (baseline.is_known and fragments.isdisjoint(baseline.possible))


def _outdated_edit(row: str, original: Line | None, cited: set[str], baseline: Baseline) -> Note | None:
    """The row as an edit of a sentence or a quote that has left the page, if it is one."""
    if original:
        keys = original.note.replaces if original.note else ()
        return Note(row, replaces=keys) if keys else None
    marks = FOOTNOTE_MARK.findall(row)
    dead = [label for label in marks if label not in cited and mark_digest(label) in baseline.ever]
    if not dead and not (baseline.is_older and _QUOTE_LINE.search(row)):
        return None
    keys = tuple(f"quote:{label}" for label in dead or [digest(row)])
    return unlink_citations(Note(row, replaces=keys), set(dead))


def _closing(note: Note) -> Note:
    """A block that ends a section goes on ending it, so that it splits no list that grows."""
    is_attached = note.tight or SUB_ITEM.match(note.text)
    return note if is_attached or note.after in ("", "title") else replace(note, after=SECTION_END)


def _opens_section(row: str, note: Note) -> bool:
    """Whether a person's heading follows the item that they added to a generated list."""
    return note.tight and bool(regex.match(r"#+ ", row)) and not regex.search("```|~~~|%%", note.text)


def _outdated(rows: list[str], kept: dict[int, Line], prints: set[str]) -> set[int]:
    """The rows that citewiki once wrote, but not here: they were moved, or an editor put them back."""
    prints = prints - {fingerprint(line.text) for line in kept.values()}
    found = {n for n, row in enumerate(rows) if n not in kept and row.strip() and fingerprint(row) in prints}
    # A fence or a table's rule looks the same whoever wrote it, so its neighbours decide.
    return {n for n in found if regex.search(r"\w", rows[n]) or not found.isdisjoint((n - 1, n + 1))}


def _align(rows: list[str], written: list[Line]) -> tuple[dict[int, Line], list[Line]]:
    """The rows that stand as they were written, by number, and the written lines that stand nowhere."""
    numbers = [number for number, row in enumerate(rows) if row.strip()]
    now = [rows[number].strip() for number in numbers]
    matcher = SequenceMatcher(None, [line.text.strip() for line in written], now, autojunk=False)
    kept = {
        numbers[new + offset]: written[old + offset]
        for old, new, size in matcher.get_matching_blocks()
        for offset in range(size)
    }
    placed, moved = set(kept.values()), {rows[number].strip() for number in numbers if number not in kept}
    return kept, [line for line in written if line not in placed and line.text.strip() not in moved]


def _original(row: str, missing: list[Line], unseen: list[Line]) -> Line | None:
    """Take from `missing` the line that this row is an edit of. The person has not seen those in `unseen`."""
    words = set(regex.findall(r"\w+", row))

    def likeness(line: Line) -> float:
        same_citation = set(line.cites) & set(FOOTNOTE_MARK.findall(row))
        fits_a_footnote = has_citation(row) or (row.startswith(" ") and not has_citation(line.text))
        if (line in unseen and not same_citation) or (line.section == FOOTNOTES and not fits_a_footnote):
            return 0
        wordings = (set(regex.findall(r"\w+", own.text)) for own in (line, *line.pieces))
        kept = max(len(own & words) / max(len(own), 1) for own in wordings)
        return kept + (_KEPT_WORDS if same_citation else 0)

    best = max(missing, key=likeness, default=None)
    if best is None or likeness(best) < _KEPT_WORDS:
        return None
    missing.remove(best)
    return best
