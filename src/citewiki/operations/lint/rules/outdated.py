"""Statements, edits and leads that time has passed by."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from weakref import WeakKeyDictionary

import regex

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import PART, SOURCE, Note, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.grounding.rules.attribution import missing_attribution
from citewiki.grounding.rules.trial import Trial
from citewiki.operations.lint.rules.rule import Problem, command, few, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.render.overruled import overruling_conflict
from citewiki.render.quote_ranking import definition_strength, is_outdated
from citewiki.render.shown_statements import as_shown
from citewiki.store.queries import conflicts, subject_statistics
from citewiki.store.queries.filings import is_filed
from citewiki.store.queries.links import sources_read_by_pages
from citewiki.store.queries.lint import (
    pages_citing_disputed_sources,
    pages_filed_from,
    pages_filed_only_from,
    pages_with_uncited_main_source,
    source_dates,
    standing_hints,
)
from citewiki.store.queries.pages import page_ids_citing, stored_summary
from citewiki.store.queries.sources import all_source_ids
from citewiki.text.names import name_key
from citewiki.text.sentences import shorten
from citewiki.text.standing import says_superseded

_NEWER_CLAIMS = 3
_STATEMENT_KEY = regex.compile(r"[a-z2-7]{10}")
_MARKUP = regex.compile(r"\[\^~?\w+\]:?|\[\[[^\]|]*\||\]\]|^[-> ]+")
_known: WeakKeyDictionary[Site, set[str]] = WeakKeyDictionary()


@rule("superseded-source", "warning", cheap=True, in_view=True)
def superseded_statements(site: Site) -> Iterator[Problem]:
    """Statements rest only on superseded sources, and read as if they still held."""
    for page, resting in _resting_on(site, _superseded(site)):
        if not (statements := [own for own in resting if not _is_history(site, page, own)]):
            continue
        sources = {quote.source for quote in page.quotes if any(quote.id in s.cites for s in statements)}
        message = f"{_some(statements)} only on {_fate(site, sources)}."
        advice = f"Bring it up to date with {command('correct', page.path, 'INSTRUCTION')}, or dismiss this."
        yield Problem(page.path, message, advice, line=site.line_of(page.path, statements[0].text))


def _is_history(site: Site, page: Page, statement: Statement) -> bool:
    """Whether it, or its paragraph so far, says whose it is or that it is past, as the gate would demand."""
    if statement.kind != "fact":
        return True
    evidence = [site.view.evidence(quote) for quote in page.quotes if quote.id in statement.cites]
    before = page.statements[: page.statements.index(statement)]
    place = statement.position
    frame = (*place.headings, *(item.text for item in before if item.position.block == place.block))
    around = " ".join((*frame, statement.text)).casefold()
    names = {own.metadata.short_title.casefold() for own in evidence}
    is_named = any(name in around for name in names if name_key(name) not in page.keys)
    return is_named or not missing_attribution(Trial(statement.text, evidence))


@rule("stale-statement", "warning", cheap=True, in_view=True)
def stale_statements(site: Site) -> Iterator[Problem]:
    """Statements rest only on sources that are older than the schema allows."""
    if days := site.schema.lint.stale_after:
        limit = (date.today() - timedelta(min(days, 365_000))).isoformat()
        dates = source_dates(site.view, _sources(site))
        old = {source for source, day in dates.items() if day and day < limit[: len(day)]}
        advice = "Ingest a newer source on this, or dismiss this if it still holds."
        for page, statements in _resting_on(site, old):
            message = f"{_some(statements)} only on sources from before {limit}."
            yield Problem(page.path, message, advice, line=site.line_of(page.path, statements[0].text))
        for page in _quoting_only(site, old):
            yield Problem(page.path, f"All of its sources are from before {limit}.", advice)


@rule("outdated-edit", "warning", cheap=True)
def outdated_edits(site: Site) -> Iterator[Problem]:
    """A line that you edited has outlived the quote or the statement that it was an edit of."""
    for page in _pages(site, (entry.id for entry in site.entries.values() if not entry.digest)):
        owner = (page.type == PART and site.view.page(page.of)) or page
        for note in page.personal.notes:
            is_in_file = note.replaces and note.text in site.texts.get(page.path, "")
            if is_in_file and _has_lost_ground(site, owner, note):
                words = _MARKUP.sub("", note.text).strip()
                message = f"Your edit stays, but its original has left the wiki: {shorten(words, 80)}"
                advice = "Bring it up to date or delete it. If it still holds, dismiss this."
                line = site.texts[page.path].partition(note.text)[0].count("\n") + 1
                yield Problem(page.path, message, advice, derive_id(*note.replaces), line)


def _has_lost_ground(site: Site, page: Page, note: Note) -> bool:
    """An edit that cites as much as before has only seen its statement reworded."""
    if any(key.startswith("footnote:") for key in note.replaces) and not note.footnotes:
        return True
    quotes = {key.rpartition(":")[2] for key in note.replaces if key.startswith("quote:")}
    for quote in quotes - {own.id for own in page.quotes}:
        if not is_filed(site.view.index, quote):
            return True
    gone = set(filter(_STATEMENT_KEY.fullmatch, note.replaces)) - {own.id for own in page.statements}
    return len(note.footnotes) < len(note.replaces) and not all(map(site.view.page, gone))


@rule("superseded-page", "hint", in_view=True)
def superseded_pages(site: Site) -> Iterator[Problem]:
    """All quotes of a page are from superseded sources."""
    for page in _quoting_only(site, _superseded(site)):
        fate = _fate(site, {filing.quote.source for filing in site.view.filings(page.keys)})
        advice = "Ingest a current source on it, or note on the page that it is history and dismiss this."
        yield Problem(page.path, f"All that it says is from {fate}.", advice)


@rule("overtaken-lead", "warning", cheap=True, in_view=True)
def overtaken_leads(site: Site) -> Iterator[Problem]:
    """Newer claims have overtaken what a page opens with."""
    for page in _pages(site, _maybe_overtaken(site)):
        cited = {quote for item in page.statements if not item.section for quote in item.cites}
        is_left_to_lint = (
            site.scope is not None
            and len(subject_statistics.bytes_by_source(site.view, page.keys)) > subject_statistics.BUSY
        )
        if page.keys and not is_left_to_lint and (why := _overtaken(site, page, cited)):
            rewrite = command("correct", page.path, "Bring the lead up to date")
            advice = (
                f"Run {rewrite}." if cited else "Have a model write it: `citewiki refresh --model MODEL`."
            )
            yield Problem(page.path, why, advice, line=site.line_of(page.path, _lead_text(site, page)))


def _maybe_overtaken(site: Site) -> set[str]:
    """Pages that have a superseded source, a replaced claim, or a main source that nothing cites."""
    index = site.view.index
    written = [entry.id for entry in site.entries.values() if entry.is_written]
    page_ids = set(pages_citing_disputed_sources(index, written))
    page_ids.update(pages_with_uncited_main_source(index, written))
    if _superseded(site):
        page_ids.update(pages_filed_from(index, site.by_id, _superseded(site)))
    return page_ids


def _overtaken(site: Site, page: Page, cited: set[str]) -> str:
    view = site.view
    filings = view.filings(page.keys)
    claims = [filing.quote for filing in filings]
    dated = {quote.source: view.source(quote.source).metadata.date for quote in (*claims, *page.quotes)}
    quoted = "" if cited else _lead_text(site, page)
    lead = [q for q in page.quotes if q.id in cited] or [q for q in claims if q.text == quoted]
    if not (sources := {quote.source for quote in lead}):
        return ""
    if conflict := _overruling(site, page, lead, is_written=bool(cited)):
        return f"The lead cites a claim that no longer holds, on “{conflict.question}”"
    is_definition = any(definition_strength(quote.text, page.keys) for quote in lead)
    if sources <= _superseded(site) and (current := _treating(site, page, sources, is_definition)):
        return f"The lead rests on {_fate(site, sources)}. Current on this: {_titles(site, current)}."
    latest = max(dated[source] for source in sources)
    unseen = [
        filing.quote for filing in filings if not filing.mention and filing.quote.id not in page.offered
    ]
    newer = [quote.source for quote in unseen if cited and dated[quote.source] > latest > ""]
    if len(newer) >= _NEWER_CLAIMS:
        return f"The lead was written before {len(newer)} newer claims came, from {_titles(site, newer)}."
    return ""


def _overruling(site: Site, page: Page, lead: list[Quote], *, is_written: bool) -> Conflict | None:
    """A passage that a judge has let stand as history is not overruled."""
    disputes = conflicts.touching(site.view, lead)
    if not is_written:
        return conflicts.overruling(disputes, lead)
    for statement in page.statements:
        quotes = [quote for quote in lead if quote.id in statement.cites and not statement.section]
        if conflict := overruling_conflict(site.view, page, statement, quotes, disputes):
            return conflict
    return None


def _treating(site: Site, page: Page, old: set[str], is_definition: bool) -> list[str]:
    """Current sources that treat the subject as fully as these. A passing mention overtakes no definition."""
    view, subject = site.view, site.view.subject(page.of)
    main_in = subject.main_in if subject else frozenset()
    filings = [own for own in view.filings(page.keys) if not own.mention]
    claims = Counter(own.quote.source for own in filings)
    heirs = {other.id for source in old for other in view.successors(source)}
    full = {source for source, count in claims.items() if count >= (2 if source in heirs else _NEWER_CLAIMS)}
    if is_definition:
        full &= heirs | {
            own.quote.source for own in filings if definition_strength(own.quote.text, page.keys)
        }
    treating = main_in if main_in & old else main_in | full
    return [source for source in treating if not is_outdated(view, source)]


def _lead_text(site: Site, page: Page) -> str:
    """As the full view has it. It is only ever matched, and never shown."""
    return stored_summary(site.view.index, page.id)


def _sources(site: Site) -> list[str]:
    """Those that the pages in scope read."""
    if site.scope is None:
        return all_source_ids(site.view.index)
    return sources_read_by_pages(site.view.index, site.by_id)


def _superseded(site: Site) -> set[str]:
    if site not in _known:
        view = site.view
        _known[site] = {
            source
            for source, standing, may_be_replaced in standing_hints(view, _sources(site))
            if (may_be_replaced or says_superseded(standing))
            and (view.successors(source) or says_superseded(view.source(source).metadata.standing))
        }
    return _known[site]


def _resting_on(site: Site, sources: set[str]) -> Iterator[tuple[Page, list[Statement]]]:
    """A source's own page is meant to say what that source says."""
    citing = page_ids_citing(site.view.index, sources)
    for stored in _pages(site, citing):
        page = as_shown(site.view, stored)
        origin = {quote.id: quote.source for quote in page.quotes}
        found = [s for s in page.statements if s.cites and all(origin[own] in sources for own in s.cites)]
        if found and page.type != SOURCE:
            yield page, found


def _quoting_only(site: Site, sources: set[str]) -> Iterator[Page]:
    """Pages without statements whose quotes are all from these sources."""
    ids = pages_filed_only_from(site.view, sources)
    return (page for page in _pages(site, ids) if not page.statements)


def _pages(site: Site, ids: Iterable[str]) -> Iterator[Page]:
    return filter(None, map(site.view.page, site.by_id.keys() & set(ids)))


def _some(statements: list[Statement]) -> str:
    first = f"“{shorten(statements[0].text, 80)}”"
    return f"{first} and {len(statements) - 1} more rest" if statements[1:] else f"{first} rests"


def _fate(site: Site, sources: Collection[str]) -> str:
    successors = {own.id for source in sources for own in site.view.successors(source)} - {*sources}
    by = f" by {_titles(site, successors)}" if successors else ""
    return f"{_titles(site, sources)} (superseded{by})"


def _titles(site: Site, sources: Iterable[str]) -> str:
    return few(sorted({site.view.source(source).metadata.short_title for source in sources}))
