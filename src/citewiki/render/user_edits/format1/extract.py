"""A person's notes, edits and properties in a format 1 file, anchored to the current layout's fragments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from citewiki.core.records.pages import PART, Note, Page, UserEdits
from citewiki.core.records.statements import Footnote, footnote_of
from citewiki.render.page_layout import LINE, PageLayout
from citewiki.render.user_edits.anchors import find_new_version
from citewiki.render.user_edits.fingerprints import digest, fingerprint
from citewiki.render.user_edits.footnotes import footnotes_of_notes, known_footnotes, resolve_citations
from citewiki.render.user_edits.format1.body import BodyReader, Chunk
from citewiki.render.user_edits.format1.passages import PassageFinder
from citewiki.render.user_edits.frontmatter import extract_properties, revisions_named
from citewiki.render.user_edits.lines import FOOTNOTES_SECTION, Line
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation, plain_words
from citewiki.render.user_edits.merge import generated_lines
from citewiki.render.user_edits.notes import SECTION_END, anchor_to_section_end, lines_of_notes
from citewiki.render.user_edits.page_file import generated_properties
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import CITATION_START_PATTERN, LABELLED_TARGET_PATTERN

_MIN_KEPT_SHARE = 0.6
"""A text that holds this share of a missing statement's words is an edit of that statement."""
_FOOTNOTE_DEFINITION = lazy_compile(r"\[\^(?P<label>\w+)\]: ")
_QUOTE_LINE = lazy_compile(rf"(?=.*“.*”).*{CITATION_START_PATTERN}")
_LOOKS_GENERATED = lazy_compile(rf"^> \[!|(?=[^\]|]*/){LABELLED_TARGET_PATTERN}")


def is_format_1(frontmatter: str, body: str, page: Page) -> bool:
    """Return whether the file has lines of format 1.

    After the upgrade, an editor that had the page open or a merge may bring such lines back.
    """
    last_render = page.printed
    if last_render.is_format_1:
        return True
    if not last_render.earlier:
        return False
    former_fingerprints = set(last_render.earlier.split()) - set(last_render.lines.split())
    noted_lines = lines_of_notes(page.personal.notes)
    # In format 1, a footnote's label was the id of its quote.
    former_labels = {quote.id for quote in page.quotes}.difference(footnotes_of_notes(page.personal.notes))
    has_revision = bool(revisions_named(frontmatter))
    for line in body.split("\n"):
        # A person may type a plain line again, such as a heading. Nobody types a citation again.
        if line.strip() in noted_lines or (has_revision and not has_citation(line)):
            continue
        if fingerprint(line) in former_fingerprints or former_labels.intersection(
            FOOTNOTE_MARK.findall(line)
        ):
            return True
    return False


def extract_format_1_edits(
    frontmatter: str,
    body: str,
    *,
    layout: PageLayout,
    page: Page,
    moves: Mapping[str, str],
    source_folder: str,
) -> UserEdits:
    """Return a person's edits. `layout` is the page's current one, and is empty for a part that has gone."""
    owner = layout.view.page(page.of) if page.type == PART else None
    if owner:
        page = replace(page, statements=owner.statements, quotes=owner.quotes)
    chunks, table_notes = BodyReader(body, page, layout, PassageFinder(page, layout, moves)).read()
    notes = _NoteReader(page, layout, chunks).read_notes() + table_notes
    edited_cells = {(note.row, note.columns) for note in table_notes}
    for note in page.personal.notes:
        # Another clone recorded these, and its rows count as generated with them.
        if note.columns and (note.row, note.columns) not in edited_cells:
            notes.append(note)
    footnotes = {quote.id: Footnote(quote.id, (quote.id,)) for quote in page.quotes}
    footnotes |= known_footnotes(layout, page.personal.notes)
    notes = [_relabel_edited_footnote(note, page, notes) for note in notes]
    notes = [resolve_citations(note, footnotes) for note in notes]

    def was_generated(key: str, value: str) -> bool:
        if key == "type":
            return value == page.type
        return any(_states_field(statement.text, key, value) for statement in page.statements)

    personal = extract_properties(
        frontmatter,
        generated_properties(layout, page),
        moves=moves,
        source_folder=source_folder,
        was_generated=was_generated,
    )
    return replace(personal, notes=tuple(notes), deleted=page.personal.deleted)


