"""Reading a file that was opened before citewiki's last writes, or has older text pasted into it."""

from collections.abc import Container, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, Personal
from citewiki.render.frontmatter import property_keys
from citewiki.render.page_layout import BLOCK, Piece
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.fingerprints import digest, line_digest, piece_fragments
from citewiki.render.user_edits.markup import fenced_blocks, has_citation, split_marker
from citewiki.render.user_edits.merge import hanging, take_block_id

_SENTENCE_START = regex.compile(r"^|(?<=[.?!:\]][^\w\s]*\s+)(?=[^\s—])|(?<=[。？！\]])(?=\w)")
_WORD_END = regex.compile(r"(?<=\S)(?=\s|$)|(?<=[。？！\]])(?=\w)")
_LONGEST_PASSAGE = 4_000
"""In characters. It bounds the search in a very long line. A whole line is recognised at any length."""
_SAME_WORDS = 0.6


class FormerText:
    """Finds the text that citewiki once generated in a page, and generates no longer."""

    def __init__(self, baseline: Baseline, pieces: Sequence[Piece]) -> None:
        """`pieces` are all that is generated today, each on one line."""
        self._baseline = baseline
        self._current: set[str] = set()
        for piece in pieces:
            # A rewritten passage may keep a sentence of the old one, which goes with the rest of the old one.
            was_there = line_digest(piece.text) in baseline.possible
            self._current.update(piece_fragments(piece) if was_there else [line_digest(piece.text)])

    def set_apart(self, rows: list[str], untouched: Container[str]) -> tuple[list[str], list[str]]:
        """Give each former passage a row of its own. Returns all rows, and the former ones."""
        code = {number: block for block in fenced_blocks(rows) for number in block}
        former_code = {block for block in set(code.values()) if self._is_former_code(rows, block, untouched)}
        result: list[str] = []
        former: list[str] = []
        for number, row in enumerate(rows):
            if code.get(number) in former_code:
                continue
            if number in code or not row.strip() or row.strip() in untouched:
                result.append(row)
                continue
            for text, is_former in self._split(row):
                result.append(text)
                if is_former:
                    former.append(text)
        return result, former

    def _is_generated(self, text: str) -> bool:
        """A person may type a plain line again, such as a heading. Nobody types a citation again."""
        fragment = digest(text)
        if fragment in self._current or fragment in self._baseline.possible:
            return True
        return fragment in self._baseline.ever and has_citation(text)

    def _is_former_code(self, rows: list[str], block: range, untouched: Container[str]) -> bool:
        lines = [rows[number] for number in block if rows[number].strip()]
        if all(line.strip() in untouched for line in lines):
            return False
        fragments = set(map(line_digest, lines))
        return fragments <= self._baseline.possible and not fragments <= self._current

    def _split(self, row: str) -> list[tuple[str, bool]]:
        bare = take_block_id(row)[0]
        marker, text = split_marker(bare)
        parts: list[tuple[str, bool]] = []
        done = 0
        for start, end in self._former_spans(text):
            parts += [(text[done:start].strip(), False), (text[start:end], True)]
            done = end
        if not parts:
            return [(row, False)]
        parts = [part for part in (*parts, (text[done:].strip(), False)) if part[0]]
        rows = []
        for number, (part, is_former) in enumerate(parts):
            block_id = row[len(bare) :] if number == len(parts) - 1 else ""
            rows.append(((hanging(row) if number else marker) + part + block_id, is_former))
        return rows

    def _former_spans(self, text: str) -> list[tuple[int, int]]:
        if self._is_generated(text):
            return [] if digest(text) in self._current else [(0, len(text))]
        if text.startswith(("#", "|")):
            return []
        ends = [found.start() for found in _WORD_END.finditer(text)]
        spans, done = [], 0
        for start in (found.start() for found in _SENTENCE_START.finditer(text)):
            if start < done:
                continue
            nearby = [end for end in ends if start < end <= start + _LONGEST_PASSAGE]
            if end := next((end for end in reversed(nearby) if self._is_generated(text[start:end])), 0):
                done = end
                if digest(text[start:end]) not in self._current:
                    spans.append((start, end))
        return spans


def with_later_text(found: Personal, recorded: Personal, baseline: Baseline) -> Personal:
    """What people wrote after an older copy was opened is missing from it, and was not deleted."""
    paragraphs = [paragraph for note in found.notes for paragraph in note.text.split(BLOCK)]
    notes: list[Note] = []
    for note in recorded.notes:
        later = [text for text in note.text.split(BLOCK) if digest(text) not in baseline.personal]
        missing = [text for text in later if not any(_is_version_of(text, other) for other in paragraphs)]
        if missing:
            notes.append(replace(note, text=BLOCK.join(missing)))
    keys = {key for entry in found.properties for key in property_keys(entry)}
    properties = []
    for entry in recorded.properties:
        is_missing = entry not in found.properties and keys.isdisjoint(property_keys(entry))
        if is_missing and digest(entry) not in baseline.personal:
            properties.append(entry)
    additions = dict(found.additions)
    for key, items in recorded.additions.items():
        if later := [item for item in items if digest(key, item) not in baseline.personal]:
            additions[key] = tuple(dict.fromkeys((*additions.get(key, ()), *later)))
    return Personal((*found.notes, *notes), (*found.properties, *properties), additions, found.deleted)


def _is_version_of(text: str, other: str) -> bool:
    words, others = text.split(), other.split()
    return text in other or SequenceMatcher(None, words, others, autojunk=False).ratio() > _SAME_WORDS
