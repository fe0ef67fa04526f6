"""Putting a list's label or a note's mark before the text of a block."""

from dataclasses import replace

import regex

from citewiki.convert.blocks import text_of
from citewiki.core.records.documents import Block, Run

_PLAIN_NUMBER = regex.compile(r"([1-9][0-9]{0,8})\.")
_TICKS_AND_BOXES = frozenset("☐□❏❐❑❒☑☒✓✔✗✘✕✖✅❌")


def with_prefix(draft: Block, prefix: str) -> Block:
    if not prefix:
        return draft
    runs = (Run(f"{prefix} "), *draft.runs) if draft.runs else ()
    return replace(draft, sentences=(f"{prefix} {text_of(draft).lstrip()}",), runs=runs)


def as_item(draft: Block, label: str, level: int) -> Block:
    """A label such as "3." becomes the item's number, and any other starts its text. A bullet has none."""
    item = replace(draft, kind="item", level=level)
    if plain_number := _PLAIN_NUMBER.fullmatch(label):
        return replace(item, number=int(plain_number[1]))
    return with_prefix(item, label)


def bullet_label(bullet: str) -> str:
    """A tick, a box or a numeral says something about its item. Other bullets are ornaments."""
    return bullet if bullet in _TICKS_AND_BOXES or bullet.isnumeric() else ""
