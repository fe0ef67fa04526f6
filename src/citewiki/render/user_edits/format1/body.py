"""Cutting the body of a format 1 file into chunks, each of which is either generated or a person's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.code import block_lines
from citewiki.render.page_layout import LINE, PageLayout
from citewiki.render.user_edits.fingerprints import fingerprint
from citewiki.render.user_edits.format1.fingerprints import classify_lines, undo_link_updates
from citewiki.render.user_edits.format1.passages import PassageFinder, Segment
from citewiki.render.user_edits.format1.tables import EditedTable, find_table_statements
from citewiki.render.user_edits.markup import (
    continuation_prefix,
    fenced_blocks,
    split_block_id,
    split_marker,
    without_marker,
)
from citewiki.render.user_edits.merge import merge_user_edits
from citewiki.render.user_edits.notes import lines_of_notes
from citewiki.render.user_edits.tables import Table, find_tables_in_lines
from citewiki.text.patterns import lazy_compile

_MIN_CODE_SIMILARITY = 0.6
_GAPS_FROM_THE_RIGHT = lazy_compile(r"\s+", regex.REVERSE)

_ChunksByLine = dict[int, list["Chunk"]]


@dataclass(frozen=True)
class Chunk:
    """A line of the file, or a stretch of a line."""

    text: str
    is_generated: bool = False
    keys: tuple[str, ...] = ()
    """The fragments of the current layout that it is, or that it is an edit of, as far as that is known."""
    block_id: str = ""
    has_final_keys: bool = False
    """If it is a person's, it is no edit of anything but its `keys`."""
    replaces_a_line: bool = False
    """It stands where a generated line is missing."""
    separator: str = LINE
    """What stands between it and the chunk before it."""


