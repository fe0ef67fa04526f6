"""The rule that finds an outdated lead, which is the text that a page opens with."""

from collections import Counter
from collections.abc import Iterator

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.operations.lint.rule import Problem, format_command, rule
from citewiki.operations.lint.site import Site
from citewiki.operations.lint.superseded_sources import describe_superseded, list_titles, superseded_sources
from citewiki.render.definitions import definition_strength
from citewiki.render.overruled import overruling_conflict
from citewiki.render.quote_ranking import is_outdated
from citewiki.store.queries import conflicts, subject_statistics
from citewiki.store.queries.lint import (
    pages_citing_disputed_sources,
    pages_filed_from,
    pages_with_uncited_main_source,
)
from citewiki.store.queries.pages import stored_summary
from citewiki.store.view import View

_MIN_CLAIMS = 3
"""It takes this many claims to overtake a lead."""
_MIN_CLAIMS_OF_SUCCESSOR = 2


@rule("overtaken-lead", "warning", cheap=True, in_view=True)
def overtaken_leads(site: Site) -> Iterator[Problem]:
    """Newer claims have overtaken what a page opens with.

    The lead has lost a conflict, is from a superseded source while a current one treats the subject, or was
    written before three newer claims.
    """
    for page in site.load_pages(_candidate_page_ids(site)):
        if not page.keys or _is_too_large_after_commit(site, page):
            continue
        cited_ids: set[str] = set()
        for statement in page.statements:
            if not statement.section:
                cited_ids.update(statement.cites)
        reason = _why_overtaken(site, page, cited_ids)
        if reason is None:
            continue
        if cited_ids:
            advice = f"Run {format_command('correct', page.path, 'Bring the lead up to date')}."
        else:
            advice = "Have a model write it: `citewiki refresh --model MODEL`."
        yield Problem(page.path, reason, advice, line=site.line_of(page.path, _lead_text(site, page)))


def _candidate_page_ids(site: Site) -> set[str]:
    """Return the pages that have a superseded source, a disputed one, or a main source that nothing cites."""
    index = site.view.index
    written_ids = [entry.id for entry in site.entries.values() if entry.is_written]
    page_ids = set(pages_citing_disputed_sources(index, written_ids))
    page_ids.update(pages_with_uncited_main_source(index, written_ids))
    if superseded := superseded_sources(site):
        page_ids.update(pages_filed_from(index, site.entries_by_id, superseded))
    return page_ids


def _is_too_large_after_commit(site: Site, page: Page) -> bool:
    """Return whether the page has so many sources that only a full `lint` should read its filings."""
    if site.scope is None:
        return False
    return len(subject_statistics.bytes_by_source(site.view, page.keys)) > subject_statistics.BUSY


def _why_overtaken(site: Site, page: Page, cited_ids: set[str]) -> str | None:
    """Return the reason, if the lead is overtaken. `cited_ids` is empty where the lead is a plain quote."""
    view = site.view
    filings = view.filings(page.keys)
    is_written = bool(cited_ids)
    if is_written:
        lead = [quote for quote in page.quotes if quote.id in cited_ids]
    else:
        lead_text = _lead_text(site, page)
        lead = [filing.quote for filing in filings if filing.quote.text == lead_text]
    if not lead:
        return None

    if conflict := _overruling_conflict(view, page, lead, is_written=is_written):
        return f"The lead cites a claim that no longer holds, on “{conflict.question}”"

    lead_sources = {quote.source for quote in lead}
    if lead_sources <= superseded_sources(site) and (current := _current_sources(view, page, lead)):
        superseded = describe_superseded(site, lead_sources)
        return f"The lead rests on {superseded}. Current on this: {list_titles(site, current)}."

    if is_written:
        newer = _newer_claims(view, lead_sources, [filing.quote for filing in filings if not filing.mention])
        unseen = [quote for quote in newer if quote.id not in page.offered]
        if len(unseen) >= _MIN_CLAIMS:
            titles = list_titles(site, [quote.source for quote in unseen])
            return f"The lead was written before {len(unseen)} newer claims came, from {titles}."
    return None


def _newer_claims(view: View, lead_sources: set[str], claims: list[Quote]) -> list[Quote]:
    """Return the claims that are dated after all sources of the lead. An undated lead has none."""
    lead_date = max(view.source(source_id).metadata.date for source_id in lead_sources)
    if not lead_date:
        return []
    return [quote for quote in claims if view.source(quote.source).metadata.date > lead_date]


def _overruling_conflict(view: View, page: Page, lead: list[Quote], *, is_written: bool) -> Conflict | None:
    """Return a conflict that the lead has lost. A passage that a judge let stand as history has lost none."""
    lead_conflicts = conflicts.touching(view, lead)
    if not is_written:
        return conflicts.overruling(lead_conflicts, lead)
    for statement in page.statements:
        quotes = [quote for quote in lead if quote.id in statement.cites and not statement.section]
        if conflict := overruling_conflict(view, page, statement, quotes, lead_conflicts):
            return conflict
    return None


def _current_sources(view: View, page: Page, lead: list[Quote]) -> list[str]:
    """Return the current sources that treat the subject as fully as the lead's sources do."""
    subject = view.subject(page.of)
    source_ids = set(subject.main_in) if subject else set()
    # A source that is mainly about the subject is overtaken only by another such source.
    if source_ids.isdisjoint(quote.source for quote in lead):
        source_ids |= _sources_with_enough_claims(view, page, lead)
    return [source_id for source_id in source_ids if not is_outdated(view, source_id)]


def _sources_with_enough_claims(view: View, page: Page, lead: list[Quote]) -> set[str]:
    successor_ids: set[str] = set()
    for source_id in {quote.source for quote in lead}:
        successor_ids.update(successor.id for successor in view.successors(source_id))
    claims = [filing.quote for filing in view.filings(page.keys) if not filing.mention]
    source_ids = set()
    for source_id, count in Counter(quote.source for quote in claims).items():
        needed = _MIN_CLAIMS_OF_SUCCESSOR if source_id in successor_ids else _MIN_CLAIMS
        if count >= needed:
            source_ids.add(source_id)
    # Only a successor or another definition overtakes a definition.
    if any(definition_strength(quote.text, page.keys) for quote in lead):
        defining_ids = {quote.source for quote in claims if definition_strength(quote.text, page.keys)}
        source_ids &= successor_ids | defining_ids
    return source_ids


def _lead_text(site: Site, page: Page) -> str:
    """Return the lead as the full view has it. It may hold closed text, so it is matched and never shown."""
    return stored_summary(site.view.index, page.id)
