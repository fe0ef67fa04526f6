"""Joining a sheet and a person's text into the lines of a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from textwrap import dedent

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Note, Page, Personal
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Footnote
from citewiki.render.frontmatter import REVISION, property_values, write_frontmatter
from citewiki.render.page_layout import BLOCK, LINE, SPACE, PageLayout, Piece
from citewiki.render.quotes import footnote
from citewiki.render.user_edits.deletions import without_deleted
from citewiki.render.user_edits.fingerprints import fragments_of, revision_id
from citewiki.render.user_edits.markup import FOOTNOTE_MARK
from citewiki.render.user_edits.merge_tables import HEADER, find_tables, with_cells

FOOTNOTES = "#footnotes"
SECTION_END = "section-end"
"""An anchor that no piece has, so the note stands last in its section."""
SUB_ITEM = regex.compile(r"[ \t]+([-*+]|\d+[.)]) ")
_BLOCK_ID = regex.compile(r"(?<=\S) +(\^[A-Za-z0-9-]+)\s*$")
_OPENS_A_BLOCK = regex.compile(r"(?m)^[> \t]*(?:$|[-*+] |\d+[.)] |#+ |[|^<]|```|~~~|\$\$|---|===|\[\^.*\]:)")


@dataclass(frozen=True, slots=True)
class Line:
    """Generated pieces on one line, or a person's note of any length."""

    text: str
    joint: str
    keys: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    section: str = ""
    note: Note | None = None
    pieces: tuple["Line", ...] = ()
    """Each by itself, where there are several."""

    def apart(self) -> tuple["Line", ...]:
        return self.pieces or (self,)


def fingerprint(line: str) -> str:
    """A block id makes no line a person's."""
    return derive_id(take_block_id(line)[0].strip(), length=7)


def take_block_id(line: str) -> tuple[str, str]:
    found = " ^" in line and _BLOCK_ID.search(line)
    return (line[: found.start()], found[1]) if found else (line, "")


def hanging(line: str) -> str:
    """What a further line opens with, to stay in this one's callout or item."""
    return "> " * line.startswith(">") + "  " * line.removeprefix("> ").startswith("- ")


def joined(line: Line, piece: Line) -> Line:
    text, keys, cites = f"{line.text} {piece.text}", line.keys + piece.keys, line.cites + piece.cites
    return replace(line, text=text, keys=keys, cites=cites, pieces=(*line.apart(), piece))


def generated_lines(sheet: PageLayout) -> list[Line]:
    return _lines(single_lines(sheet), {}, {})


def single_lines(sheet: PageLayout) -> list[Piece]:
    """The sheet's pieces. One of several lines is split, so that each line can be edited by itself."""
    return [line for piece in sheet.pieces for line in _split(piece)]


def footnotes(sheet: PageLayout, labels: Iterable[str], notes: Iterable[Note] = ()) -> list[Piece]:
    """The lines of the footnotes with these labels, which are the sheet's or those of a person's notes."""
    known = known_footnotes(sheet, notes)
    quotes = {quote.id: quote for quote in sheet.page.quotes}
    pieces = []
    for label in dict.fromkeys(labels):
        if label in known and quotes.keys() >= set(known[label].quotes):
            text = footnote(sheet, known[label], [quotes[quote] for quote in known[label].quotes])
            pieces += _split(Piece((f"footnote:{label}",), text, LINE))
    return pieces


def with_footnotes(sheet: PageLayout, pieces: list[Piece]) -> list[Piece]:
    return [*pieces, *footnotes(sheet, chain.from_iterable(piece.cites for piece in pieces))]


def with_marks(note: Note, known: Mapping[str, Footnote]) -> Note:
    """The note with the footnotes and the quotes that the marks in its text stand for."""
    marks = tuple(known[label] for label in dict.fromkeys(FOOTNOTE_MARK.findall(note.text)) if label in known)
    cites = tuple(dict.fromkeys(quote for mark in marks for quote in mark.quotes))
    return replace(note, cites=cites, footnotes=marks)


def known_footnotes(sheet: PageLayout, notes: Iterable[Note]) -> dict[str, Footnote]:
    return {mark.label: mark for note in notes for mark in note.footnotes} | sheet.footnotes


