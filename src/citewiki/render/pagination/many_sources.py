"""A subject with very many sources. Its page quotes the leading ones, and the others go into parts."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from math import ceil, inf

from citewiki.core.records.pages import Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.render.conflict_links import add_conflict_links, collect_conflicts
from citewiki.render.links import page_link, range_label
from citewiki.render.page_layout import ListEntry, PageLayout
from citewiki.render.pagination.stable_chunks import stable_chunks
from citewiki.render.quote_ranking import rank_by_source
from citewiki.render.quotes import entries_under_sources
from citewiki.render.sources import source_entry
from citewiki.store.queries import corrections, subject_statistics
from citewiki.store.view import View
from citewiki.text.escaping import escape

_MAX_DISPUTED_SOURCES = 40
_PART_BYTES = 56_000
"""This counts the quotes' records, which take more room than their lines."""


class SourcePagination:
    """Divides a subject's filings between its page and its parts.

    The quotes that a correction has settled are left out of both.
    """

    def __init__(self, view: View, page: Page) -> None:
        self._view = view
        self._page = page
        self._settled_quotes: set[str] = set()
        for correction in corrections.of_page(view, page):
            self._settled_quotes.update(correction.settled)
        sizes = subject_statistics.bytes_by_source(view, page.keys)
        if len(sizes) > subject_statistics.BUSY:
            leading_sources = subject_statistics.leading_sources(view, page.keys, subject_statistics.LEADING)
        else:
            leading_sources = list(sizes)
        for source_id in leading_sources:
            del sizes[source_id]
        self._other_sources = sizes
        """How many bytes each source that goes into a part has filed, by its id."""
        self.leading_filings = self._filings_from(view, leading_sources)

    def sample_other_filings(self) -> list[Filing]:
        """Return enough filings of the other sources to tell what is disputed, and if the prose is stale."""
        if not self._other_sources:
            return []
        keys = self._page.keys
        seen_quotes = [*self._page.offered, *self._settled_quotes]
        source_ids = [
            *subject_statistics.sources_with_unused_claims(self._view, keys, seen_quotes, limit=1),
            *subject_statistics.disputed_sources(self._view, keys, limit=_MAX_DISPUTED_SOURCES),
        ]
        sample = [source_id for source_id in source_ids if source_id in self._other_sources]
        return self._filings_from(self._view, sample)

    def add_parts(self, layout: PageLayout) -> None:
        """Add the parts for the other sources, and links to them.

        Parts follow the order of the sources' origins. An ingest does too, so a batch changes few parts.
        """
        if not self._other_sources or {"quotes", "sources"}.issubset(layout.leave_out):
            return
        source_ids = list(self._other_sources)
        spans = stable_chunks(source_ids, self._other_sources.values(), max_size=_PART_BYTES)
        chunks = [source_ids[span] for span in spans]
        end_ids = []
        for chunk in chunks:
            end_ids += [chunk[0], chunk[-1]]
        slugs = self._view.source_slugs(end_ids)
        entries: list[ListEntry] = []
        for number, chunk in enumerate(chunks):
            name = "from first" if number == 0 else f"from {chunk[0]}"
            label = range_label(slugs[chunk[0]], slugs[chunk[-1]])
            entries.extend(self._add_parts_of_chunk(layout, chunk, name=name, label=label))
        more = escape(layout.more_label(len(source_ids)))
        # Stored edits may be anchored to this key.
        layout.add("rest:crowd", f"*{layout.translate('sources')}, {more}:*")
        remaining = layout.add_entries(entries, max_bytes=8_000)
        layout.add_overflow("further", remaining, title=layout.words["sources"])

    def _filings_from(self, view: View, source_ids: Collection[str]) -> list[Filing]:
        filings = view.filings_in(self._page.keys, source_ids)
        return [filing for filing in filings if filing.quote.id not in self._settled_quotes]

    def _add_parts_of_chunk(
        self, layout: PageLayout, source_ids: Sequence[str], *, name: str, label: str
    ) -> Iterator[ListEntry]:
        """Add one part, or several for a single source that says very much. Yield a link to each."""
        part_count = ceil(self._other_sources[source_ids[0]] / _PART_BYTES)
        members = [str(part_count), *self._page.keys, *sorted(self._settled_quotes), *source_ids]
        for index in range(part_count):
            suffix = f", {index + 1}" if part_count > 1 else ""
            part = layout.add_lazy_part(
                name=name + suffix,
                title=label + suffix,
                members=members,
                fill=partial(self._fill_part, source_ids=source_ids, index=index, part_count=part_count),
            )
            yield ListEntry(part.id, f"{page_link(part.path, label + suffix)} ({len(source_ids)})")

    def _fill_part(self, part: PageLayout, *, source_ids: Sequence[str], index: int, part_count: int) -> None:
        for source_id in source_ids:
            part.view.read_tags.update(f"filed under:{source_id}:{key}" for key in self._page.keys)
        filings = self._filings_from(part.view, source_ids)
        start = len(filings) * index // part_count
        end = len(filings) * (index + 1) // part_count
        filings = filings[start:end]
        collect_conflicts(part, [filing.quote for filing in filings])
        shown = _quotes_to_show(part, filings, source_ids)
        quoted_sources = {quote.source for quote in shown}
        unquoted_entries = []
        for source_id in source_ids:
            if source_id not in quoted_sources:
                unquoted_entries.append(source_entry(part, part.view.source(source_id)))
        part.add_entries(unquoted_entries, max_bytes=inf)
        part.add_entries(entries_under_sources(part, shown), max_bytes=inf)
        add_conflict_links(part)


def _quotes_to_show(part: PageLayout, filings: Sequence[Filing], source_ids: Sequence[str]) -> list[Quote]:
    if "quotes" in part.leave_out:
        return []
    quotes_by_source = rank_by_source(part.view, filings)
    shown: list[Quote] = []
    for source_id in source_ids:
        shown.extend(quote for quote in quotes_by_source.get(source_id, ()) if quote.kind != "field")
    return shown
