"""Reading a file that was opened before citewiki's last writes, or that has older text pasted into it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from citewiki.core.records.pages import Note, UserEdits
from citewiki.render.page_layout import BLOCK, Fragment
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.fingerprints import digest, fragment_hashes, line_digest
from citewiki.render.user_edits.frontmatter import property_keys
from citewiki.render.user_edits.markup import (
    continuation_prefix,
    fenced_blocks,
    has_citation,
    split_marker,
    without_block_id,
)
from citewiki.text.patterns import lazy_compile

_SENTENCE_START = lazy_compile(r"^|(?<=[.?!:\]][^\w\s]*\s+)(?=[^\s—])|(?<=[。？！\]])(?=\w)")
_WORD_END = lazy_compile(r"(?<=\S)(?=\s|$)|(?<=[。？！\]])(?=\w)")
_MAX_PASSAGE_LENGTH = 4_000
"""This many characters bound the search in a very long line. A whole line is recognised at any length."""
_MIN_SIMILARITY = 0.6


class _Segment(NamedTuple):
    text: str
    is_former: bool


class FormerTextFinder:
    """Finds the text that citewiki once generated in a page, and that the current layout lacks."""

    def __init__(self, baseline: Baseline, fragments: Sequence[Fragment]) -> None:
        """`fragments` are all that is currently generated, each on one line."""
        self._baseline = baseline
        self._current_hashes: set[str] = set()
        for fragment in fragments:
            if line_digest(fragment.text) in baseline.possible:
                self._current_hashes.update(fragment_hashes(fragment))
            else:
                # A rewritten passage may keep a sentence of the old one, which goes with the rest of that.
                self._current_hashes.add(line_digest(fragment.text))

    def isolate(self, saved_lines: list[str], untouched: Container[str]) -> tuple[list[str], list[str]]:
        """Give each former passage a line of its own, and drop former code.

        Return all lines, and those that are former passages. The `untouched` lines are not searched.
        """
        code_numbers: set[int] = set()
        former_code_numbers: set[int] = set()
        for block in fenced_blocks(saved_lines):
            code_numbers.update(block)
            if self._is_former_code(saved_lines[block.start : block.stop], untouched):
                former_code_numbers.update(block)
        all_lines = []
        former_lines = []
        for number, line in enumerate(saved_lines):
            if number in former_code_numbers:
                continue
            if number in code_numbers or not line.strip() or line.strip() in untouched:
                all_lines.append(line)
                continue
            for segment in self._split_line(line):
                all_lines.append(segment.text)
                if segment.is_former:
                    former_lines.append(segment.text)
        return all_lines, former_lines

    def _is_generated(self, text: str) -> bool:
        """A person may type a plain line again, such as a heading. Nobody types a citation again."""
        text_hash = digest(text)
        if text_hash in self._current_hashes or text_hash in self._baseline.possible:
            return True
        return text_hash in self._baseline.ever and has_citation(text)

    def _is_former_code(self, block_lines: list[str], untouched: Container[str]) -> bool:
        lines = [line for line in block_lines if line.strip()]
        if all(line.strip() in untouched for line in lines):
            return False
        hashes = set(map(line_digest, lines))
        return hashes <= self._baseline.possible and not hashes <= self._current_hashes

    def _split_line(self, line: str) -> list[_Segment]:
        """Cut the line before and after each former passage. Each segment is a whole line of Markdown."""
        bare_line = without_block_id(line)
        marker, text = split_marker(bare_line)
        segments = []
        position = 0
        for start, end in self._find_former_spans(text):
            segments.append(_Segment(text[position:start].strip(), is_former=False))
            segments.append(_Segment(text[start:end], is_former=True))
            position = end
        if not segments:
            return [_Segment(line, is_former=False)]
        segments.append(_Segment(text[position:].strip(), is_former=False))
        segments = [segment for segment in segments if segment.text]
        as_lines = []
        for number, segment in enumerate(segments):
            prefix = marker if number == 0 else continuation_prefix(line)
            block_id = line.removeprefix(bare_line) if number == len(segments) - 1 else ""
            as_lines.append(_Segment(prefix + segment.text + block_id, segment.is_former))
        return as_lines

    def _find_former_spans(self, text: str) -> Iterator[tuple[int, int]]:
        if self._is_generated(text):
            if digest(text) not in self._current_hashes:
                yield 0, len(text)
            return
        if text.startswith(("#", "|")):
            return
        word_ends = [match.start() for match in _WORD_END.finditer(text)]
        position = 0
        for match in _SENTENCE_START.finditer(text):
            start = match.start()
            if start < position:
                continue
            end = self._find_passage_end(text, start, word_ends)
            if end is None:
                continue
            position = end
            if digest(text[start:end]) not in self._current_hashes:
                yield start, end

    def _find_passage_end(self, text: str, start: int, word_ends: list[int]) -> int | None:
        """Return the end of the longest generated passage that begins at `start`."""
        for end in reversed(word_ends):
            if start < end <= start + _MAX_PASSAGE_LENGTH and self._is_generated(text[start:end]):
                return end
        return None


def restore_later_edits(extracted: UserEdits, recorded: UserEdits, baseline: Baseline) -> UserEdits:
    """Add what people wrote after an older copy was opened. It is missing from the copy, but not deleted."""
    additions = dict(extracted.additions)
    for key, items in recorded.additions.items():
        later_items = [item for item in items if digest(key, item) not in baseline.personal]
        if later_items:
            additions[key] = tuple(dict.fromkeys([*additions.get(key, ()), *later_items]))
    return UserEdits(
        notes=(*extracted.notes, *_later_notes(extracted, recorded, baseline)),
        properties=(*extracted.properties, *_later_properties(extracted, recorded, baseline)),
        additions=additions,
        deleted=extracted.deleted,
    )


def _later_notes(extracted: UserEdits, recorded: UserEdits, baseline: Baseline) -> Iterator[Note]:
    saved_paragraphs = []
    for note in extracted.notes:
        saved_paragraphs += note.text.split(BLOCK)
    for note in recorded.notes:
        later_paragraphs = []
        for paragraph in note.text.split(BLOCK):
            if digest(paragraph) in baseline.personal:
                continue
            if not any(_is_version_of(paragraph, saved) for saved in saved_paragraphs):
                later_paragraphs.append(paragraph)
        if later_paragraphs:
            yield replace(note, text=BLOCK.join(later_paragraphs))


def _later_properties(extracted: UserEdits, recorded: UserEdits, baseline: Baseline) -> Iterator[str]:
    saved_keys: set[str] = set()
    for entry in extracted.properties:
        saved_keys |= property_keys(entry)
    for entry in recorded.properties:
        is_missing = entry not in extracted.properties and saved_keys.isdisjoint(property_keys(entry))
        if is_missing and digest(entry) not in baseline.personal:
            yield entry


def _is_version_of(paragraph: str, other: str) -> bool:
    if paragraph in other:
        return True
    return SequenceMatcher(None, paragraph.split(), other.split(), autojunk=False).ratio() > _MIN_SIMILARITY
