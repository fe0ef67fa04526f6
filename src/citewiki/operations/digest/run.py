"""The digest: as much of what matters most as fits the time."""

import math
from dataclasses import replace

from citewiki.operations.digest.changes import BadAmountError
from citewiki.operations.digest.descriptions import tell
from citewiki.operations.digest.locations import located
from citewiki.operations.digest.originals import best_originals
from citewiki.operations.digest.ranking import candidates, in_order
from citewiki.operations.digest.reader import Reader, names
from citewiki.operations.digest.results import Digest, Item
from citewiki.operations.digest.standing import Present, Standing
from citewiki.operations.digest.times import WORDS_A_MINUTE, Since, start_of, words_in
from citewiki.store.queries.change_events import DatedEvent
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_LONGEST_TEXT, _LONGEST_ASIDE = 900, 320
_LEAST_DEPTH, _DEPTH_A_MINUTE = 60, 12
"""How many changes of each kind are weighed: several times what could be read."""
_GLANCE = 10
"""The time that it takes to turn to an item, in words."""


def make_digest(vault: Vault, view: View, since: Since, minutes: int) -> Digest:
    if minutes < 1:
        raise BadAmountError("The minutes", minutes)
    start, present = start_of(since), Present(view)
    reader = Reader(vault, present)
    found = candidates(present, reader, start, max(_LEAST_DEPTH, _DEPTH_A_MINUTE * minutes))
    originals = best_originals(view, reader, found, 1 if minutes < 3 else 3)
    words = sum(words_in(own.title, own.reason) for own in originals)
    items: list[Item] = []
    read, more = [], False
    for own in in_order(found, reader):
        item = _item(view, reader, own)
        if item.kind == "connection" and item.quotes and any(item.quotes == told.quotes for told in items):
            item = replace(item, quotes=())
        if words + _words(item) > minutes * WORDS_A_MINUTE:
            if more := bool(items):
                break
            item = _brief(item, _LONGEST_ASIDE // 2, _LONGEST_ASIDE // 4)
        items.append(item)
        words += _words(item)
        read += [item.id] * reader.has_read(DatedEvent(own.time, own.event))
    return Digest(
        since=start or None,
        minutes=min(math.ceil(words / WORDS_A_MINUTE), minutes),
        items=located(vault, view, items),
        originals=originals,
        more=more,
        read=read,
        following=names(reader.following),
        muted=names(reader.muted),
    )


def _item(view: View, reader: Reader, found: Standing) -> Item:
    item = tell(view, found)
    if followed := reader.follows(found.event.pages):
        item = replace(item, reason=f"{item.reason} You follow {followed.title}.")
    return _brief(item, _LONGEST_ASIDE if item.kind == "addition" else _LONGEST_TEXT, _LONGEST_ASIDE)


def _brief(item: Item, text: int, aside: int) -> Item:
    quotes = tuple(replace(own, quote=shorten(own.quote, aside)) for own in item.quotes)
    return replace(item, text=shorten(item.text, text), was=shorten(item.was, aside), quotes=quotes)


def _words(item: Item) -> int:
    quotes = (text for own in item.quotes for text in (own.quote, own.title))
    return _GLANCE + words_in(item.title, item.reason, item.text, item.was, *quotes)
