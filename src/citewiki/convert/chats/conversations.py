"""A thread of turns becomes a document in which each block names its speaker."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from citewiki.convert.blocks import block, text_of
from citewiki.convert.compose import compose
from citewiki.convert.markdown.reader import markdown_blocks
from citewiki.core.records.documents import Block, Document, Place
from citewiki.core.records.ids import derive_id
from citewiki.text.sentences import one_line, shorten

TOOL_USE = "tool calls, their results and reasoning"
"""What every export of a chat with a model leaves out."""

_MOST_AUTHORS = 12
_LONGEST_MADE_TITLE = 70


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    time: str
    blocks: Sequence[Block]
    is_model: bool = False

    def spoken(self) -> Iterator[Block]:
        """Yield the blocks with their speaker. One that names a file came attached, and has none."""
        for draft in self.blocks:
            if draft.place.file:
                yield draft
            else:
                place = Place(time=self.time, speaker=one_line(draft.place.speaker or self.speaker))
                yield replace(draft, place=place, voice="model" if self.is_model else draft.voice)


def markdown_turn(speaker: str, time: object, text: str, is_model: bool = False) -> Turn:
    return Turn(speaker, utc_time(time), list(markdown_blocks(text)), is_model)


def attachment_blocks(name: str, markdown: str = "") -> list[Block]:
    """Name an attached file, and give its text where the export holds that."""
    name = one_line(name) or "attachment"
    contents = [replace(draft, place=Place(file=name)) for draft in markdown_blocks(markdown)]
    return [block("paragraph", f"File: {name}"), *contents]


def utc_time(time: object) -> str:
    """Write a time in seconds since 1970 or in ISO 8601 as "YYYY-MM-DD HH:MM" in UTC."""
    try:
        if isinstance(time, int | float):
            time = datetime.datetime.fromtimestamp(time, datetime.UTC).isoformat()
        parsed = datetime.datetime.fromisoformat(str(time))
    except (ValueError, OverflowError, OSError):
        return ""
    return f"{parsed.astimezone(datetime.UTC) if parsed.tzinfo else parsed:%Y-%m-%d %H:%M}"


def conversation(
    title: str | None, turns: Iterable[Turn], *, known_as: Sequence[object] = (), **details: Any
) -> Document:
    """Make a document of the turns. Without a title, the first words serve.

    `known_as` holds the service's name and the ids that the conversation has in every export. If one of
    them is missing, a later export cannot be matched with it. `details` are those of `compose`.
    """
    turns = [turn for turn in turns if turn.blocks]
    blocks: list[Block] = []
    for turn in turns:
        blocks += turn.spoken()
    speakers = dict.fromkeys(turn.speaker for turn in turns if turn.speaker)
    properties = {
        "kind": "conversation",
        "authors": list(speakers)[:_MOST_AUTHORS],
        "date": next((turn.time[:10] for turn in turns if turn.time), ""),
        "title": title or opening_words(blocks),
    }
    document = compose("Conversation", blocks, **{**properties, **details})
    if not known_as or not all(known_as):
        return document
    return replace(document, conversation_id=derive_id(*map(str, known_as), length=20))


def opening_words(blocks: Sequence[Block]) -> str:
    return shorten(one_line(text_of(blocks[0])), _LONGEST_MADE_TITLE) if blocks else ""
