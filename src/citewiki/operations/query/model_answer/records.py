"""Facts about the collection itself: its sources, how they refer to each other, and what has changed.

Code words each fact from the ledger. The model only chooses among them by id, so it cannot invent one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from citewiki.core.records.sources import Source
from citewiki.core.records.tasks import Json
from citewiki.operations.digest.descriptions import describe_event
from citewiki.operations.digest.live_events import EventResolver, LiveEvent
from citewiki.operations.digest.times import format_local_time, start_of
from citewiki.operations.query.model_answer.library import Library
from citewiki.operations.query.model_answer.material import Material, size_of
from citewiki.operations.query.model_answer.period import Period
from citewiki.operations.query.model_answer.reply import BadLookupError, Lookup
from citewiki.operations.query.results import LEAD, RECORD, AnswerStatement
from citewiki.pipeline.citations import source_details
from citewiki.pipeline.write.input.updates import page_provenance
from citewiki.store.queries import change_events
from citewiki.text.names import folded_words, name_key
from citewiki.text.sentences import one_line, shorten

_MOST_ROWS = 50
_MOST_NAMES = 20
_LONGEST_TEXT = 200
_LONGEST_FILTER = 80
_ROW_OVERHEAD = 12


@dataclass(frozen=True)
class _Row:
    text: str
    saw: frozenset[str]
    key: str = ""
    """The key of its source, with which the model can read on."""


@dataclass
class _Listing:
    """The result of one lookup."""

    heading: str
    rows: dict[str, _Row] = field(default_factory=dict)
    """By id."""
    has_more: bool = False


class Records:
    """Runs the lookups of one question, and remembers their results by id."""

    def __init__(self, library: Library, material: Material) -> None:
        self._library = library
        self._view = library.view
        self._material = material
        self._listings: dict[str, _Listing] = {}

    def look_up(self, lookup: Lookup, room: int) -> Json:
        """Return the result as the model gets it, in about `room` bytes. Raise `BadLookupError`."""
        period = Period.parse(lookup.since, lookup.until)
        offset = max(lookup.offset, 0)
        if lookup.of == "changes":
            heading, rows = self._changes(lookup, period, offset)
        else:
            heading, rows = self._sources(lookup, period, offset)
        listing_id = f"r{len(self._listings) + 1}"
        listing = _Listing(f"{heading}, after the first {offset}" if offset else heading)
        self._listings[listing_id] = listing
        room -= size_of(heading)
        for row in rows:
            room -= size_of(row.text + row.key) + _ROW_OVERHEAD
            if room < 0 or len(listing.rows) == _MOST_ROWS:
                listing.has_more = True
                break
            listing.rows[f"{listing_id}.{len(listing.rows) + 1}"] = row
            self._material.saw.update(row.saw)
            self._material.evidence.add(row.text)

        lines = [f"{row_id} {row.text} {row.key}".strip() for row_id, row in listing.rows.items()]
        result: Json = {"id": listing_id, "text": listing.heading, "rows": lines}
        if listing.has_more:
            result["next_offset"] = offset + len(lines)
        return result

    def statements(self, record_ids: Iterable[str]) -> tuple[list[AnswerStatement], list[str]]:
        """Return the chosen records as statements of an answer, and the ids that name none."""
        statements = []
        unknown_ids = []
        chosen_ids = dict.fromkeys(record_id.strip() for record_id in record_ids)
        for record_id in chosen_ids:
            listing_id = record_id.partition(".")[0]
            listing = self._listings.get(listing_id)
            if listing and record_id == listing_id:
                statements += _whole_listing(listing_id, listing)
            elif not (listing and record_id in listing.rows):
                unknown_ids.append(record_id)
            elif listing_id not in chosen_ids:
                statements.append(_statement(record_id, listing.rows[record_id].text, is_item=True))
        return statements, unknown_ids

    def _sources(self, lookup: Lookup, period: Period, offset: int) -> tuple[str, Iterator[_Row]]:
        def date_of(source: Source) -> str:
            return source.versions[0].added if lookup.dates == "added" else source.metadata.date

        sources, conditions = self._linked_sources(lookup)
        matching = []
        for source in sources:
            metadata = source.metadata
            has_title = _has_words(f"{metadata.label} {metadata.title}", lookup.title)
            has_author = not lookup.author or any(
                _has_words(name, lookup.author) for name in metadata.authors
            )
            if has_title and has_author and period.includes(date_of(source)) and self._is_included(source):
                matching.append(source)
        matching.sort(key=lambda source: (date_of(source), source.metadata.title, source.id), reverse=True)
        # The count rests on all of them, also on those for which there is no room.
        self._material.saw.update(source.id for source in matching)

        if lookup.title:
            conditions.append(f"with {_quoted(lookup.title)} in the title")
        if lookup.author:
            conditions.append(f"with {_quoted(lookup.author)} among the authors")
        if period.wording:
            conditions.append(f"{'added' if lookup.dates == 'added' else 'dated'} {period.wording}")
        heading = f"Sources {', '.join(conditions) or 'in this wiki'}"
        if matching:
            heading += f" ({len(matching)})"
        to_row = self._links_row if lookup.of == "links" else self._source_row
        return heading, map(to_row, matching[offset:])

    def _linked_sources(self, lookup: Lookup) -> tuple[list[Source], list[str]]:
        """Return the sources that pass the filters on links, and those filters in words."""
        groups = []
        conditions = []
        if lookup.cites:
            target = self._source_named(lookup.cites)
            groups.append(self._view.referring_sources(target.id))
            conditions.append(f"that refer to {_name(target)}")
        if lookup.cited_by:
            referrer = self._source_named(lookup.cited_by)
            groups.append(self._view.referenced_sources(referrer.id))
            conditions.append(f"that {_name(referrer)} refers to")
        if not groups:
            return self._view.sources(), conditions
        return [source for source in groups[0] if source in groups[-1]], conditions

    def _source_named(self, name: str) -> Source:
        source_id = self._library.source_with_key(name) or self._view.source_known_as(name_key(name))
        if source_id is None:
            raise BadLookupError("No source has that key or title. Look up `sources` by `title` first.")
        self._material.saw.add(source_id)
        return self._view.source(source_id)

    def _is_included(self, source: Source) -> bool:
        return self._library.includes_source(source.id)

    def _source_row(self, source: Source) -> _Row:
        metadata = source.metadata
        first_added = source.versions[0].added
        last_added = source.versions[-1].added
        facts = [
            f"by {_listed(metadata.authors)}" if metadata.authors else "no author given",
            f"dated {metadata.date}" if metadata.date else "undated",
            source_details(self._view, source.id).get("standing", ""),
            f"added {first_added}",
            f"{len(source.versions)} versions, the last added {last_added}" if source.versions[1:] else "",
        ]
        title = _quoted(metadata.title, _LONGEST_TEXT)
        name = f"{metadata.label}, {title}" if metadata.label else title
        return self._row(source, f"{name}: {'; '.join(filter(None, facts))}.", others=[])

    def _links_row(self, source: Source) -> _Row:
        referenced = list(filter(self._is_included, self._view.referenced_sources(source.id)))
        referring = list(filter(self._is_included, self._view.referring_sources(source.id)))
        text = f"{_name(source)} refers to {_counted_names(referenced)}"
        text += f", and is referred to by {_counted_names(referring)}."
        return self._row(source, text, others=[*referenced, *referring])

    def _row(self, source: Source, text: str, others: list[Source]) -> _Row:
        citations = self._library.citations
        saw = citations.provenance([source.id]).union(other.id for other in others)
        return _Row(one_line(text), frozenset(saw), key=f"(key {citations.numbered(source.id).key})")

    def _changes(self, lookup: Lookup, period: Period, offset: int) -> tuple[str, Iterator[_Row]]:
        start = start_of(period.since)
        heading = "Changes"
        if lookup.title:
            source_id = self._library.source_with_key(lookup.title)
            cards = (
                self._view.cards_with_id(source_id) if source_id else [self._view.card_titled(lookup.title)]
            )
            page = self._view.page(cards[0].id) if cards and cards[0] else None
            if page is None:
                raise BadLookupError("No page has that title.")
            self._material.saw.update(page_provenance(self._view, page, ()))
            heading += f" to the page {_quoted(page.title)}"
            dated_events = change_events.on_pages(self._view, [page.id], start)
        else:
            dated_events = change_events.newest(self._view, start)
        in_period = (event for event in dated_events if period.includes(format_local_time(event.time)))
        live_events = filter(self._is_included_change, EventResolver(self._view).resolve_all(in_period))
        heading = f"{heading} {period.wording}".strip()
        return f"{heading}, the newest first", map(self._change_row, islice(live_events, offset, None))

    def _is_included_change(self, live_event: LiveEvent) -> bool:
        return all(self._library.includes_source(source_id) for source_id in live_event.sources)

    def _change_row(self, live_event: LiveEvent) -> _Row:
        day = format_local_time(live_event.time)
        item = describe_event(self._view, live_event)
        saw = {*live_event.event.saw, *(source.source for source in item.sources)}
        if not all(map(self._view.find_source, saw)):
            # Nothing says any more whether a removed source was masked or local, so its words stay here.
            change = "A page lost statements" if item.page else f"A {live_event.event.matter} was removed"
            return _Row(f"{day}: {change}.", frozenset())
        if live_event.page:
            page = live_event.page
            saw.update(page_provenance(self._view, page, page.statements))
            self._material.evidence.update(quote.text for quote in page.quotes)
        text = f"{day}, {_quoted(item.title, _LONGEST_TEXT)}: {item.reason}"
        if item.text:
            text += f" It reads: {_quoted(item.text, _LONGEST_TEXT)}"
        if item.was:
            text += f" It read before: {_quoted(item.was, _LONGEST_TEXT)}"
        return _Row(one_line(text), frozenset(saw))


def _whole_listing(listing_id: str, listing: _Listing) -> list[AnswerStatement]:
    ending = ":" if listing.rows else ": none."
    if listing.has_more:
        ending = f". Only the first {len(listing.rows)} are listed:"
    statements = [_statement(listing_id, listing.heading + ending, is_item=False)]
    for row_id, row in listing.rows.items():
        statements.append(_statement(row_id, row.text, is_item=True))
    return statements


def _statement(record_id: str, text: str, *, is_item: bool) -> AnswerStatement:
    markers = ("-",) if is_item else ()
    return AnswerStatement(RECORD, text, citations=[], section=LEAD, statement=record_id, markers=markers)


def _has_words(text: str, words: str) -> bool:
    return set(folded_words(words)).issubset(folded_words(text))


def _quoted(text: str, longest: int = _LONGEST_FILTER) -> str:
    return f"“{shorten(one_line(text), longest)}”"


def _name(source: Source) -> str:
    return source.metadata.label or _quoted(source.metadata.title, _LONGEST_TEXT)


def _listed(names: Iterable[str]) -> str:
    all_names = list(names)
    text = ", ".join(all_names[:_MOST_NAMES])
    return f"{text} and {len(all_names) - _MOST_NAMES} more" if len(all_names) > _MOST_NAMES else text


def _counted_names(sources: list[Source]) -> str:
    if not sources:
        return "no other source here"
    return f"{len(sources)} ({_listed(map(_name, sources))})"
