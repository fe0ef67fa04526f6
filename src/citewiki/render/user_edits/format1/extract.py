"""A person's notes, edits and properties in a format 1 file, anchored to the pieces of today's layout."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import regex

from citewiki.core.records.pages import PART, Note, Page, Personal
from citewiki.core.records.statements import Footnote, footnote_of
from citewiki.render.frontmatter import harvest_frontmatter, revisions_named
from citewiki.render.page_layout import LINE, PageLayout
from citewiki.render.user_edits.anchors import new_version
from citewiki.render.user_edits.fingerprints import digest
from citewiki.render.user_edits.format1.parts import Body, Part
from citewiki.render.user_edits.format1.passages import Passages
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation, words_of
from citewiki.render.user_edits.merge import (
    FOOTNOTES,
    SECTION_END,
    SUB_ITEM,
    Line,
    fingerprint,
    generated_lines,
    known_footnotes,
    properties_of,
    with_marks,
)

_KEPT_WORDS = 0.6
"""A text that holds this share of a missing statement's words is an edit of that statement."""
_FOOTNOTE = regex.compile(r"\[\^(\w+)\]: ")
_QUOTE_LINE = regex.compile(r"(?=.*“.*”).*\[\[text/[^\]]*#\^")
_LIKE_GENERATED = regex.compile(r"^> \[!|\[\[[^\]|]*/[^\]|]*\|")


def is_format_1(frontmatter: str, body: str, page: Page) -> bool:
    """After the upgrade, an editor that had the page open or a merge may bring lines of format 1 back."""
    if page.printed.is_format_1 or not page.printed.earlier:
        return page.printed.is_format_1
    former = set(page.printed.earlier.split()) - set(page.printed.lines.split())
    noted = {row.strip() for note in page.personal.notes for row in note.text.split(LINE)}
    old_marks = {quote.id for quote in page.quotes}
    old_marks -= {mark.label for note in page.personal.notes for mark in note.footnotes}
    has_revision = bool(revisions_named(frontmatter))
    for row in body.split(LINE):
        # A person may type a plain line again, such as a heading. Nobody types a citation again.
        is_telling = row.strip() not in noted and (has_citation(row) or not has_revision)
        if is_telling and (fingerprint(row) in former or old_marks.intersection(FOOTNOTE_MARK.findall(row))):
            return True
    return False


def harvest_format_1(
    frontmatter: str, text: str, sheet: PageLayout, page: Page, moves: Mapping[str, str], source_folder: str
) -> Personal:
    """`sheet` is today's layout of the page. It is empty for a part that today's layout lacks."""
    if page.type == PART and (owner := sheet.view.page(page.of)):
        page = replace(page, statements=owner.statements, quotes=owner.quotes)
    body = Body(text, page, sheet, Passages(page, sheet, moves))
    notes = _NoteReader(page, sheet, body.parts).notes() + body.cells
    edited_cells = {(note.row, note.columns) for note in body.cells}
    for note in page.personal.notes:
        # Another clone recorded these, and its rows count as generated with them.
        if note.columns and (note.row, note.columns) not in edited_cells:
            notes.append(note)
    known = {quote.id: Footnote(quote.id, (quote.id,)) for quote in page.quotes}
    known |= known_footnotes(sheet, page.personal.notes)
    notes = [with_marks(_as_passage_footnote(note, page, notes), known) for note in notes]

    def was_generated(key: str, value: str) -> bool:
        if key == "type":
            return value == page.type
        return any(_is_field(statement.text, key, value) for statement in page.statements)

    found = harvest_frontmatter(frontmatter, properties_of(sheet, page), moves, source_folder, was_generated)
    return replace(found, notes=tuple(notes), deleted=page.personal.deleted)


def _is_field(text: str, key: str, value: str) -> bool:
    """A field's property held the words of its last statement. Only the first has the field's name."""
    return text.replace(" ", "") in (f"{key}:{value}".replace(" ", ""), value.replace(" ", ""))


def _as_passage_footnote(note: Note, page: Page, notes: Sequence[Note]) -> Note:
    """An edited footnote takes the label of the passage that cites its quote alone."""
    found = _FOOTNOTE.match(note.text)
    if not found or note.replaces != (f"footnote:{found[1]}",):
        return note
    is_cited = any(other is not note and f"[^{found[1]}]" in other.text for other in notes)
    for statement in page.statements:
        if statement.cites == (found[1],) and not is_cited:
            label = footnote_of(statement).label
            return replace(
                note, text=f"[^{label}]: {note.text[found.end() :]}", replaces=(f"footnote:{label}",)
            )
    return note


