"""Rules that find statements, pages and edits which are out of date."""

from collections.abc import Iterator
from datetime import date, timedelta

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import PART, SOURCE, Note, Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.rules.attribution import missing_attribution
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.operations.lint.rule import Problem, format_command, rule
from citewiki.operations.lint.site import Site
from citewiki.operations.lint.superseded_sources import describe_superseded, superseded_sources
from citewiki.render.shown_statements import keep_shown_statements
from citewiki.store.queries.filings import is_filed
from citewiki.store.queries.lint import pages_filed_only_from, source_dates
from citewiki.store.queries.pages import page_ids_citing
from citewiki.text.names import name_key
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import shorten
from citewiki.text.subject_keys import unmarked
from citewiki.text.wikilinks import without_wikilinks

_MAX_DAYS = 365_000
"""A much longer period would reach back before the year 1, which `date` cannot hold."""
_EXCERPT_LENGTH = 80
_STATEMENT_ID = lazy_compile(r"[a-z2-7]{10}")
_MARKUP = lazy_compile(r"\[\^~?\w+\]:?|^[-> ]+")


@rule("superseded-source", "warning", cheap=True, in_view=True)
def superseded_statements(site: Site) -> Iterator[Problem]:
    """Statements rest only on superseded sources, and read as if they still held.

    A statement passes if it says whose it is, or that it is past.
    """
    for page, candidates in _statements_citing_only(site, superseded_sources(site)):
        statements = [statement for statement in candidates if not _reads_as_history(site, page, statement)]
        if not statements:
            continue
        source_ids: set[str] = set()
        for statement in statements:
            source_ids.update(quote.source for quote in page.quotes if quote.id in statement.cites)
        message = f"{_these_rest(statements)} only on {describe_superseded(site, source_ids)}."
        correct_command = format_command("correct", page.path, "INSTRUCTION")
        advice = f"Bring it up to date with {correct_command}, or dismiss this."
        yield Problem(page.path, message, advice, line=site.line_of(page.path, statements[0].text))


@rule("stale-statement", "warning", cheap=True, in_view=True)
def stale_statements(site: Site) -> Iterator[Problem]:
    """Statements rest only on sources that are older than the schema allows.

    The limit is the schema's `Stale after`. It also applies to a page of quotes.
    """
    days = site.schema.lint.stale_after
    if not days:
        return
    cutoff = (date.today() - timedelta(min(days, _MAX_DAYS))).isoformat()
    old_sources = set()
    for source_id, source_date in source_dates(site.view, site.source_ids()).items():
        # A source's date may be only a year or a month.
        if source_date and source_date < cutoff[: len(source_date)]:
            old_sources.add(source_id)
    advice = "Ingest a newer source on this, or dismiss this if it still holds."
    for page, statements in _statements_citing_only(site, old_sources):
        message = f"{_these_rest(statements)} only on sources from before {cutoff}."
        yield Problem(page.path, message, advice, line=site.line_of(page.path, statements[0].text))
    for page in _pages_quoting_only(site, old_sources):
        yield Problem(page.path, f"All of its sources are from before {cutoff}.", advice)


@rule("outdated-edit", "warning", cheap=True)
def outdated_edits(site: Site) -> Iterator[Problem]:
    """A line that you edited has outlived the quote or the statement that it was an edit of."""
    edited_ids = [entry.id for entry in site.entries.values() if not entry.digest]
    for page in site.load_pages(edited_ids):
        owner = page
        if page.type == PART:
            owner = site.view.page(page.of) or page
        text = site.texts.get(page.path, "")
        for note in page.personal.notes:
            if note.replaces and note.text in text and _has_lost_original(site, owner, note):
                excerpt = shorten(_MARKUP.sub("", without_wikilinks(note.text)).strip(), _EXCERPT_LENGTH)
                yield Problem(
                    path=page.path,
                    message=f"Your edit stays, but its original has left the wiki: {excerpt}",
                    advice="Bring it up to date or delete it. If it still holds, dismiss this.",
                    key=derive_id(*note.replaces),
                    line=text.count("\n", 0, text.index(note.text)) + 1,
                )


@rule("superseded-page", "hint", in_view=True)
def superseded_pages(site: Site) -> Iterator[Problem]:
    """All quotes of a page are from superseded sources."""
    for page in _pages_quoting_only(site, superseded_sources(site)):
        source_ids = {filing.quote.source for filing in site.view.filings(page.keys)}
        message = f"All that it says is from {describe_superseded(site, source_ids)}."
        advice = "Ingest a current source on it, or note on the page that it is history and dismiss this."
        yield Problem(page.path, message, advice)


def _reads_as_history(site: Site, page: Page, statement: Statement) -> bool:
    """Return whether the statement says whose it is or that it is past, as the gate would demand.

    It is enough if its headings, or its paragraph so far, name the source.
    """
    if statement.kind != "fact":
        return True
    context = list(statement.position.headings)
    for earlier in page.statements[: page.statements.index(statement)]:
        if earlier.position.block == statement.position.block:
            context.append(earlier.text)
    text_in_context = " ".join([*context, statement.text]).casefold()
    evidence = [site.view.evidence(quote) for quote in page.quotes if quote.id in statement.cites]
    for cited in evidence:
        title = cited.metadata.short_title.casefold()
        if title in text_in_context and name_key(title) not in map(unmarked, page.keys):
            return True
    return not missing_attribution(PassageCheck(statement.text, evidence))


def _has_lost_original(site: Site, page: Page, note: Note) -> bool:
    """Return whether the footnote, quote or statement that an edit replaced is gone from the wiki."""
    if any(key.startswith("footnote:") for key in note.replaces) and not note.footnotes:
        return True
    replaced_quotes = {key.rpartition(":")[2] for key in note.replaces if key.startswith("quote:")}
    for quote_id in replaced_quotes - {quote.id for quote in page.quotes}:
        if not is_filed(site.view.index, quote_id):
            return True
    if len(note.footnotes) >= len(note.replaces):
        return False  # The edit cites as much as before, so its statement was only reworded.
    replaced_ids = {key for key in note.replaces if _STATEMENT_ID.fullmatch(key)}
    missing_ids = replaced_ids - {statement.id for statement in page.statements}
    # An id of this form may also be that of a listed page.
    return any(site.view.page(missing_id) is None for missing_id in missing_ids)


def _statements_citing_only(site: Site, source_ids: set[str]) -> Iterator[tuple[Page, list[Statement]]]:
    """Yield each page with those of its shown statements that cite nothing but these sources."""
    for stored_page in site.load_pages(page_ids_citing(site.view.index, source_ids)):
        if stored_page.type == SOURCE:
            continue  # A source's page is meant to say what that source says.
        page = keep_shown_statements(site.view, stored_page)
        quote_ids = {quote.id for quote in page.quotes if quote.source in source_ids}
        statements = []
        for statement in page.statements:
            if statement.cites and quote_ids.issuperset(statement.cites):
                statements.append(statement)
        if statements:
            yield page, statements


def _pages_quoting_only(site: Site, source_ids: set[str]) -> Iterator[Page]:
    """Yield the pages without statements whose quotes are all from these sources."""
    for page in site.load_pages(pages_filed_only_from(site.view, source_ids)):
        if not page.statements:
            yield page


def _these_rest(statements: list[Statement]) -> str:
    """Return the subject and verb of a message, such as "“The first…” and 2 more rest"."""
    excerpt = f"“{shorten(statements[0].text, _EXCERPT_LENGTH)}”"
    if len(statements) == 1:
        return f"{excerpt} rests"
    return f"{excerpt} and {len(statements) - 1} more rest"