def _split(piece: Piece) -> list[Piece]:
    if LINE not in piece.text:
        return [piece]
    first, *rest = regex.split(r"(\n+)", piece.text.strip(LINE))
    pieces = [replace(piece, text=first)]
    for number, (joint, text) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
        cites = tuple(label for label in piece.cites if f"[^{label}]" in text)
        pieces.append(Piece((f"line:{number}:{piece.keys[0]}",), text, joint, cites))
    return pieces


def generated_fragments(sheet: PageLayout, page: Page) -> frozenset[str]:
    """The content of the page's revision. What a person adds or edits does not change it."""
    pieces = without_deleted(single_lines(sheet), page.personal.deleted)
    return fragments_of(with_footnotes(sheet, pieces), property_values(sheet.properties))


def merge_user_edits(sheet: PageLayout, page: Page) -> list[Line]:
    in_view = [note for note in page.personal.notes if _is_in_view(note, sheet)]
    notes = [note for note in in_view if not note.columns]
    pieces = without_deleted(single_lines(sheet), page.personal.deleted)
    pieces = with_cells(pieces, _cells_in_view([note for note in in_view if note.columns], sheet))
    edits = {key: note for note in notes for key in note.replaces}
    lines = _lines(pieces, edits, {note.after: note for note in notes if note.tight})
    cited = [label for line in lines for label in line.cites]
    cited += [mark.label for note in in_view for mark in note.footnotes]
    for number, piece in enumerate(footnotes(sheet, cited, in_view)):
        key = piece.keys[0]
        text = edits[key].text if key in edits else piece.text
        lines.append(Line(text, piece.joint if number else BLOCK, (key,), (), FOOTNOTES, edits.get(key)))
    placed = {id(line.note) for line in lines}
    spots: dict[int, list[Line]] = {}
    strays: dict[str, tuple[int, bool]] = {}  # Edits that have outlived their pieces are still anchors.
    for note in (note for note in notes if id(note) not in placed):
        spot, exact = strays.get(note.after) or _spot(lines, note)
        strays |= dict.fromkeys(note.replaces, (spot, True))
        if note.inline and exact and note.after not in strays and not take_block_id(lines[spot - 1].text)[1]:
            lines[spot - 1] = replace(lines[spot - 1], text=f"{lines[spot - 1].text} {note.text}")
        else:
            joint = LINE if note.tight and exact else BLOCK
            spots.setdefault(spot, []).append(Line(note.text if exact else _unhung(note), joint, note=note))
    return [
        line for n, own in enumerate([None, *lines]) for line in ([own] if own else []) + spots.get(n, [])
    ]


def write_page(sheet: PageLayout, page: Page, lines: list[Line], revision: str = "") -> str:
    """`revision` is the id of `generated_fragments`, for a caller that has it already."""
    revision = revision or revision_id(generated_fragments(sheet, page))
    chunks, previous = [], None
    for line in lines:
        apart = previous is not None and previous.note and not previous.keys and previous.joint == BLOCK
        chunks.append((BLOCK if previous is None or (apart and not line.note) else line.joint) + line.text)
        previous = line
    properties = properties_of(sheet, page) | {REVISION: revision}
    return write_frontmatter(properties, page.personal) + "".join(chunks) + "\n"


def properties_of(sheet: PageLayout, page: Page) -> dict[str, object]:
    return sheet.properties | {"updated": page.updated, "citewiki": page.id}


def unlink_citations(note: Note, gone: set[str]) -> Note:
    """Take out the marks that have one of these labels, or that stand for one of these quotes."""
    dead = gone | {mark.label for mark in note.footnotes if not gone.isdisjoint(mark.quotes)}
    text = regex.sub(r"(?m)^\[\^(~?\w+)\]: ", lambda mark: "" if mark[1] in dead else mark[0], note.text)
    text = FOOTNOTE_MARK.sub(lambda mark: "" if mark[1] in dead else mark[0], text)
    return with_marks(replace(note, text=text), {mark.label: mark for mark in note.footnotes})


