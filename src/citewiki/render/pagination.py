"""A subject with very many sources. Its page quotes the leading ones, and the rest go on in parts."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from math import ceil, inf

from citewiki.core.records.pages import Filing, Page
from citewiki.render.disagreements import add_disagreements, note_disputes
from citewiki.render.links import guide_words, page_link
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.quote_lists import under_sources
from citewiki.render.quote_ranking import by_source
from citewiki.render.quotes import source_entry
from citewiki.render.stable_chunks import cut
from citewiki.store.queries import subject_statistics
from citewiki.store.view import View
from citewiki.text.escaping import escape

_DISPUTED = 40
_PART_SIZE = 56_000
"""Of the quotes' records, which take more room than their lines."""


class Pagination:
    """The filings of a page, less the quotes that a correction has `settled`."""

    def __init__(self, view: View, page: Page, settled: Collection[str]) -> None:
        self._view, self._page, self._settled = view, page, settled
        self._rest = subject_statistics.bytes_by_source(view, page.keys)
        is_busy = len(self._rest) > subject_statistics.BUSY
        leading = (
            subject_statistics.leading_sources(view, page.keys, subject_statistics.LEADING)
            if is_busy
            else list(self._rest)
        )
        for source in leading:
            del self._rest[source]
        self.leading = self._from(view, leading)

    def telling(self) -> list[Filing]:
        """Of the other sources, enough to tell what is disputed and whether the prose is behind."""
        if not self._rest:
            return []
        view, keys = self._view, self._page.keys
        unheard = subject_statistics.sources_with_unused_claims(
            view, keys, [*self._page.offered, *self._settled], 1
        )
        sources = [*unheard, *subject_statistics.disputed_sources(view, keys, _DISPUTED)]
        return self._from(view, [own for own in sources if own in self._rest])

    def add_rest(self, sheet: PageLayout) -> None:
        """Parts follow the sources' origins. An ingest does too, so a batch leaves most parts alone."""
        if not self._rest or {"quotes", "sources"}.issubset(sheet.leave_out):
            return
        sources = list(self._rest)
        runs = [sources[span] for span in cut(sources, self._rest.values(), _PART_SIZE)]
        names = self._view.source_slugs([own for run in runs for own in (run[0], run[-1])])
        entries = [
            entry
            for run in runs
            for entry in self._defer(sheet, run, guide_words(names[run[0]], names[run[-1]]), run is runs[0])
        ]
        more = escape(sheet.words["continued"].format(count=len(sources)))
        sheet.add("rest:crowd", f"*{sheet.say('sources')}, {more}:*")
        sheet.overflow("further", sheet.fill(entries, 8_000), sheet.words["sources"])

    def _from(self, view: View, sources: Collection[str]) -> list[Filing]:
        return [own for own in view.filings_in(self._page.keys, sources) if own.quote.id not in self._settled]

    def _defer(self, sheet: PageLayout, run: Sequence[str], guide: str, is_first: bool) -> Iterator[Entry]:
        """One part, or several for one source that says very much."""
        shares = ceil(self._rest[run[0]] / _PART_SIZE)
        members = [str(shares), *self._page.keys, *sorted(self._settled), *run]
        for share in range(shares):
            number = f", {share + 1}" * (shares > 1)
            name = f"from {'first' if is_first else run[0]}{number}"
            part = sheet.defer(name, guide + number, members, partial(self._fill, run, share, shares))
            yield Entry(part.id, f"{page_link(part.path, guide + number)} ({len(run)})")

    def _fill(self, sources: Sequence[str], share: int, shares: int, part: PageLayout) -> None:
        part.view.read_tags |= {
            f"filed under:{source}:{key}" for source in sources for key in self._page.keys
        }
        filings = self._from(part.view, sources)
        filings = filings[len(filings) * share // shares : len(filings) * (share + 1) // shares]
        note_disputes(part, [own.quote for own in filings])
        quotes = {} if "quotes" in part.leave_out else by_source(part.view, filings, ())
        shown = [quote for source in sources for quote in quotes.get(source, ()) if quote.kind != "field"]
        quoted = {quote.source for quote in shown}
        part.fill([source_entry(part, part.view.source(own)) for own in sources if own not in quoted], inf)
        part.fill(under_sources(part, shown), inf)
        add_disagreements(part)
