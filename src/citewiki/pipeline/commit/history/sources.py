"""Events that need no model: sources that came, changed or went, what they speak of, and conflicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from citewiki.core.records.conflicts import Conflict, State
from citewiki.core.records.events import Event, Kind
from citewiki.core.records.notes import is_note
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Source
from citewiki.pipeline.changes import Changes
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import count_claims_by_page, count_sources_of_page
from citewiki.store.queries.pages import owned_page_ids
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_SOURCES_FOR_A_PAGE = 3
"""Of those in one commit. It keeps the history of a bulk ingest in proportion to its pages."""
_PAGES_FOR_A_CONFLICT = 6
_QUOTES_FOR_A_VERSION, _LONGEST_DROPPED = 2, 400
_IN_PASSING = 0.1
_COMMONPLACE = 12
"""A subject with so many sources is one that nearly all touch on."""
_CONFLICTS: dict[State, tuple[Kind, float]] = {
    "open": ("disagreement", 1),
    "source-error": ("disagreement", 0.7),
    "possible": ("disagreement", 0.35),
    "replaced": ("conclusion", 0.95),
    "qualified": ("conclusion", 0.85),
    "settled": ("settled", 0.8),
    "dismissed": ("settled", 0),
}


def from_conflicts(changes: Changes) -> Iterator[Event]:
    for conflict in filter(None, (conflicts.find(changes.after, changed) for changed in changes.conflicts)):
        old = conflicts.find(changes.before, conflict.id)
        if old is None or old.state != conflict.state:
            kind, weight = _CONFLICTS[conflict.state]
            saw = (*conflict.saw, *(side.source for side in conflict.sides))
            pages = _pages_showing(changes.after, conflict)
            yield Event(kind, "conflict", pages, saw, (conflict.id, conflict.state), weight=weight)


def from_sources(changes: Changes) -> Iterator[Event]:
    sources = list(filter(None, map(changes.after.find_source, sorted(changes.sources))))
    for source in sources:
        yield from _arrival(changes, source)
    yield from dict.fromkeys(event for source in sources for event in _successions(changes, source))
    yield from _further_voices(changes, sources)
    for tag in sorted(tag for tag in changes.after.index.touched if tag.startswith("source:")):
        own = tag.removeprefix("source:")
        if not changes.after.find_source(own) and (gone := changes.before.find_source(own)):
            yield Event("removal", "source", (), (own,), (own,), gone.metadata.title)


def _arrival(changes: Changes, source: Source) -> Iterator[Event]:
    old, version = changes.before.find_source(source.id), source.versions[-1].sha256
    pages = _page_of(changes.after, source.id)
    if old is None:
        yield Event("addition", "source", pages, (source.id,), (source.id,), weight=0.6)
    elif old.versions[-1].sha256 != version:
        before, after = (
            {own.text: own.id for own in view.sentences(source.id)}
            for view in (changes.before, changes.after)
        )
        new = [quote for text, quote in after.items() if text not in before][:_QUOTES_FOR_A_VERSION]
        was = next((shorten(text, _LONGEST_DROPPED) for text in before if text not in after), "")
        pages += _pages_requoted(changes, source.id)
        yield Event("addition", "version", pages, (source.id,), (source.id, version[:10], *new), was, 0.7)


def _pages_requoted(changes: Changes, source: str) -> tuple[str, ...]:
    """Those on which a new version changes a claim, the most changed first."""
    before, after = (
        {(own.key, own.quote.text) for own in view.filings_from(source)}
        for view in (changes.before, changes.after)
    )
    cards = filter(None, (changes.after.card(key) for key, _ in sorted(before ^ after)))
    return tuple(page for page, _ in Counter(card.id for card in cards).most_common())


def _successions(changes: Changes, source: Source) -> Iterator[Event]:
    view, before = changes.after, changes.before
    pairs = [(old.id, source.id) for old in view.predecessors(source.id)]
    for old, new in pairs + [(source.id, new.id) for new in view.successors(source.id)]:
        was_here = bool(before.find_source(old))
        if not was_here or new not in {own.id for own in before.successors(old)}:
            pages = (*_page_of(view, new), *_page_of(view, old))
            yield Event("conclusion", "successor", pages, (old, new), (old, new), weight=0.4 + 0.4 * was_here)


def _further_voices(changes: Changes, sources: list[Source]) -> Iterator[Event]:
    """A source speaks of a subject for the first time. That is a connection where another does too."""
    found: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    for source in sources:
        earlier = _subjects_of(changes.before, source.id)
        for replaced in changes.after.predecessors(source.id) if is_note(source) else ():
            earlier |= _subjects_of(changes.before, replaced.id)
        for page, strength in _subjects_of(changes.after, source.id).items():
            if page not in earlier:
                found[page, source.access].append((strength, source.id))
    for (page, _), voices in found.items():
        every, in_depth = _voices_on(changes.after, page)
        # It counts for more if others say much of the subject too, and if the wiki had the page already.
        interest = 0.6 if every == _COMMONPLACE else 0.5 + min(in_depth, 5) / 10
        interest *= 0.7 if changes.before.title_of(page) else 0.6
        for strength, own in sorted(voices, reverse=True)[:_SOURCES_FOR_A_PAGE] if every > 1 else ():
            kind: Kind = "connection" if strength > _IN_PASSING or every <= 3 else "addition"
            yield Event(kind, "quotes", (page,), (own,), (own,), weight=strength * interest)


def _subjects_of(view: View, source: str) -> dict[str, float]:
    """The pages that quote a source, and from 0 to 1 how much it says of each."""
    claim_counts = count_claims_by_page(view.index, source)
    main = {
        card.id for key, _, is_main in view.subjects_named_by(source) if is_main and (card := view.card(key))
    }
    return {
        page: _IN_PASSING + min(claims, 6) / 10 + 0.3 * (page in main)
        for page, claims in claim_counts.items()
    }


def _voices_on(view: View, page: str) -> tuple[int, int]:
    """How many sources it quotes, and how many of them more than in passing, as far as that matters."""
    every = count_sources_of_page(view.index, page, with_mentions=True, up_to=_COMMONPLACE)
    in_depth = count_sources_of_page(view.index, page, with_mentions=False, up_to=_COMMONPLACE)
    return every, in_depth


def _pages_showing(view: View, conflict: Conflict) -> tuple[str, ...]:
    keys = view.keys_of_quotes([side.id for side in conflict.sides])
    cards = [card for key in keys if (card := view.card(key))]
    named = [card for card in cards if card.title.casefold() in conflict.question.casefold()]
    subjects = Counter(card.id for card in (*cards, *named))
    own = (page for side in reversed(conflict.sides) for page in _page_of(view, side.source))
    return (*(page for page, _ in subjects.most_common(_PAGES_FOR_A_CONFLICT)), *dict.fromkeys(own))


def _page_of(view: View, source: str) -> tuple[str, ...]:
    return tuple(owned_page_ids(view.index, source, SOURCE))