class BodyReader:
    """Reads one body. Code and tables are read as wholes, and all else line by line."""

    def __init__(self, body: str, page: Page, layout: PageLayout, passages: PassageFinder) -> None:
        self._passages = passages
        self._fingerprints = page.printed.fingerprints()
        """They stand for all lines that are or were generated."""
        for line in merge_user_edits(layout, page):
            if not line.note:
                self._fingerprints.add(fingerprint(line.text))
        self._noted_lines = lines_of_notes(page.personal.notes)
        self._lines = [
            undo_link_updates(line, passages.moves, self._fingerprints) for line in body.split("\n")
        ]
        self._generated, self._replacing = classify_lines(self._lines, page.printed, self._fingerprints)

    def read(self) -> tuple[list[Chunk], list[Note]]:
        """Return the chunks in order, and what a person changed in generated tables."""
        chunks_in_blocks: _ChunksByLine = {}
        for block in fenced_blocks(self._lines):
            chunks_in_blocks |= self._read_code(block)
        table_notes: list[Note] = []
        for table in find_tables_in_lines(self._lines):
            statements = self._find_statements_of(table)
            if statements:
                table_notes.extend(EditedTable(table, statements, self._passages).notes(self._generated))
                keys = tuple(statement.id for statement in statements)
                for number in table.span:
                    chunks_in_blocks[number] = [Chunk("", is_generated=True, keys=keys)]

        chunks = []
        separator = LINE
        for number, line in enumerate(self._lines):
            if not line.strip():
                separator += line + LINE
                continue
            line_chunks = chunks_in_blocks[number] if number in chunks_in_blocks else self._read_line(number)
            for chunk in line_chunks:
                chunks.append(replace(chunk, separator=separator))
                separator = LINE
        return chunks, table_notes

    def _read_line(self, number: int) -> list[Chunk]:
        line = self._lines[number]
        bare_line, block_id = split_block_id(line)
        is_footnote = line.startswith("[^")
        segments = [] if is_footnote else self._passages.split(without_marker(bare_line))
        keys = tuple(segment.statement.id for segment in segments if segment.statement)
        if number in self._generated:
            return [Chunk(bare_line, is_generated=True, keys=keys, block_id=block_id)]
        if line.strip() in self._noted_lines:
            return [Chunk(line)]
        if keys or len(segments) > 1:
            return list(_chunks_of_segments(line, segments))
        return self._split_off_remark(line) or [Chunk(line, replaces_a_line=number in self._replacing)]

    def _split_off_remark(self, line: str) -> list[Chunk]:
        """Return two chunks if a person wrote on after a generated quote or link, and else none."""
        if line.startswith(("#", "[^")):
            return []
        for gap in _GAPS_FROM_THE_RIGHT.finditer(line):
            opening = line[: gap.start()]
            remark = line[gap.end() :]
            if remark and "[[" in opening and fingerprint(opening) in self._fingerprints:
                return [
                    Chunk(opening, is_generated=True),
                    Chunk(continuation_prefix(line) + remark, has_final_keys=True),
                ]
        return []

    def _read_code(self, block: range) -> _ChunksByLine:
        """Compare a block of code, line by line, with the generated one that is most like it."""
        numbers = [number for number in block if self._lines[number].strip()]
        saved_lines = [self._lines[number] for number in numbers]
        if self._is_in_footnote(block.start) and self._fingerprints.issuperset(map(fingerprint, saved_lines)):
            return {number: [] for number in numbers}
        chunks = {}
        generated_by_key = self._find_generated_code(block)
        if not generated_by_key:
            is_generated = self._generated.issuperset(numbers)
            for number in numbers:
                chunks[number] = [Chunk(self._lines[number], is_generated=is_generated, has_final_keys=True)]
            return chunks
        all_keys = list(generated_by_key)
        matcher = SequenceMatcher(None, list(generated_by_key.values()), saved_lines)
        for operation, generated_start, generated_end, saved_start, saved_end in matcher.get_opcodes():
            keys = all_keys[generated_start:generated_end]
            for offset, number in enumerate(numbers[saved_start:saved_end]):
                chunk = Chunk(
                    self._lines[number],
                    is_generated=operation == "equal",
                    keys=(keys[offset],) if offset < len(keys) else (),
                    has_final_keys=True,
                )
                chunks[number] = [chunk]
        return chunks

    def _is_in_footnote(self, number: int) -> bool:
        """A merged file also has the footnotes of format 2, which may quote code."""
        for line in reversed(self._lines[: number + 1]):
            is_unindented = bool(line[:1].strip())
            if is_unindented:
                return line.startswith("[^")
        return False

    def _find_generated_code(self, block: range) -> dict[str, str]:
        """Return the lines, by their keys, of the generated block of which this one is a version."""
        saved_code = "\n".join(self._lines[block.start + 1 : block.stop - 1])
        lines_by_key: dict[str, str] = {}
        best_similarity = _MIN_CODE_SIMILARITY
        for statement in self._statements_above(block.start):
            for block_number, code_block in enumerate(statement.code):
                similarity = SequenceMatcher(None, code_block.code, saved_code, autojunk=False).ratio()
                if similarity <= best_similarity:
                    continue
                best_similarity = similarity
                lines_by_key = {}
                for line_number, line in enumerate(block_lines(code_block)):
                    if line.strip():
                        lines_by_key[f"code:{statement.id}:{block_number}:{line_number}"] = line
        return lines_by_key

    def _statements_above(self, number: int) -> list[Statement]:
        """Return the statements whose marks stand in the nearest cited line above this one."""
        for line in reversed(self._lines[:number]):
            statements = self._passages.statements_marked_in(line)
            if statements:
                return statements
        return []

    def _find_statements_of(self, table: Table) -> list[Statement]:
        """Return the statements of a generated table, and none for a person's own table."""
        is_noted = all(self._lines[number].strip() in self._noted_lines for number in table.span)
        statements = [] if is_noted else find_table_statements(table, self._passages)
        if not statements and table.span.start in self._generated:
            return self._find_statements_by_header(table)
        return statements

    def _find_statements_by_header(self, table: Table) -> list[Statement]:
        """Find the statements of a table in which every cell was edited."""
        saved_header = [self._passages.comparable(cell) for cell in table.header.cells.values()]
        statements = []
        for statement in self._passages.statements:
            header = [self._passages.comparable(cell) for cell in statement.position.header]
            if header == saved_header:
                statements.append(statement)
        return statements


def _chunks_of_segments(line: str, segments: list[Segment]) -> Iterator[Chunk]:
    """Yield a chunk for each segment of an edited line. The last one gets the line's block id."""
    bare_line, line_block_id = split_block_id(line)
    marker = split_marker(bare_line)[0]
    for index, segment in enumerate(segments):
        block_id = line_block_id if index == len(segments) - 1 else ""
        if segment.statement:
            yield Chunk(segment.text, is_generated=True, keys=(segment.statement.id,), block_id=block_id)
            continue
        prefix = marker if index == 0 else continuation_prefix(line)
        # Format 2 puts no passage into a callout.
        prefix = prefix.removeprefix("> ")
        yield Chunk(f"{prefix}{segment.text} {block_id}".rstrip())