class _NoteReader:
    def __init__(self, page: Page, sheet: PageLayout, parts: list[Part]) -> None:
        self._page = page
        lines = [piece for line in generated_lines(sheet) for piece in line.apart()]
        self._sections = {key: line.section for line in lines for key in line.keys}
        self._other_lines = [
            line for line in lines if not line.cites and not line.keys[0].startswith("code:")
        ]
        self._recorded_edits = {note.text.strip(): note for note in page.personal.notes if note.replaces}
        self._noted = {row.strip() for note in page.personal.notes for row in note.text.split(LINE)}
        self._parts = self._with_keys(parts)
        self._present = {key for part in self._parts for key in part.keys}

    def notes(self) -> list[Note]:
        notes: list[Note] = []
        after, section, is_open = "", "", False
        for number, part in enumerate(self._parts):
            keys = part.keys or (self._anchor_of(number) if part.is_generated else self._original_of(number))
            if not keys and not part.is_generated:
                if is_open:
                    notes[-1] = replace(notes[-1], text=notes[-1].text + part.joint + part.text)
                else:
                    notes.append(Note(part.text, after, section, tight=part.joint == LINE and number > 0))
                is_open = True
                continue
            is_footnote = bool(_FOOTNOTE.match(part.text))
            next_section = (
                FOOTNOTES if is_footnote else self._sections.get(keys[-1], section) if keys else section
            )
            if is_open and next_section != section:
                notes[-1] = _closing(notes[-1])
            if not part.is_generated:
                notes.append(Note(part.text, after, section, replaces=keys))
            after, section, is_open = keys[-1] if keys else SECTION_END, next_section, False
            if part.block_id:
                notes.append(Note(part.block_id, after, section, tight=True, inline=True))
        if is_open:
            notes[-1] = _closing(notes[-1])
        return notes

    def _with_keys(self, parts: list[Part]) -> list[Part]:
        """Name the lines that today's layout has too, and the edits that the ledger has already."""
        by_text: dict[str, list[Line]] = {}
        for line in self._other_lines:
            by_text.setdefault(line.text.strip(), []).append(line)
        named = []
        for part in parts:
            keys, text = part.keys, part.text.strip()
            if not keys and part.is_generated and by_text.get(text):
                keys = by_text[text].pop(0).keys
            elif not keys and not part.is_generated and text in self._recorded_edits:
                keys = self._recorded_edits[text].replaces
            named.append(replace(part, keys=keys))
        return named

    def _anchor_of(self, number: int) -> tuple[str, ...]:
        """Find the new version of a generated line, where a person's text depends on it."""
        part = self._parts[number]
        is_followed = any(not later.is_generated for later in self._parts[number + 1 : number + 2])
        if _FOOTNOTE.match(part.text) or not (is_followed or part.block_id or part.text.startswith("#")):
            return ()
        return self._take_missing_line(part.text)

    def _original_of(self, number: int) -> tuple[str, ...]:
        """Return the keys of what the part is an edit of, if it is one."""
        part = self._parts[number]
        if part.is_settled or part.text.strip() in self._noted:
            return ()
        if footnote := _FOOTNOTE.match(part.text):
            is_generated = any(quote.id == footnote[1] for quote in self._page.quotes)
            return (f"footnote:{footnote[1]}",) if is_generated else ()
        if part.takes_a_place and part.text.startswith("#") and (keys := self._take_heading_over(number + 1)):
            return keys
        if keys := self._take_missing_statement(part.text) or self._take_missing_line(part.text):
            return keys
        # Its original has no new version. As an edit, it stays out of views that lack a source.
        if _QUOTE_LINE.match(part.text) or (part.takes_a_place and _LIKE_GENERATED.search(part.text)):
            return (f"quote:{digest(part.text)}",)
        return ()

    def _take_heading_over(self, number: int) -> tuple[str, ...]:
        following = next((part.keys[0] for part in self._parts[number:] if part.keys), "")
        heading = self._sections.get(following)
        if not heading or heading in self._present:
            return ()
        self._present.add(heading)
        return (heading,)

    def _take_missing_statement(self, text: str) -> tuple[str, ...]:
        words, marks = set(words_of(text)), set(FOOTNOTE_MARK.findall(text))
        likeness = {}
        for statement in self._page.statements:
            if (
                statement.id not in self._present
                and statement.kind != "quote"
                and not statement.position.header
            ):
                wording = set(words_of(statement.text))
                is_cited = marks.intersection((*statement.cites, footnote_of(statement).label))
                kept = len(wording & words) / max(len(wording), 1)
                likeness[statement.id] = kept + (_KEPT_WORDS if is_cited else 0)
        best = max(likeness, key=likeness.__getitem__, default="")
        if not best or likeness[best] < _KEPT_WORDS:
            return ()
        self._present.add(best)
        return (best,)

    def _take_missing_line(self, text: str) -> tuple[str, ...]:
        line = new_version(text, (line for line in self._other_lines if self._present.isdisjoint(line.keys)))
        self._present.update(line.keys if line else ())
        return line.keys if line else ()


def _closing(note: Note) -> Note:
    """A block that ends a section goes on ending it."""
    is_attached = note.tight or SUB_ITEM.match(note.text)
    return note if is_attached or note.after in ("", "title") else replace(note, after=SECTION_END)
