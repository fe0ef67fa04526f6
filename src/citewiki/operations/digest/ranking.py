"""Which changes come first."""

import heapq
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from citewiki.core.records.events import Kind
from citewiki.operations.digest.changes import events_on
from citewiki.operations.digest.reader import Reader
from citewiki.operations.digest.standing import Present, Standing
from citewiki.store.queries import change_events

_NEWS: tuple[Kind, ...] = ("connection", "conclusion", "disagreement", "answer", "settled")
_OFFERED: tuple[Kind, ...] = (*_NEWS, "addition")
_HALF_LIFE_DAYS = 60
# How much of its weight an item keeps for each one before it that is like it.
_SAME_PAGE, _SAME_SOURCE, _SAME_MATTER = 0.75, 0.85, 0.9


def candidates(present: Present, reader: Reader, since: str, depth: int) -> list[Standing]:
    """The weightiest of each kind, the newest, and those on followed pages.

    Only `since` brings back what was read.
    """
    view, start = present.view, since or reader.caught_up

    def is_wanted(dated: change_events.DatedEvent) -> bool:
        event = dated.event
        if not event.weight or (not since and reader.has_read(dated)):
            return False
        # A new version may touch many subjects. Only the one that it changes most can mute it.
        about = event.pages[:2] if event.matter == "version" else event.pages
        return not reader.mutes(about) or bool(reader.follows(event.pages))

    streams = [change_events.most_important(view, kind, start) for kind in _OFFERED] + [
        change_events.newest(view, start)
    ]
    streams += [events_on(view, page, start) for page in reader.following.values()]
    found = {
        own.event.id: own
        for stream in streams
        for own in islice(filter(None, map(present.of, filter(is_wanted, stream))), depth)
    }
    return list(found.values())


def in_order(found: list[Standing], reader: Reader) -> Iterator[Standing]:
    """Unread before read, followed before others, news before additions, and then weight and variety."""
    latest = datetime.fromisoformat(max((own.time for own in found), default=change_events.stamp()))
    given: Counter[str] = Counter()

    def place(number: int) -> tuple[tuple[bool, ...], float, int]:
        own = found[number]
        sources = min((given[source] for source in own.sources), default=0)
        variety = _SAME_PAGE ** given[own.event.pages[0]] * _SAME_SOURCE**sources
        return (
            _tier(own, reader),
            -_weight(own, latest) * variety * _SAME_MATTER ** given[own.event.matter],
            number,
        )

    told: set[str] = set()
    waiting = sorted(map(place, range(len(found))))
    while waiting:
        first = heapq.heappop(waiting)
        own = found[first[-1]]
        if not told.isdisjoint(_content(own)):
            continue
        if (now := place(first[-1])) != first:  # Items only fall back, so the others need no new look.
            heapq.heappush(waiting, now)
            continue
        yield own
        told |= _content(own)
        given.update([own.event.pages[0], own.event.matter, *own.sources])


def _tier(found: Standing, reader: Reader) -> tuple[bool, ...]:
    is_read = reader.has_read(change_events.DatedEvent(found.time, found.event))
    return is_read, not reader.follows(found.event.pages), found.event.kind not in _NEWS


def _weight(found: Standing, latest: datetime) -> float:
    """Age counts from the newest change and not from now, so that the order does not drift."""
    days = (latest - datetime.fromisoformat(found.time)).days
    return float(found.event.weight * 0.5 ** (days / _HALF_LIFE_DAYS))


def _content(found: Standing) -> set[str]:
    """Items that share any of this would tell the same twice. One statement may answer two questions."""
    is_argument = found.event.matter == "statements" and found.event.kind != "answer"
    return {found.event.topic, *(found.event.ids if is_argument else ())}
