"""Leaving out the generated sentences, rows and quotes that a person deleted."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

import regex

from citewiki.core.records.ids import derive_id
from citewiki.render.page_layout import BLOCK, SPACE, PageLayout, Piece
from citewiki.render.user_edits.markup import fenced_blocks, has_citation, split_marker, words_of
from citewiki.render.user_edits.merge_tables import find_tables
from citewiki.text.wikilinks import WIKILINK

Missing = Literal["all", "some", "none"]
_HEADING = regex.compile(r"(##+) ")


def deletion_keys(keys: Iterable[str]) -> set[str]:
    """A statement goes by its id. Any other key may hold a name, and so is hashed."""
    return {derive_id(key) if ":" in key else key for key in keys}


def deletable(pieces: Sequence[Piece], statements: Collection[str]) -> list[Piece]:
    """Statements, quotes, lines of code and headings. Navigation and footnotes follow from the rest."""
    blocks = list(fenced_blocks([piece.text for piece in pieces]))
    fences = {number for block in blocks for number in (block[0], block[-1])}
    found = []
    for number, piece in enumerate(pieces):
        is_content = piece.keys[0] in statements or piece.keys[0].startswith(("quote:", "line:", "code:"))
        is_code = any(number in block for block in blocks)
        if (is_content or is_code or _HEADING.match(piece.text)) and number not in fences:
            found.append(piece)
    return found


def without_deleted(pieces: list[Piece], deleted: Collection[str]) -> list[Piece]:
    """Each piece is one line. A header or a fence goes with the last thing that it held."""
    if not deleted:
        return pieces
    gone = {number for number, piece in enumerate(pieces) if deletion_keys(piece.keys).intersection(deleted)}
    for frame, content in _frames(pieces):
        if content and gone.issuperset(content):
            gone.update(frame)
    for heading, content in _sections(pieces):
        if not gone.issuperset(content):
            gone.discard(heading)
    kept: list[Piece] = []
    joint, marker = SPACE, ""
    for number, piece in enumerate(pieces):
        if number in gone:
            joint = joint if joint == BLOCK or piece.joint == SPACE else piece.joint
            marker = marker if piece.joint == SPACE else split_marker(piece.text)[0]
            continue
        # What follows a deleted piece takes its place at the start of the line or the block.
        if piece.joint == SPACE and joint != SPACE:
            kept.append(replace(piece, text=marker + piece.text, joint=joint))
        else:
            kept.append(replace(piece, joint=BLOCK) if joint == BLOCK else piece)
        joint, marker = SPACE, ""
    return kept


def count_missing(pieces: Sequence[Piece], rows: Sequence[str]) -> list[Missing]:
    """For each piece, whether the rows lack its text or only have it less often than it is generated."""
    lines = Counter(map(_comparable, rows))
    body = " ".join(lines.elements())
    texts = [_comparable(piece.text) for piece in pieces]
    wanted = Counter(texts)
    result: list[Missing] = []
    for piece, text in zip(pieces, texts, strict=True):
        # A heading or a short line of code may well be a part of another line.
        is_whole_line = piece.keys[0].startswith(("#", "code:", "line:")) and not has_citation(text)
        count = lines[text] if is_whole_line else body.count(text)
        result.append("all" if count == 0 else "some" if count < wanted[text] else "none")
    return result


def _comparable(line: str) -> str:
    """Obsidian rewrites the target and the label of a link when a page moves, so neither counts."""
    return " ".join(WIKILINK.sub("[[]]", split_marker(line)[1]).split())


def summary_of(sheet: PageLayout) -> str:
    """The page's summary for the index, unless a person deleted the sentence that it repeats."""
    deleted = sheet.page.personal.deleted
    summary = " ".join(words_of(sheet.summary)) if deleted else ""
    for piece in sheet.pieces if summary else ():
        if deletion_keys(piece.keys).intersection(deleted) and summary in " ".join(words_of(piece.text)):
            return ""
    return sheet.summary


def _frames(pieces: Sequence[Piece]) -> list[tuple[Sequence[int], Sequence[int]]]:
    """The numbers of the pieces that only frame others, each with those others."""
    frames: list[tuple[Sequence[int], Sequence[int]]] = []
    for block in fenced_blocks([piece.text for piece in pieces]):
        frames.append((block, [number for number in block[1:-1] if pieces[number].text.strip()]))
    frames += [(table.span[:2], table.span[2:]) for table in find_tables(pieces)]
    for number, piece in enumerate(pieces):
        if piece.keys[0].startswith("credit:"):
            frames.append(([number], [number - 1]))
        elif piece.text.startswith("> [!"):
            following = range(number + 1, len(pieces))
            end = next((later for later in following if pieces[later].joint == BLOCK), len(pieces))
            frames.append(([number], range(number + 1, end)))
    return frames


def _sections(pieces: Sequence[Piece]) -> Iterator[tuple[int, range]]:
    """Yield the number of each heading with those of the pieces under it, from the last to the first."""
    in_code = {number for block in fenced_blocks([piece.text for piece in pieces]) for number in block}
    levels = {}
    for number, piece in enumerate(pieces):
        if number not in in_code and (heading := _HEADING.match(piece.text)):
            levels[number] = len(heading[1])
    for number, level in reversed(levels.items()):
        end = next((later for later in levels if later > number and levels[later] <= level), len(pieces))
        yield number, range(number + 1, end)
