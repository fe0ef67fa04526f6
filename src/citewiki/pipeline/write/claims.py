"""The claims that no writer has seen for a page, and how many of them one task takes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import COMPARISON, SOURCE, Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.changes import Changes
from citewiki.render.quote_ranking import by_source, in_turns
from citewiki.store.queries import subject_statistics
from citewiki.store.view import View

MOST_NEW = 160
"""Claims for one page in one run. The rest waits for `refresh`."""
_MOST_FOR_SOURCE = 80
_MOST_FOR_SIDE = 24
_MOST_MENTIONS = 8
_SHORT_BACKLOG = 12


@dataclass
class News:
    quotes: list[Quote] = field(default_factory=list)
    passed_over: list[Quote] = field(default_factory=list)
    """The page does without these. They count as seen."""
    waiting: int = 0
    """How many more claims are left for a later run."""


def news_for(changes: Changes, audience: Audience, page: Page, *, catches_up: bool) -> News:
    """Unless it `catches_up`, a change leaves a long backlog alone, so that its cost stays small."""
    view, offered = audience.view, set(page.offered)

    def unseen(quotes: Iterable[Quote]) -> list[Quote]:
        return [quote for quote in quotes if quote.id not in offered and audience.is_concerned(quote.source)]

    if page.type == SOURCE:
        claims = _across_sections(unseen(best_first(view, filings_for(view, page))))
        return News(claims[:_MOST_FOR_SOURCE], claims[_MOST_FOR_SOURCE:])
    if page.type == COMPARISON:
        sides = [best_first(view, view.filings_of_member(member)) for member in page.members]
        chosen = unseen(quote for side in sides for quote in side[:_MOST_FOR_SIDE])
        return News(chosen, unseen(quote for side in sides for quote in side[_MOST_FOR_SIDE:]))
    if not page.keys:
        return News(unseen(page.quotes))

    is_revision = changes.is_revision and bool(offered)
    filings = _subject_filings(changes, view, page, catches_up=catches_up and not is_revision)
    if is_revision:
        backlog = _backlog(changes.before, page.id, {filing.quote.source for filing in filings})
        filings = [filing for filing in filings if filing.quote.id not in backlog]
    claims = unseen(best_first(view, [filing for filing in filings if not filing.mention]))
    # A passing mention rewrites no page by itself.
    mentions = unseen(best_first(view, [filing for filing in filings if filing.mention]))
    quotes = [*claims, *(mentions[:_MOST_MENTIONS] if claims or not offered else [])][:MOST_NEW]
    waiting = max(len(claims) - MOST_NEW, 0)
    if not (audience.group or is_revision):
        waiting += subject_statistics.count_unused_claims(
            view, page.keys, offered | {filing.quote.id for filing in filings}
        )
    return News(quotes, waiting=waiting)


def filings_for(view: View, page: Page, sources: Collection[str] = ()) -> list[Filing]:
    """Of a busy subject, only those of its leading sources and of these."""
    if page.type == SOURCE:
        return view.filings_of_member(f"source:{page.of}")
    if page.type == COMPARISON:
        return [filing for member in page.members for filing in view.filings_of_member(member)]
    if len(subject_statistics.bytes_by_source(view, page.keys)) > subject_statistics.BUSY:
        return view.filings_in(
            page.keys,
            {*sources, *subject_statistics.leading_sources(view, page.keys, subject_statistics.LEADING)},
        )
    return view.filings(page.keys)


def best_first(view: View, filings: list[Filing]) -> list[Quote]:
    """The best quote of each source comes before any source's second best."""
    ranked = sorted(filings, key=lambda filing: (filing.mention, filing.rank))
    return in_turns(by_source(view, ranked, ()))


def _subject_filings(changes: Changes, view: View, page: Page, *, catches_up: bool) -> list[Filing]:
    arrived = [
        source for source in subject_statistics.bytes_by_source(view, page.keys) if source in changes.sources
    ]
    fresh = {filing.quote.id for filing in view.filings_in(page.keys, arrived)}
    backlog = subject_statistics.count_unused_claims(view, page.keys, [*page.offered, *fresh])
    if backlog > _SHORT_BACKLOG and page.offered and not catches_up:
        filings = filings_for(view, page, arrived[:MOST_NEW])
        return [filing for filing in filings if filing.mention or filing.quote.id in fresh]
    unheard = subject_statistics.sources_with_unused_claims(view, page.keys, page.offered, MOST_NEW)
    return filings_for(view, page, [*arrived[:MOST_NEW], *unheard])


def _backlog(before: View, page_id: str, sources: Collection[str]) -> set[str]:
    """The claims that a cap left for `refresh`. An edit of a source does not pay for them."""
    page = before.page(page_id)
    if page is None:
        return set()
    return {filing.quote.id for filing in filings_for(before, page, sources)} - set(page.offered)


def _across_sections(quotes: list[Quote]) -> list[Quote]:
    """A summary must hear from every section of its source."""
    sections: dict[str, list[Quote]] = {}
    for quote in quotes:
        sections.setdefault(" > ".join(quote.headings[:2]), []).append(quote)
    return in_turns(sections)
