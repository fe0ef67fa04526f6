"""Making blocks. A block of prose is one piece of text until its document's language is known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from citewiki.convert.inline_code import locate_code
from citewiki.core.records.documents import CELL_SEPARATOR, Block, BlockKind, Place
from citewiki.text.sentences import LONGEST_SENTENCE, join_sentences, one_line, split_sentences, visible

NOWHERE = Place()
LONGEST_CODE = 1200
"""Characters in one block of code."""
LONGEST_PROSE = 8000

_LAST_STOPS = (regex.compile(r"(?r)\p{Ll}{4}[.!?]\s|[。！？]"), regex.compile(r"(?r)\s"))
_COLOUR = regex.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PROSE = ("paragraph", "item", "quote")


def block(
    kind: BlockKind,
    text: str,
    place: Place = NOWHERE,
    *,
    level: int = 0,
    number: int = 0,
    links: Iterable[str] = (),
) -> Block:
    return Block(kind, (_uncoloured(text),), level, number, place, links=_distinct(links))


def table(rows: Iterable[Sequence[str]], place: Place = NOWHERE, links: Iterable[str] = ()) -> Block:
    lines = (CELL_SEPARATOR.join(cells) for row in rows if any(cells := [_cell(text) for text in row]))
    return Block("table", tuple(lines), place=place, links=_distinct(links))


def text_of(draft: Block) -> str:
    return draft.sentences[0] if len(draft.sentences) == 1 else join_sentences(draft.sentences)


def finished(draft: Block, language: str) -> Iterator[Block]:
    """The block cleaned and cut into sentences: none if it is empty, several if it is very long."""
    blocks = _finished(draft, language)
    return iter(locate_code(list(blocks), draft.runs)) if draft.runs else blocks


def _finished(draft: Block, language: str) -> Iterator[Block]:
    if draft.kind == "code":
        yield from _cut_code(draft)
        return
    text = "" if draft.kind == "table" else text_of(draft)
    if len(text) > LONGEST_PROSE:
        yield from (found for piece in _cut_prose(draft) for found in _finished(piece, language))
        return
    if draft.kind == "table":
        sentences = tuple(map(visible, draft.sentences))
    elif draft.kind in _PROSE or len(text) > LONGEST_SENTENCE:
        sentences = split_sentences(text, language)
        draft = draft if draft.kind in _PROSE else replace(draft, kind="paragraph", level=0)
    else:
        sentences = (one_line(text),)
    if any(sentences):
        yield draft if sentences == draft.sentences else replace(draft, sentences=sentences)


def _cut_prose(draft: Block) -> Iterator[Block]:
    """The sentence splitter slows down on a very long paragraph, and a citation would open too much."""
    text, start = text_of(draft), 0
    while start < len(text):
        end = start + LONGEST_PROSE
        if end < len(text):
            found = (stop.search(text, end - LONGEST_PROSE // 2, end) for stop in _LAST_STOPS)
            end = next((stop.end() for stop in found if stop), end)
        piece = (text[start:end],)
        yield (
            replace(draft, sentences=piece)
            if start == 0
            else Block("paragraph", piece, 0, 0, draft.place, draft.voice)
        )
        start = end


def _cut_code(draft: Block) -> Iterator[Block]:
    code = "\n".join(line.rstrip() for line in visible(text_of(draft)).split("\n"))
    start, line = 0, draft.place.line
    while start < len(code):
        end = _end_of_piece(code, start)
        piece = code[start:end]
        if piece.strip():
            yield replace(draft, sentences=(piece.strip("\n"),), place=replace(draft.place, line=line))
        start, line = end, line and line + piece.count("\n")


def _end_of_piece(code: str, start: int) -> int:
    limit = start + LONGEST_CODE
    if limit >= len(code):
        return len(code)
    at_blank_line = code.rfind("\n\n", start + LONGEST_CODE // 2, limit)
    for end in (at_blank_line, code.rfind("\n", start, limit), code.rfind(" ", start, limit)):
        if end >= 0:
            return end + 1
    return limit


def _cell(text: str) -> str:
    """A bar inside a cell gets no-break spaces, which tell it from the separator."""
    return one_line(_uncoloured(text)).replace(" |", "\u00a0|").replace("| ", "|\u00a0")


def _uncoloured(text: str) -> str:
    """Text pasted from a terminal."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _distinct(links: Iterable[str]) -> tuple[str, ...]:
    if not links:
        return ()
    return tuple(dict.fromkeys(link for link in map(one_line, links) if link and link[0] != "#"))
