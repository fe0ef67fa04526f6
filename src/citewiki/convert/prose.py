"""Finds paragraphs, headings, lists and tables in text that has no markup."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.metadata.headers import addresses_in
from citewiki.core.records.documents import Block, Place
from citewiki.text.tables import typed_rows

ITEM = regex.compile(r"\s*(?:[-*•‣◦▪●–]|(?P<number>\d{1,3})[.)])\s+(?=\S)")
_RULE = regex.compile(r"\s*([-=~_*#^])\1{2,}\s*")
_HASHES = regex.compile(r"(#{1,6}) +(?=\S)")
_TURN = regex.compile(r"(\[?\d\d?:\d\d[^ ]* )?\p{Lu}[\w.'-]*( \p{Lu}[\w.'-]*){0,2}: ")
_OPEN_END = regex.compile(r"[^.!?:;,。！？：；，、…\"”»]$")
_UNSPACED = regex.compile(
    r"\n(?<=[\p{Han}\p{Hiragana}\p{Katakana}，、。]\n)(?=[\p{Han}\p{Hiragana}\p{Katakana}])"
)
_WIDEST_WRAP = 130
_LONGEST_HEADING = 80

Line = tuple[int, str]


def prose_blocks(lines: Sequence[str], first_line: int = 1, *, headings: bool = True) -> list[Block]:
    filled = [line for line in lines if line.strip()]
    is_wrapped = sum(len(line) > _WIDEST_WRAP for line in filled) <= len(filled) / 10
    pieces = [piece for run in _runs(lines, first_line) for piece in _pieces(run, is_wrapped)]
    following = [_joined(piece) for piece in pieces[1:]] + [""]
    return [
        _table(piece)
        or (headings and _heading(piece, after, is_first=piece is pieces[0]))
        or _paragraph(piece)
        for piece, after in zip(pieces, following, strict=False)
    ]


def unwrapped(text: str) -> str:
    """Scripts without spaces get none where a line ended."""
    return text if text.isascii() else _UNSPACED.sub("", text)


def _runs(lines: Sequence[str], first_line: int) -> Iterator[list[Line]]:
    for filled, run in groupby(enumerate(lines, first_line), lambda line: bool(line[1].strip())):
        if filled:
            yield list(run)


def _pieces(run: list[Line], is_wrapped: bool) -> Iterator[list[Line]]:
    if _table(run):
        yield run
        return
    piece: list[Line] = []
    width = max(len(line) for _, line in run)
    for number, line in run:
        if _RULE.fullmatch(line):
            if piece:
                yield [*piece, (number, line)] if len(piece) == 1 else piece
            piece = []
            continue
        if piece and (not is_wrapped or _starts_anew(piece[-1][1], line, width)):
            yield piece
            piece = []
        piece.append((number, line))
    if piece:
        yield piece


def _starts_anew(before: str, line: str, width: int) -> bool:
    if ITEM.match(line) or _HASHES.match(before) or line.startswith(">") != before.startswith(">"):
        return True
    if _TURN.match(line) and (_TURN.match(before) or not _OPEN_END.search(before.rstrip())):
        return True
    had_room = len(before) + len(line.split()[0]) < width * 0.7
    return had_room and not line.lstrip()[0].islower() and not line[0].isspace()


def _joined(piece: list[Line]) -> str:
    return unwrapped("\n".join(line.strip() for _, line in piece if not _RULE.fullmatch(line)))


def _table(piece: list[Line]) -> Block | None:
    lines = [line for _, line in piece]
    rows = [] if ITEM.match(lines[0]) else typed_rows(lines)
    return table(rows, Place(line=piece[0][0]), addresses_in("\n".join(lines))) if rows else None


def _heading(piece: list[Line], following: str, is_first: bool) -> Block | None:
    text, place = _joined(piece), Place(line=piece[0][0])
    if hashes := _HASHES.match(text):
        return block("heading", text[hashes.end() :], place, level=len(hashes[1]))
    is_underlined = len(piece) == 2 and _RULE.fullmatch(piece[1][1])
    is_lone = len(piece) == 1 and following and _OPEN_END.search(text.removesuffix("?"))
    if not (is_underlined or is_lone) or not regex.match(r"[\d. ]*[\p{L}«“\"]", text) or "://" in text:
        return None
    is_chat = _TURN.match(text) and _TURN.match(following)
    if is_first and len(text) <= 2 * _LONGEST_HEADING and not is_chat:
        return None if ITEM.match(text) else block("heading", text, place, level=1)
    leads_prose = len(following) > len(text) and not _OPEN_END.search(following)
    is_short = len(text) <= _LONGEST_HEADING and not _TURN.match(text) and not ITEM.match(following)
    return block("heading", text, place, level=2) if is_underlined or (is_short and leads_prose) else None


def _paragraph(piece: list[Line]) -> Block:
    text, place = _joined(piece), Place(line=piece[0][0])
    links = addresses_in(text)
    if item := ITEM.match(text):
        return block("item", text[item.end() :], place, level=1, number=int(item["number"] or 0), links=links)
    if text.startswith("> "):
        return block("quote", regex.sub(r"(?m)^(> ?)+", "", text), place, links=links)
    return block("paragraph", text, place, links=links)
