"""A thread of turns becomes a document in which each block names its speaker."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from citewiki.convert.blocks import text_of
from citewiki.convert.commonmark import markdown_blocks
from citewiki.convert.compose import compose
from citewiki.core.records.documents import Block, Document, Place
from citewiki.text.sentences import one_line, shorten

_MOST_AUTHORS = 12
_LONGEST_MADE_TITLE = 70


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    time: str
    blocks: Sequence[Block]
    is_model: bool = False

    def spoken(self) -> Iterator[Block]:
        """A block that names a file came attached, and is not in the speaker's words."""
        for block in self.blocks:
            if block.place.file:
                yield block
            else:
                place = Place(time=self.time, speaker=one_line(block.place.speaker or self.speaker))
                yield replace(block, place=place, voice="model" if self.is_model else block.voice)


def markdown_turn(speaker: str, time: object, text: str, is_model: bool = False) -> Turn:
    return Turn(speaker, moment(time), list(markdown_blocks(text)), is_model)


def moment(time: object) -> str:
    """A time in seconds since 1970 or in ISO 8601, as "YYYY-MM-DD HH:MM" in UTC."""
    try:
        if isinstance(time, int | float):
            time = datetime.datetime.fromtimestamp(time, datetime.UTC).isoformat()
        parsed = datetime.datetime.fromisoformat(str(time))
    except (ValueError, OverflowError, OSError):
        return ""
    return f"{parsed.astimezone(datetime.UTC) if parsed.tzinfo else parsed:%Y-%m-%d %H:%M}"


def conversation(title: str | None, turns: Iterable[Turn], **details: Any) -> Document:
    """`details` are those of `compose`. Without a title, the first words serve."""
    said = [turn for turn in turns if turn.blocks]
    blocks = [block for turn in said for block in turn.spoken()]
    stated = {
        "kind": "conversation",
        "authors": list(dict.fromkeys(turn.speaker for turn in said if turn.speaker))[:_MOST_AUTHORS],
        "date": next((turn.time[:10] for turn in said if turn.time), ""),
        "title": title or opening_words(blocks),
    }
    return compose("Conversation", blocks, **{**stated, **details})


def opening_words(blocks: Sequence[Block]) -> str:
    return shorten(one_line(text_of(blocks[0])), _LONGEST_MADE_TITLE) if blocks else ""


def left_out(count: int, what: str) -> list[str]:
    return [f"Left out: {what} ({count})."] if count else []
