"""Storing checked revisions in their pages."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import regex

from citewiki.core.records.pages import OVERVIEW, SOURCE, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.pages.corrections import apply_corrections
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.input.updates import brief_for
from citewiki.pipeline.write.process_reply import Drafts, WriteResult
from citewiki.pipeline.write.revisions.losses import lost_passages
from citewiki.pipeline.write.revisions.new_pages import start_page
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.pipeline.write.revisions.titles import matching_title
from citewiki.store.queries import conflicts

_MOST_TAGS = 5


def store_drafts(transaction: Transaction, drafts: Drafts) -> None:
    """Put the passages that have passed `check` on their pages, and report the others."""
    report = transaction.report
    for result in drafts.results:
        _note_leads_as_seen(result)
        for title, reason in result.refused:
            report.left_out.append(LeftOut(result.revisions[0].page.path, title, reason))
        for revision in result.revisions:
            if revision.failure:
                transaction.note_failure(revision.page.path or revision.title, revision.failure)
            elif revision.is_skipped:
                warning = f"“{revision.title}” stays as it was, since no judge read its new passages."
                report.warnings.append(warning)
            else:
                _store_revision(transaction, drafts, result, revision)


def stored_page(transaction: Transaction, audience: Audience, revision: Revision) -> Page:
    """Return the whole page that a revision changes, with what a person has written in its file."""
    page = revision.page
    if not revision.is_new:
        return transaction.files.with_user_edits(transaction.view.page(page.id) or page)
    source_ids: set[str] = set()
    for candidate in revision.accepted:
        source_ids.update(candidate.statement.saw)
    saw = tuple(sorted(source_ids))
    page = start_page(transaction, audience.view, page.title, page.type, saw)
    return replace(transaction.files.with_user_edits(page), saw=saw, started_as=page.started_as)


def revised_page(audience: Audience, stored: Page, revision: Revision) -> Page:
    """Return the stored page with the accepted passages.

    The quotes that stood in for withdrawn passages go, since a writer has seen them.
    """
    stand_ins = set()
    for statement in revision.page.statements:
        if statement.kind == "quote" and audience.wrote(statement.saw) and statement not in revision.shown:
            stand_ins.add(statement.id)
    kept = tuple(statement for statement in stored.statements if statement.id not in stand_ins)
    statements = revision.statements_in(replace(stored, statements=kept))
    quotes = list(stored.quotes)
    for candidate in revision.accepted:
        quotes += candidate.quotes
    return with_statements(replace(stored, quotes=tuple(quotes)), statements)


def _note_leads_as_seen(result: WriteResult) -> None:
    """The overview draws on the other pages' leads. It needs no second task for those of its own task."""
    for update in result.request.updates:
        if update.page.type != OVERVIEW or not update.revision.accepted:
            continue
        for revision in result.revisions:
            for candidate in revision.accepted:
                if not candidate.statement.section:
                    update.new_claims.passed_over += candidate.quotes


def _store_revision(
    transaction: Transaction, drafts: Drafts, result: WriteResult, revision: Revision
) -> None:
    audience = drafts.audience
    stored = stored_page(transaction, audience, revision)
    for candidate in revision.failed:
        left_out = LeftOut(stored.path, candidate.statement.text, candidate.problem or "")
        transaction.report.left_out.append(left_out)
    if revision.is_new and not revision.accepted:
        return

    page = revised_page(audience, stored, revision)
    offered = _seen_ids(audience, result.request, revision, page).union(page.offered)
    brief = page.brief
    if not (stored.statements and brief):
        brief = brief_for(transaction.view, transaction.schema, page, drafts.model)
    page = replace(page, offered=tuple(sorted(offered)), brief=brief)
    # Tags have no provenance. They go when a source that the page's passages saw is closed or erased.
    has_new_passages = any(not candidate.is_old for candidate in revision.accepted)
    if has_new_passages and not audience.group and page.type != SOURCE:
        page = _with_tags(page, _proposed_tags(result, revision), allowed=result.request.schema.tags)
    transaction.put_page(apply_corrections(transaction, page))
    for candidate in lost_passages(result.request.citations, revision, result.revisions):
        transaction.report.dropped_passages.append((page.path, candidate.statement))


def _seen_ids(audience: Audience, request: WriteRequest, revision: Revision, page: Page) -> set[str]:
    """Return the ids of the claims and the signatures of the conflicts that are not new to the page again.

    Open claims and conflicts that only a group's writer has seen are still new to the shared page.
    """
    seen = set()
    for quote in _seen_claims(request, revision, page):
        if audience.is_concerned(quote.source):
            seen.add(quote.id)
    for conflict in conflicts.touching(audience.view, revision.page.quotes + page.quotes):
        if audience.is_concerned(*conflict.saw):
            seen.add(conflict.signature)
    return seen


def _seen_claims(request: WriteRequest, revision: Revision, page: Page) -> list[Quote]:
    """Return the page's new claims, and every quote filed under it that stood in the writer's excerpts.

    Claims that a cap left for a later run stay unseen, since nothing pointed the writer to them.
    """
    citations = request.citations
    seen = []
    has_waiting_claims = False
    for update in request.updates:
        if update.revision is revision:
            seen = [*update.new_claims.quotes, *update.new_claims.passed_over]
            has_waiting_claims = update.new_claims.waiting > 0
    filed = []
    if not has_waiting_claims:
        filed = [filing.quote for filing in citations.view.filings_in(page.keys, request.excerpts)]
    for quote in (*filed, *page.quotes):
        shown = request.excerpts.get(quote.source)
        if shown and shown.issuperset(citations.numbered(quote.source).numbers_of(quote)):
            seen.append(quote)
    return seen


def _proposed_tags(result: WriteResult, revision: Revision) -> list[str]:
    tags = []
    for page_tags in result.reply.tags:
        if matching_title(page_tags.page, [revision.title]):
            tags += page_tags.tags
    return tags


def _with_tags(page: Page, proposed: Iterable[str], allowed: Collection[str]) -> Page:
    """Add the proposed tags that are well-formed. If the schema lists tags, only those are taken."""
    tags = [regex.sub(r"[^\w/-]+", "-", tag.casefold()).strip("-/") for tag in proposed]
    if allowed:
        tags = [tag for tag in allowed if tag.casefold() in tags]
    tags = [tag for tag in tags if tag and not tag.isdecimal()]
    distinct_tags = tuple(dict.fromkeys([*page.tags, *tags]))
    return replace(page, tags=distinct_tags[:_MOST_TAGS])
