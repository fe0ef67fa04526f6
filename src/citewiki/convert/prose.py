"""Finds paragraphs, headings, lists and tables in text that has no markup."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.metadata.headers import addresses_in
from citewiki.core.records.documents import Block, Place
from citewiki.text.patterns import lazy_compile
from citewiki.text.tables import typed_rows

_ITEM = lazy_compile(r"\s*(?:[-*•‣◦▪●–]|(?P<number>\d{1,3})[.)])\s+(?=\S)")
_RULE = lazy_compile(r"\s*([-=~_*#^])\1{2,}\s*")
_HASHES = lazy_compile(r"(#{1,6}) +(?=\S)")
_SPEAKER = lazy_compile(r"(\[?\d\d?:\d\d[^ ]* )?\p{Lu}[\w.'-]*( \p{Lu}[\w.'-]*){0,2}: ")
_HEADING_START = lazy_compile(r"[\d. ]*[\p{L}«“\"]")
_UNPUNCTUATED_END = lazy_compile(r"[^.!?:;,。！？：；，、…\"”»]$")
_BREAK_IN_UNSPACED_SCRIPT = lazy_compile(
    r"\n(?<=[\p{Han}\p{Hiragana}\p{Katakana}，、。]\n)(?=[\p{Han}\p{Hiragana}\p{Katakana}])"
)
_WIDEST_WRAP = 130
_LONGEST_HEADING = 80


class _Line(NamedTuple):
    number: int
    text: str


def prose_blocks(lines: Sequence[str], first_line: int = 1, *, headings: bool = True) -> list[Block]:
    """Make blocks of the lines, of which the first has the number `first_line`."""
    filled_lines = [line for line in lines if line.strip()]
    is_wrapped = sum(len(line) > _WIDEST_WRAP for line in filled_lines) <= len(filled_lines) / 10
    passages: list[list[_Line]] = []
    for group in _split_at_blank_lines(lines, first_line):
        passages += _split_passages(group, is_wrapped=is_wrapped)
    blocks = []
    for index, passage in enumerate(passages):
        draft = _as_table(passage)
        if draft is None and headings:
            next_text = _text_of(passages[index + 1]) if index + 1 < len(passages) else ""
            draft = _as_heading(passage, next_text, is_first=index == 0)
        blocks.append(draft or _as_paragraph(passage))
    return blocks


def unwrapped(text: str) -> str:
    """Join the lines of scripts that have no spaces, so that they get none where a line ended."""
    return text if text.isascii() else _BREAK_IN_UNSPACED_SCRIPT.sub("", text)


def _split_at_blank_lines(lines: Sequence[str], first_line: int) -> Iterator[list[_Line]]:
    numbered_lines = (_Line(number, text) for number, text in enumerate(lines, first_line))
    for is_filled, group in groupby(numbered_lines, lambda line: bool(line.text.strip())):
        if is_filled:
            yield list(group)


def _split_passages(group: list[_Line], *, is_wrapped: bool) -> Iterator[list[_Line]]:
    """Split lines that no blank line separates into the lines of each block."""
    if _as_table(group):
        yield group
        return
    passage: list[_Line] = []
    width = max(len(line.text) for line in group)
    for line in group:
        if _RULE.fullmatch(line.text):
            if passage:
                # A rule under a single line underlines a heading.
                yield [*passage, line] if len(passage) == 1 else passage
            passage = []
            continue
        if passage and (not is_wrapped or _starts_passage(line.text, passage[-1].text, width)):
            yield passage
            passage = []
        passage.append(line)
    if passage:
        yield passage


def _starts_passage(line: str, previous: str, width: int) -> bool:
    if _ITEM.match(line) or _HASHES.match(previous) or line.startswith(">") != previous.startswith(">"):
        return True
    if _SPEAKER.match(line) and (_SPEAKER.match(previous) or not _UNPUNCTUATED_END.search(previous.rstrip())):
        return True
    had_room = len(previous) + len(line.split()[0]) < width * 0.7
    return had_room and not line.lstrip()[0].islower() and not line[0].isspace()


def _text_of(passage: list[_Line]) -> str:
    return unwrapped("\n".join(line.text.strip() for line in passage if not _RULE.fullmatch(line.text)))


def _as_table(passage: list[_Line]) -> Block | None:
    lines = [line.text for line in passage]
    rows = [] if _ITEM.match(lines[0]) else typed_rows(lines)
    if not rows:
        return None
    return table(rows, Place(line=passage[0].number), addresses_in("\n".join(lines)))


def _as_heading(passage: list[_Line], next_text: str, *, is_first: bool) -> Block | None:
    text = _text_of(passage)
    place = Place(line=passage[0].number)
    if hashes := _HASHES.match(text):
        return block("heading", text[hashes.end() :], place, level=len(hashes[1]))
    is_underlined = len(passage) == 2 and _RULE.fullmatch(passage[1].text)
    stands_alone = len(passage) == 1 and next_text and _UNPUNCTUATED_END.search(text.removesuffix("?"))
    if not (is_underlined or stands_alone) or not _HEADING_START.match(text) or "://" in text:
        return None
    is_chat = _SPEAKER.match(text) and _SPEAKER.match(next_text)
    if is_first and len(text) <= 2 * _LONGEST_HEADING and not is_chat:
        return None if _ITEM.match(text) else block("heading", text, place, level=1)
    leads_prose = len(next_text) > len(text) and not _UNPUNCTUATED_END.search(next_text)
    is_short = len(text) <= _LONGEST_HEADING and not _SPEAKER.match(text) and not _ITEM.match(next_text)
    if is_underlined or (is_short and leads_prose):
        return block("heading", text, place, level=2)
    return None


def _as_paragraph(passage: list[_Line]) -> Block:
    text = _text_of(passage)
    place = Place(line=passage[0].number)
    links = addresses_in(text)
    if item := _ITEM.match(text):
        return block("item", text[item.end() :], place, level=1, number=int(item["number"] or 0), links=links)
    if text.startswith("> "):
        return block("quote", regex.sub(r"(?m)^(> ?)+", "", text), place, links=links)
    return block("paragraph", text, place, links=links)
