"""Comparing a saved file with the lines that citewiki wrote, to find a person's notes and edited lines.

A saved line is a line of the file, as text. An expected line is a `Line` that the file would have if the
person had changed nothing. An outdated line is one that citewiki once wrote, but not in this place.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, Page
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.anchors import find_new_version
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.fingerprints import digest, fingerprint, line_digest, mark_digest
from citewiki.render.user_edits.footnotes import footnotes_of_notes, unlink_citations, with_footnote_fragments
from citewiki.render.user_edits.lines import FOOTNOTES_SECTION, Line, single_line_fragments
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, has_citation, split_block_id, without_block_id
from citewiki.render.user_edits.merge import merge_user_edits
from citewiki.render.user_edits.moved_links import normalize_links, normalize_links_after_moves
from citewiki.render.user_edits.notes import SECTION_END, anchor_to_section_end
from citewiki.render.user_edits.older_copies import FormerTextFinder
from citewiki.render.user_edits.split_line import split_edited_lines
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import CITATION_START_PATTERN

_MIN_KEPT_SHARE = 0.6
"""A line that holds this share of a missing line's words is an edit of that line."""
_QUOTE_LINE = lazy_compile(rf"”.* — {CITATION_START_PATTERN}")


@dataclass(frozen=True)
class _Alignment:
    """The result of comparing the saved lines with the expected ones."""

    unchanged: dict[int, Line]
    """The expected lines that stand in their place, by the number of the saved line."""
    missing: list[Line]
    """The expected lines that stand nowhere."""


def extract_line_edits(
    saved_lines: list[str], *, layout: PageLayout, page: Page, baseline: Baseline, moves: Mapping[str, str]
) -> tuple[list[Note], set[str]]:
    """Return a person's notes, and the keys of the expected lines that are neither in place nor edited."""
    expected = _expected_lines(layout, page)
    fragments = with_footnote_fragments(layout, single_line_fragments(layout))
    saved_lines = _undo_link_updates(saved_lines, expected, moves)

    # After two clones were joined, the last lines are those of both.
    former_fingerprints = (
        set(page.printed.lines.split()) if baseline.is_known else page.printed.fingerprints()
    )
    untouched = {line.text.strip() for line in expected}
    for text in saved_lines:
        if has_citation(text) and fingerprint(text) in former_fingerprints:
            untouched.add(text.strip())
    saved_lines, former_passages = FormerTextFinder(baseline, fragments).isolate(saved_lines, untouched)
    former_fingerprints.update(map(fingerprint, former_passages))

    missing = _align([without_block_id(text) for text in saved_lines], expected).missing
    saved_lines, expected = split_edited_lines(
        saved_lines, expected, missing=set(missing), former_fingerprints=former_fingerprints
    )

    generated_fingerprints = former_fingerprints | {fingerprint(fragment.text) for fragment in fragments}
    generated_fingerprints.update(fingerprint(line.text) for line in expected if not line.note)
    saved_lines, block_ids = _extract_block_ids(saved_lines, expected, generated_fingerprints)
    reader = _NoteReader(saved_lines, expected, generated_fingerprints, page=page, baseline=baseline)
    notes = reader.read_notes()
    displaced_keys: set[str] = set()
    for line in reader.missing:
        displaced_keys.update(line.keys)
    return [*notes, *block_ids], displaced_keys


def _expected_lines(layout: PageLayout, page: Page) -> list[Line]:
    """Return the lines of the file as it was written. A note of several lines gives one for each."""
    expected = []
    for line in merge_user_edits(layout, page):
        for text in line.text.split("\n"):
            if text.strip():
                expected.append(replace(line, text=text))
    return expected


def _undo_link_updates(saved_lines: list[str], expected: list[Line], moves: Mapping[str, str]) -> list[str]:
    """Undo what Obsidian did to the links of generated lines, which is no edit."""
    originals = {}
    for line in expected:
        if not line.note:
            originals[normalize_links_after_moves(line.text, moves)] = line.text
    expected_texts = {line.text for line in expected}
    restored = []
    for text in saved_lines:
        bare_text = without_block_id(text)
        if "[[" in text and text not in expected_texts and bare_text not in expected_texts:
            original = originals.get(normalize_links(bare_text, moves), bare_text)
            text = original + text.removeprefix(bare_text)
        restored.append(text)
    return restored