def _states_field(text: str, key: str, value: str) -> bool:
    """A field's property held the words of its last statement. Only the first has the field's name."""
    wordings = [f"{key}:{value}", value]
    return any(text.replace(" ", "") == wording.replace(" ", "") for wording in wordings)


def _relabel_edited_footnote(note: Note, page: Page, all_notes: Sequence[Note]) -> Note:
    """Give an edited footnote the label of the passage that cites its quote alone."""
    definition = _FOOTNOTE_DEFINITION.match(note.text)
    if definition is None:
        return note
    quote_id = definition["label"]
    is_cited_by_a_note = any(other is not note and f"[^{quote_id}]" in other.text for other in all_notes)
    if note.replaces != (f"footnote:{quote_id}",) or is_cited_by_a_note:
        return note
    for statement in page.statements:
        if statement.cites == (quote_id,):
            label = footnote_of(statement).label
            text = f"[^{label}]: {note.text[definition.end() :]}"
            return replace(note, text=text, replaces=(f"footnote:{label}",))
    return note


class _NoteReader:
    """Goes through the chunks of a file from the top, and makes notes of those that are a person's."""

    def __init__(self, page: Page, layout: PageLayout, chunks: list[Chunk]) -> None:
        self._page = page
        self._sections_by_key: dict[str, str] = {}
        self._uncited_lines: list[Line] = []
        """The current layout's headings, links, quotes and other lines that are neither passages nor code."""
        for line in generated_lines(layout):
            for fragment in line.split():
                self._sections_by_key.update(dict.fromkeys(fragment.keys, fragment.section))
                if not fragment.cites and not fragment.keys[0].startswith("code:"):
                    self._uncited_lines.append(fragment)
        self._noted_lines = lines_of_notes(page.personal.notes)
        self._chunks = self._with_known_keys(chunks)
        self._taken_keys: set[str] = set()
        """The keys of the fragments that some chunk is, or is an edit of."""
        for chunk in self._chunks:
            self._taken_keys.update(chunk.keys)

        self._notes: list[Note] = []
        self._anchor = ""
        self._section = ""
        self._is_note_open = False
        """Whether further chunks can join the last note."""

    def read_notes(self) -> list[Note]:
        for number, chunk in enumerate(self._chunks):
            if chunk.is_generated:
                self._pass_anchor(chunk, chunk.keys or self._take_new_version(number))
                continue
            keys = chunk.keys or self._take_original(number)
            if keys:
                self._pass_anchor(chunk, keys)
            else:
                self._add_written_chunk(chunk, is_first=number == 0)
        self._end_section()
        return self._notes

    def _add_written_chunk(self, chunk: Chunk, *, is_first: bool) -> None:
        if self._is_note_open:
            note = self._notes[-1]
            self._notes[-1] = replace(note, text=note.text + chunk.separator + chunk.text)
        else:
            is_tight = chunk.separator == LINE and not is_first
            self._notes.append(Note(chunk.text, after=self._anchor, section=self._section, tight=is_tight))
        self._is_note_open = True

    def _pass_anchor(self, chunk: Chunk, keys: tuple[str, ...]) -> None:
        """Read a chunk that is generated or is an edit. What follows is anchored to its last key."""
        section = self._section
        if _FOOTNOTE_DEFINITION.match(chunk.text):
            section = FOOTNOTES_SECTION
        elif keys:
            section = self._sections_by_key.get(keys[-1], section)
        if section != self._section:
            self._end_section()
        if not chunk.is_generated:
            self._notes.append(Note(chunk.text, after=self._anchor, section=self._section, replaces=keys))
        self._anchor = keys[-1] if keys else SECTION_END
        self._section = section
        self._is_note_open = False
        if chunk.block_id:
            block_id = Note(chunk.block_id, after=self._anchor, section=section, tight=True, inline=True)
            self._notes.append(block_id)

    def _end_section(self) -> None:
        if self._is_note_open:
            self._notes[-1] = anchor_to_section_end(self._notes[-1])

    def _with_known_keys(self, chunks: list[Chunk]) -> list[Chunk]:
        """Give keys to the lines that the current layout has too, and to the edits that the ledger has."""
        lines_by_text: dict[str, list[Line]] = {}
        for line in self._uncited_lines:
            lines_by_text.setdefault(line.text.strip(), []).append(line)
        recorded_edits = {note.text.strip(): note for note in self._page.personal.notes if note.replaces}
        keyed = []
        for chunk in chunks:
            text = chunk.text.strip()
            if not chunk.keys and chunk.is_generated and lines_by_text.get(text):
                chunk = replace(chunk, keys=lines_by_text[text].pop(0).keys)
            elif not chunk.keys and not chunk.is_generated and text in recorded_edits:
                chunk = replace(chunk, keys=recorded_edits[text].replaces)
            keyed.append(chunk)
        return keyed

    def _take_new_version(self, number: int) -> tuple[str, ...]:
        """Return the keys of a generated line's new version, if a person's text may depend on the line."""
        chunk = self._chunks[number]
        if _FOOTNOTE_DEFINITION.match(chunk.text):
            return ()
        is_followed_by_note = number + 1 < len(self._chunks) and not self._chunks[number + 1].is_generated
        if is_followed_by_note or chunk.block_id or chunk.text.startswith("#"):
            return self._take_missing_line(chunk.text)
        return ()

    def _take_original(self, number: int) -> tuple[str, ...]:
        """Return the keys of what a person's chunk is an edit of, if it is one."""
        chunk = self._chunks[number]
        if chunk.has_final_keys or chunk.text.strip() in self._noted_lines:
            return ()
        definition = _FOOTNOTE_DEFINITION.match(chunk.text)
        if definition:
            is_generated = any(quote.id == definition["label"] for quote in self._page.quotes)
            return (f"footnote:{definition['label']}",) if is_generated else ()
        keys: tuple[str, ...] = ()
        if chunk.replaces_a_line and chunk.text.startswith("#"):
            keys = self._take_heading_over(number + 1)
        keys = keys or self._take_missing_statement(chunk.text) or self._take_missing_line(chunk.text)
        if keys:
            return keys
        # Its original has no new version. As an edit, it stays out of views that lack a source.
        if _QUOTE_LINE.match(chunk.text) or (chunk.replaces_a_line and _LOOKS_GENERATED.search(chunk.text)):
            return (f"quote:{digest(chunk.text)}",)
        return ()

    def _take_heading_over(self, number: int) -> tuple[str, ...]:
        """Return the key of the heading over the next generated fragment, if the file lacks that heading."""
        next_key = next((chunk.keys[0] for chunk in self._chunks[number:] if chunk.keys), "")
        heading_key = self._sections_by_key.get(next_key)
        if not heading_key or heading_key in self._taken_keys:
            return ()
        self._taken_keys.add(heading_key)
        return (heading_key,)

    def _take_missing_statement(self, text: str) -> tuple[str, ...]:
        words = set(plain_words(text))
        labels = set(FOOTNOTE_MARK.findall(text))
        scores = {}
        for statement in self._page.statements:
            if statement.id in self._taken_keys or statement.kind == "quote" or statement.position.header:
                continue
            statement_words = set(plain_words(statement.text))
            scores[statement.id] = len(statement_words & words) / max(len(statement_words), 1)
            if labels.intersection([*statement.cites, footnote_of(statement).label]):
                scores[statement.id] += _MIN_KEPT_SHARE
        best_id = max(scores, key=lambda statement_id: scores[statement_id], default="")
        if not best_id or scores[best_id] < _MIN_KEPT_SHARE:
            return ()
        self._taken_keys.add(best_id)
        return (best_id,)

    def _take_missing_line(self, text: str) -> tuple[str, ...]:
        missing = [line for line in self._uncited_lines if self._taken_keys.isdisjoint(line.keys)]
        line = find_new_version(text, missing)
        if line is None:
            return ()
        self._taken_keys.update(line.keys)
        return line.keys