def citing_only(personal: Personal, quotes: Iterable[Quote]) -> Personal:
    ids = {quote.id for quote in quotes}
    return replace(personal, notes=tuple(unlink_citations(own, {*own.cites} - ids) for own in personal.notes))


def as_moved(personal: Personal) -> Personal:
    """A person's text for another page, where an edit of a title, a heading or a notice replaces nothing."""
    own_to_page = regex.compile(r"title|owner|notice|former|moved|#.*|rest:.*")
    notes = (
        replace(note, replaces=()) if any(map(own_to_page.fullmatch, note.replaces)) else note
        for note in personal.notes
    )
    return replace(personal, notes=tuple(notes))


def _is_in_view(note: Note, sheet: PageLayout) -> bool:
    """An edit holds its original's words, so a view that lacks the original lacks the edit."""
    if not sheet.view.is_restricted:
        return True
    quotes = {quote.id for quote in sheet.page.quotes}
    keys = {key for piece in single_lines(sheet) for key in piece.keys}
    keys.update(
        piece.keys[0] for piece in footnotes(sheet, [*sheet.footnotes, *quotes], sheet.page.personal.notes)
    )
    return keys.issuperset(note.replaces) and quotes.issuperset(note.cites)


def _cells_in_view(notes: list[Note], sheet: PageLayout) -> list[Note]:
    """A person's cell would bring back the name of a column that a restricted view lacks."""
    if not sheet.view.is_restricted or not notes:
        return notes
    known = {column for table in find_tables(single_lines(sheet)) for column in table.columns}
    known.update(note.columns[0] for note in notes if note.row == HEADER)
    return [note for note in notes if known.issuperset(note.columns)]


def _runs_on(note: Note | None, opening: str) -> bool:
    """Whether it is a part of the paragraph that has this opening, which can then go on after it."""
    if note is None or _OPENS_A_BLOCK.search(note.text) or take_block_id(note.text)[1]:
        return False
    return opening.startswith(">") or not regex.search(r"(?m)^\s*>", note.text)


def _unhung(note: Note) -> str:
    """What hung under a line that has gone must not seem to hang under another."""
    was_in_footnote = any("footnote:" in key for key in note.replaces)
    if note.tight or was_in_footnote or SUB_ITEM.match(note.text):
        return regex.sub(r"\A(?:[ \t].*\n?)+", lambda run: dedent(run[0]), note.text)
    return note.text


def _lines(pieces: list[Piece], edits: dict[str, Note], under: dict[str, Note]) -> list[Line]:
    """An edit stands where the first piece that it replaces stood. `under` has tight notes by anchor."""
    lines: list[Line] = []
    section, opening, used = "", "", set()
    for piece in pieces:
        section = piece.keys[0] if piece.keys[0].startswith("#") else section
        opening = opening if piece.joint == SPACE else piece.text
        note = next((edits[key] for key in piece.keys if key in edits), None)
        if note and id(note) in used:
            continue
        line = Line(piece.text, piece.joint, piece.keys, piece.cites, section)
        goes_on = line.joint == SPACE and not (note or lines[-1].note)
        if goes_on and not _runs_on(under.get(lines[-1].keys[-1]), opening):
            lines.append(joined(lines.pop(), line))
            continue
        joint = LINE if line.joint == SPACE else line.joint
        if note:
            used.add(id(note))
            labels = tuple(mark.label for mark in note.footnotes)
            lines.append(Line(note.text, joint, note.replaces, labels, section, note))
        else:
            lines.append(replace(line, joint=joint))
    return lines


def _spot(lines: list[Line], note: Note) -> tuple[int, bool]:
    """How many lines come before a note: up to its anchor, or else to its section's end, or else all."""
    if not note.after:
        return 0, True
    spot = next((n for n, line in enumerate(lines, 1) if note.after in line.keys), None)
    if spot is None:
        in_section = [n for n, line in enumerate(lines, 1) if line.section == note.section]
        return max(in_section, default=sum(line.section != FOOTNOTES for line in lines)), False
    while not note.tight and spot < len(lines) and lines[spot].joint == LINE and lines[spot].text[:1] in "|>":
        spot += 1
    return spot, True