def _align(saved_lines: list[str], expected: list[Line]) -> _Alignment:
    numbers = [number for number, text in enumerate(saved_lines) if text.strip()]
    saved_texts = [saved_lines[number].strip() for number in numbers]
    expected_texts = [line.text.strip() for line in expected]
    matcher = SequenceMatcher(None, expected_texts, saved_texts, autojunk=False)
    unchanged = {}
    for expected_start, saved_start, size in matcher.get_matching_blocks():
        for offset in range(size):
            unchanged[numbers[saved_start + offset]] = expected[expected_start + offset]
    in_place = set(unchanged.values())
    unaligned_texts = {saved_lines[number].strip() for number in numbers if number not in unchanged}
    missing = [line for line in expected if line not in in_place and line.text.strip() not in unaligned_texts]
    return _Alignment(unchanged=unchanged, missing=missing)


def _find_outdated(
    saved_lines: list[str], alignment: _Alignment, generated_fingerprints: set[str]
) -> set[int]:
    """Return the numbers of the generated lines that a person moved, or that an editor put back."""
    in_place = {fingerprint(line.text) for line in alignment.unchanged.values()}
    displaced = generated_fingerprints - in_place
    candidates = set()
    for number, text in enumerate(saved_lines):
        if number not in alignment.unchanged and text.strip() and fingerprint(text) in displaced:
            candidates.add(number)
    outdated = set()
    for number in candidates:
        # A fence or a table's rule looks the same whoever wrote it, so its neighbours decide.
        if regex.search(r"\w", saved_lines[number]) or number - 1 in candidates or number + 1 in candidates:
            outdated.add(number)
    return outdated


def _extract_block_ids(
    saved_lines: list[str], expected: list[Line], generated_fingerprints: set[str]
) -> tuple[list[str], list[Note]]:
    """Return the lines without the block ids on generated lines, and those ids as notes.

    A person's copy of a generated line keeps its id.
    """
    alignment = _align(saved_lines, expected)
    outdated = _find_outdated(saved_lines, alignment, generated_fingerprints)
    generated = [line for line in expected if not line.note]
    missing = [line for line in alignment.missing if not line.note]
    bare_lines = list(saved_lines)
    notes_by_id = {}
    for number, text in enumerate(saved_lines):
        bare_text, block_id = split_block_id(text)
        if not block_id or number in alignment.unchanged:
            continue
        anchor = next((line for line in missing if line.text == bare_text), None)
        if anchor:
            missing.remove(anchor)
        elif number in outdated:
            anchor = find_new_version(bare_text, generated)
        else:
            continue
        bare_lines[number] = bare_text
        notes_by_id[block_id] = Note(
            block_id,
            after=anchor.keys[-1] if anchor else SECTION_END,
            section=anchor.section if anchor else "",
            tight=True,
            inline=True,
        )
    return bare_lines, list(notes_by_id.values())


