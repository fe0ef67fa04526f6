"""Cutting the body of a format 1 file into parts, each of which is either generated or a person's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.code import block_lines
from citewiki.render.page_layout import LINE, PageLayout, Piece
from citewiki.render.user_edits.format1.fingerprints import before_moves, generated_rows
from citewiki.render.user_edits.format1.passages import Passages
from citewiki.render.user_edits.format1.tables import EditedTable, statements_of
from citewiki.render.user_edits.markup import fenced_blocks, split_marker
from citewiki.render.user_edits.merge import fingerprint, hanging, merge_user_edits, take_block_id
from citewiki.render.user_edits.merge_tables import Table, find_tables

_SAME_CODE = 0.6


@dataclass(frozen=True)
class Part:
    text: str
    is_generated: bool = False
    keys: tuple[str, ...] = ()
    """The pieces of today's layout that it is, or that it is an edit of, as far as that is known yet."""
    block_id: str = ""
    is_settled: bool = False
    """It is a person's, and no edit of anything but its `keys`."""
    takes_a_place: bool = False
    """It stands where a generated line is missing."""
    joint: str = LINE
    """What stands between it and the part before."""


class Body:
    def __init__(self, text: str, page: Page, sheet: PageLayout, passages: Passages) -> None:
        self.parts: list[Part] = []
        self.cells: list[Note] = []
        """What a person changed in generated tables."""
        self._passages = passages
        self._known = page.printed.fingerprints()
        self._known.update(fingerprint(line.text) for line in merge_user_edits(sheet, page) if not line.note)
        self._noted = {row.strip() for note in page.personal.notes for row in note.text.split(LINE)}
        self._rows = [before_moves(row, passages.moves, self._known) for row in text.split(LINE)]
        self._generated, self._replacing = generated_rows(self._rows, page.printed, self._known)
        in_blocks: dict[int, list[Part]] = {}
        for block in fenced_blocks(self._rows):
            in_blocks |= self._read_code(block)
        for table in find_tables([Piece(("",), row) for row in self._rows]):
            in_blocks |= self._read_table(table)
        joint = LINE
        for number, row in enumerate(self._rows):
            if not row.strip():
                joint += row + LINE
                continue
            for part in in_blocks[number] if number in in_blocks else self._read_row(number):
                self.parts.append(replace(part, joint=joint))
                joint = LINE

    def _read_row(self, number: int) -> Iterator[Part]:
        row = self._rows[number]
        bare, block_id = take_block_id(row)
        marker, text = split_marker(bare)
        segments = [] if row.startswith("[^") else self._passages.split(text)
        keys = tuple(segment.statement.id for segment in segments if segment.statement)
        if number in self._generated:
            yield Part(bare, is_generated=True, keys=keys, block_id=block_id)
        elif row.strip() in self._noted:
            yield Part(row)
        elif keys or len(segments) > 1:
            for place, segment in enumerate(segments):
                last_id = block_id if place == len(segments) - 1 else ""
                # Format 2 puts no passage into a callout.
                opening = (hanging(row) if place else marker).removeprefix("> ")
                if segment.statement:
                    yield Part(segment.text, True, (segment.statement.id,), last_id)
                else:
                    yield Part(f"{opening}{segment.text} {last_id}".rstrip())
        else:
            yield from self._split_off_remark(number)

    def _split_off_remark(self, number: int) -> Iterator[Part]:
        """A person may have written on after a quote or a link."""
        row = self._rows[number]
        for gap in regex.finditer(r"(?r)\s+", row) if not row.startswith(("#", "[^")) else ():
            start, rest = row[: gap.start()], row[gap.end() :]
            if rest and "[[" in start and fingerprint(start) in self._known:
                yield Part(start, is_generated=True)
                yield Part(hanging(row) + rest, is_settled=True)
                return
        yield Part(row, takes_a_place=number in self._replacing)

    def _read_code(self, block: range) -> dict[int, list[Part]]:
        """Compare a block of code, line by line, with the generated one that is most like it."""
        numbers = [number for number in block if self._rows[number].strip()]
        saved = [self._rows[number] for number in numbers]
        if self._is_in_footnote(block.start) and self._known.issuperset(map(fingerprint, saved)):
            return {number: [] for number in numbers}
        generated = self._generated_code(block)
        if not generated:
            is_generated = self._generated.issuperset(numbers)
            return {number: [Part(self._rows[number], is_generated, is_settled=True)] for number in numbers}
        keys, lines = list(generated), list(generated.values())
        parts = {}
        for operation, old_start, old_end, start, end in SequenceMatcher(None, lines, saved).get_opcodes():
            for offset, number in enumerate(numbers[start:end]):
                key = tuple(keys[old_start:old_end][offset : offset + 1])
                parts[number] = [Part(self._rows[number], operation == "equal", key, is_settled=True)]
        return parts

    def _is_in_footnote(self, number: int) -> bool:
        """A merged file also has the footnotes of format 2, which may quote code."""
        unindented = (row for row in reversed(self._rows[: number + 1]) if row[:1].strip())
        return next(unindented, "").startswith("[^")

    def _generated_code(self, block: range) -> dict[str, str]:
        """Return the lines, by their keys, of the generated block of which this one is a version."""
        saved = LINE.join(self._rows[block.start + 1 : block.stop - 1])
        best: dict[str, str] = {}
        best_likeness = _SAME_CODE
        for statement in self._introducing(block.start):
            for block_number, code in enumerate(statement.code):
                likeness = SequenceMatcher(None, code.code, saved, autojunk=False).ratio()
                if likeness > best_likeness:
                    lines = enumerate(block_lines(code))
                    best = {
                        f"code:{statement.id}:{block_number}:{n}": line for n, line in lines if line.strip()
                    }
                    best_likeness = likeness
        return best

    def _introducing(self, row_number: int) -> list[Statement]:
        """Return the statements with code whose marks stand in the nearest cited line above."""
        for row in reversed(self._rows[:row_number]):
            if cited := self._passages.marked_in(row):
                return [statement for statement in cited if statement.code]
        return []

    def _read_table(self, table: Table) -> dict[int, list[Part]]:
        is_noted = all(self._rows[number].strip() in self._noted for number in table.span)
        statements = [] if is_noted else statements_of(table, self._passages)
        if not statements and table.span.start in self._generated:
            statements = self._with_header(table)
        if not statements:
            return {}
        self.cells += EditedTable(table, statements, self._passages).notes(self._generated)
        keys = tuple(statement.id for statement in statements)
        return {number: [Part("", is_generated=True, keys=keys)] for number in table.span}

    def _with_header(self, table: Table) -> list[Statement]:
        """Find a table in which every cell was edited."""
        header = [self._passages.comparable(cell) for cell in table.header.cells.values()]
        return [
            statement
            for statement in self._passages.statements
            if list(map(self._passages.comparable, statement.position.header)) == header
        ]
