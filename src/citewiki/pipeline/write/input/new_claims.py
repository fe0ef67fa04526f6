"""The claims that no writer has seen for a page, and how many of them one task takes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import COMPARISON, SOURCE, Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.changes import Changes
from citewiki.render.quote_ranking import interleave_quotes, rank_by_source
from citewiki.store.queries import subject_statistics
from citewiki.store.view import View

_MOST_FOR_SUBJECT = 160
"""One page gets this many claims in one run. The rest wait for `refresh`."""
_MOST_FOR_SOURCE = 80
_MOST_FOR_COMPARED_MEMBER = 24
_MOST_MENTIONS = 8
_SHORT_BACKLOG = 12


@dataclass
class NewClaims:
    quotes: list[Quote] = field(default_factory=list)
    passed_over: list[Quote] = field(default_factory=list)
    """The page does without these. They count as seen."""
    waiting: int = 0
    """How many more claims are left for a later run."""


def find_new_claims(changes: Changes, audience: Audience, page: Page, *, catches_up: bool) -> NewClaims:
    """Unless it `catches_up`, a change leaves a long backlog alone, so that its cost stays small."""
    if page.type == SOURCE:
        return _for_source(audience, page)
    if page.type == COMPARISON:
        return _for_comparison(audience, page)
    if page.keys:
        return _for_subject(changes, audience, page, catches_up=catches_up)
    return NewClaims(_unseen(audience, page, page.quotes))


def filings_for(view: View, page: Page, source_ids: Collection[str] = ()) -> list[Filing]:
    """Return what is filed under a page. For a busy subject, only its leading sources and these count."""
    if page.type == SOURCE:
        return view.filings_of_member(f"source:{page.of}")
    if page.type == COMPARISON:
        filings = []
        for member in page.members:
            filings += view.filings_of_member(member)
        return filings
    if len(subject_statistics.bytes_by_source(view, page.keys)) > subject_statistics.BUSY:
        leading = subject_statistics.leading_sources(view, page.keys, subject_statistics.LEADING)
        return view.filings_in(page.keys, {*source_ids, *leading})
    return view.filings(page.keys)


def _for_source(audience: Audience, page: Page) -> NewClaims:
    """A summary must cover every section of its source, so the sections take turns."""
    ranked = _best_first(audience.view, filings_for(audience.view, page))
    quotes_by_section: dict[str, list[Quote]] = {}
    for quote in _unseen(audience, page, ranked):
        quotes_by_section.setdefault(" > ".join(quote.headings[:2]), []).append(quote)
    claims = interleave_quotes(quotes_by_section)
    return NewClaims(claims[:_MOST_FOR_SOURCE], passed_over=claims[_MOST_FOR_SOURCE:])


def _for_comparison(audience: Audience, page: Page) -> NewClaims:
    new_claims = NewClaims()
    for member in page.members:
        ranked = _best_first(audience.view, audience.view.filings_of_member(member))
        new_claims.quotes += _unseen(audience, page, ranked[:_MOST_FOR_COMPARED_MEMBER])
        new_claims.passed_over += _unseen(audience, page, ranked[_MOST_FOR_COMPARED_MEMBER:])
    return new_claims


def _for_subject(changes: Changes, audience: Audience, page: Page, *, catches_up: bool) -> NewClaims:
    view = audience.view
    is_source_edit = changes.is_revision and bool(page.offered)
    filings = _subject_filings(changes, view, page, catches_up=catches_up and not is_source_edit)
    if is_source_edit:
        backlog = _backlog(changes.before, page.id, {filing.quote.source for filing in filings})
        filings = [filing for filing in filings if filing.quote.id not in backlog]

    claim_filings = [filing for filing in filings if not filing.mention]
    claims = _unseen(audience, page, _best_first(view, claim_filings))
    mention_filings = [filing for filing in filings if filing.mention]
    mentions = _unseen(audience, page, _best_first(view, mention_filings))
    quotes = list(claims)
    if claims or not page.offered:  # A passing mention rewrites no page by itself.
        quotes += mentions[:_MOST_MENTIONS]

    waiting = max(len(claims) - _MOST_FOR_SUBJECT, 0)
    if not (audience.group or is_source_edit):
        considered = {filing.quote.id for filing in filings}.union(page.offered)
        waiting += subject_statistics.count_unused_claims(view, page.keys, considered)
    return NewClaims(quotes[:_MOST_FOR_SUBJECT], waiting=waiting)


def _subject_filings(changes: Changes, view: View, page: Page, *, catches_up: bool) -> list[Filing]:
    """Return the filings to choose from: those of the changed sources, and the backlog if that is taken."""
    source_ids = subject_statistics.bytes_by_source(view, page.keys)
    changed_sources = [source_id for source_id in source_ids if source_id in changes.sources]
    fresh_ids = {filing.quote.id for filing in view.filings_in(page.keys, changed_sources)}
    backlog_size = subject_statistics.count_unused_claims(view, page.keys, [*page.offered, *fresh_ids])
    if backlog_size > _SHORT_BACKLOG and page.offered and not catches_up:
        filings = filings_for(view, page, changed_sources[:_MOST_FOR_SUBJECT])
        return [filing for filing in filings if filing.mention or filing.quote.id in fresh_ids]
    backlog_sources = subject_statistics.sources_with_unused_claims(
        view, page.keys, page.offered, _MOST_FOR_SUBJECT
    )
    return filings_for(view, page, [*changed_sources[:_MOST_FOR_SUBJECT], *backlog_sources])


def _backlog(before: View, page_id: str, source_ids: Collection[str]) -> set[str]:
    """Return the claims that a cap left for `refresh`. An edit of a source does not pay for them."""
    page = before.page(page_id)
    if page is None:
        return set()
    return {filing.quote.id for filing in filings_for(before, page, source_ids)} - set(page.offered)


def _unseen(audience: Audience, page: Page, quotes: Iterable[Quote]) -> list[Quote]:
    offered = set(page.offered)
    return [quote for quote in quotes if quote.id not in offered and audience.is_concerned(quote.source)]


def _best_first(view: View, filings: list[Filing]) -> list[Quote]:
    """The best quote of each source comes before any source's second best."""
    ranked = sorted(filings, key=lambda filing: (filing.mention, filing.rank))
    return interleave_quotes(rank_by_source(view, ranked, ()))