class _NoteReader:
    """Goes through the saved lines from the top, and makes notes of those that are a person's."""

    def __init__(
        self,
        saved_lines: list[str],
        expected: list[Line],
        generated_fingerprints: set[str],
        *,
        page: Page,
        baseline: Baseline,
    ) -> None:
        alignment = _align(saved_lines, expected)
        self._saved_lines = saved_lines
        self._baseline = baseline
        self._unchanged = alignment.unchanged
        self._outdated = _find_outdated(saved_lines, alignment, generated_fingerprints)
        self.missing = [line for line in alignment.missing if line.keys]
        """The expected lines that are not in place, and of which no edit has been found so far."""
        self._unseen = [line for line in self.missing if not line.note and not self._may_have_seen(line)]
        """The missing lines that were generated after the person had opened the file."""
        self._live_labels = set(footnotes_of_notes(page.personal.notes))
        for line in expected:
            if not line.note:
                self._live_labels.update(FOOTNOTE_MARK.findall(line.text))

        self._notes: list[Note] = []
        self._anchor = ""
        self._section = ""
        self._open_note_start: int | None = None
        """The number of the last note's first line, for as long as further lines can join that note."""

    def read_notes(self) -> list[Note]:
        for number, text in enumerate(self._saved_lines):
            if number in self._outdated:
                self._skip_outdated_line(text)
            elif text.strip():
                self._read_line(number, text)
        self._end_section()
        return self._notes

    def _skip_outdated_line(self, text: str) -> None:
        """What follows the line is anchored to its new version, if it has one."""
        self._open_note_start = None
        new_version = find_new_version(text, self._unseen)
        if new_version:
            self._anchor = new_version.keys[-1]
            self._section = new_version.section

    def _read_line(self, number: int, text: str) -> None:
        original = self._unchanged.get(number) or self._take_original(text)
        if original and original.keys:
            if original.section != self._section:
                self._end_section()
            if original.note or number not in self._unchanged:
                self._add_edit(Note(text, replaces=original.keys))
            self._anchor = original.keys[-1]
            self._section = original.section
            self._open_note_start = None
            return
        edit = self._as_orphaned_edit(text, original)
        if edit:
            self._add_edit(edit)
            self._anchor = edit.replaces[-1]
            self._open_note_start = None
        else:
            self._add_written_line(number, text)

    def _add_edit(self, edit: Note) -> None:
        self._notes.append(replace(edit, after=self._anchor, section=self._section))

    def _add_written_line(self, number: int, text: str) -> None:
        """Add a line that the person wrote to the open note, or start a note with it."""
        is_tight = number > 0 and bool(self._saved_lines[number - 1].strip())
        if self._open_note_start is None or (not is_tight and _is_heading_after_item(text, self._notes[-1])):
            self._notes.append(Note(text, after=self._anchor, section=self._section, tight=is_tight))
            self._open_note_start = number
        else:
            note_text = "\n".join(self._saved_lines[self._open_note_start : number + 1])
            self._notes[-1] = replace(self._notes[-1], text=note_text)

    def _end_section(self) -> None:
        if self._open_note_start is not None:
            self._notes[-1] = anchor_to_section_end(self._notes[-1])

    def _may_have_seen(self, line: Line) -> bool:
        """Return whether the version that the person had open may have held any of this line."""
        if not self._baseline.is_known:
            return True
        return any(line_digest(fragment.text) in self._baseline.possible for fragment in line.split())

    def _take_original(self, text: str) -> Line | None:
        """Remove from `missing`, and return, the line of which this text is an edit."""
        words = _word_set(text)
        scores = [self._score_as_original(line, text, words) for line in self.missing]
        if not scores or max(scores) < _MIN_KEPT_SHARE:
            return None
        return self.missing.pop(scores.index(max(scores)))

    def _score_as_original(self, line: Line, text: str, words: set[str]) -> float:
        """Return the share of the line's words that the text has. A common citation is enough by itself."""
        shares_citation = not set(line.cites).isdisjoint(FOOTNOTE_MARK.findall(text))
        if line in self._unseen and not shares_citation:
            return 0
        fits_a_footnote = has_citation(text) or (text.startswith(" ") and not has_citation(line.text))
        if line.section == FOOTNOTES_SECTION and not fits_a_footnote:
            return 0
        score = 0.0
        for candidate in (line, *line.joined_from):
            original_words = _word_set(candidate.text)
            score = max(score, len(original_words & words) / max(len(original_words), 1))
        return score + _MIN_KEPT_SHARE if shares_citation else score

    def _as_orphaned_edit(self, text: str, original: Line | None) -> Note | None:
        """Return the line as an edit of a sentence or a quote that has left the page, if it is one."""
        if original:
            if original.note and original.note.replaces:
                return Note(text, replaces=original.note.replaces)
            return None
        dead_labels = []
        for label in FOOTNOTE_MARK.findall(text):
            if label not in self._live_labels and mark_digest(label) in self._baseline.ever:
                dead_labels.append(label)
        if dead_labels:
            keys = tuple(f"quote:{label}" for label in dead_labels)
        elif self._baseline.is_older and _QUOTE_LINE.search(text):
            keys = (f"quote:{digest(text)}",)
        else:
            return None
        return unlink_citations(Note(text, replaces=keys), set(dead_labels))


def _is_heading_after_item(text: str, note: Note) -> bool:
    """Return whether this is a person's heading after the item that they added to a generated list."""
    may_be_in_code_or_comment = regex.search("```|~~~|%%", note.text)
    return note.tight and bool(regex.match(r"#+ ", text)) and not may_be_in_code_or_comment


def _word_set(text: str) -> set[str]:
    return set(regex.findall(r"\w+", text))
