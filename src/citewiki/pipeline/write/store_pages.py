"""Storing checked revisions in their pages."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import regex

from citewiki.core.records.pages import OVERVIEW, SOURCE, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.corrections import upheld
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.pipeline.write.excerpts import Excerpts
from citewiki.pipeline.write.losses import unreplaced
from citewiki.pipeline.write.new_pages import start_page
from citewiki.pipeline.write.process_reply import Drafts, WriteResult
from citewiki.pipeline.write.request import WriteRequest
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.titles import matching_title
from citewiki.pipeline.write.updates import PageUpdate, brief_for
from citewiki.store.queries import conflicts

_MOST_TAGS = 5


def store_drafts(transaction: Transaction, drafts: Drafts) -> None:
    """Put the passages that have passed `check` on their pages, and report the others."""
    for result in drafts.results:
        _note_leads_as_seen(result)
        _store_result(transaction, drafts.audience, drafts.model, result)


def _note_leads_as_seen(result: WriteResult) -> None:
    """The overview draws on the other pages' leads. It needs no second task for those of its own task."""
    for update in result.request.updates:
        if update.page.type != OVERVIEW or not update.revision.accepted:
            continue
        for revision in result.revisions:
            for passage in revision.accepted:
                if not passage.statement.section:
                    update.news.passed_over += passage.quotes


def _store_result(transaction: Transaction, audience: Audience, model: str, result: WriteResult) -> None:
    citations = result.request.citations
    updates = {id(update.revision): update for update in result.request.updates}
    for title, reason in result.refused:
        transaction.report.left_out.append(LeftOut(result.revisions[0].page.path, title, reason))
    for revision in result.revisions:
        update = updates.get(id(revision))
        if revision.failure:
            transaction.note_failure(revision.page.path or revision.title, revision.failure)
            continue
        if revision.is_skipped:
            transaction.report.warnings.append(
                f"“{revision.title}” stays as it was, since no judge read its new passages."
            )
            continue
        stored = stored_page(transaction, audience, revision)
        transaction.report.left_out.extend(
            LeftOut(stored.path, failed.statement.text, failed.problem or "") for failed in revision.failed
        )
        if revision.is_new and not revision.accepted:
            continue
        page = revised(audience, stored, revision)
        seen = _seen_ids(audience, result.request, revision, page, update)
        page = replace(
            page,
            offered=tuple(sorted({*page.offered, *seen})),
            brief=(stored.statements and page.brief)
            or brief_for(transaction.view, transaction.schema, page, model),
        )
        # Tags have no provenance. They go when a source that the page's passages saw is closed or erased.
        has_new_passages = any(not candidate.is_old for candidate in revision.accepted)
        if has_new_passages and not audience.group and page.type != SOURCE:
            page = _tagged(page, _proposed_tags(result, revision), result.request.schema.tags)
        transaction.put_page(upheld(transaction, page))
        for dropped in unreplaced(citations, revision, result.revisions):
            transaction.report.dropped_passages.append((page.path, dropped.statement))


def stored_page(transaction: Transaction, audience: Audience, revision: Revision) -> Page:
    """The whole page, with what a person has written in its file. An edited line keeps its quotes."""
    page = revision.page
    if revision.is_new:
        saw = tuple(sorted({source for passage in revision.accepted for source in passage.statement.saw}))
        page = start_page(transaction, audience.view, page.title, page.type, saw)
        return replace(transaction.files.with_user_edits(page), saw=saw, started_as=page.started_as)
    return transaction.files.with_user_edits(transaction.view.page(page.id) or page)


def revised(audience: Audience, stored: Page, revision: Revision) -> Page:
    """The quotes that stood in for withdrawn passages go, now that a writer has seen them."""
    stand_ins = set()
    for statement in revision.page.statements:
        if statement.kind == "quote" and audience.wrote(statement.saw) and statement not in revision.shown:
            stand_ins.add(statement.id)
    kept = tuple(statement for statement in stored.statements if statement.id not in stand_ins)
    statements = revision.statements_in(replace(stored, statements=kept))
    quotes = [quote for candidate in revision.accepted for quote in candidate.quotes]
    return with_statements(replace(stored, quotes=(*stored.quotes, *quotes)), statements)


def _seen_ids(
    audience: Audience, request: WriteRequest, revision: Revision, page: Page, update: PageUpdate | None
) -> set[str]:
    """Open claims and conflicts that only a group's writer has seen are still new to the shared page."""
    seen = set()
    for quote in _seen_claims(request.citations, page, update, request.excerpts):
        if audience.is_concerned(quote.source):
            seen.add(quote.id)
    for conflict in conflicts.touching(audience.view, revision.page.quotes + page.quotes):
        if audience.is_concerned(*conflict.saw):
            seen.add(conflict.signature)
    return seen


def _seen_claims(
    citations: Citations, page: Page, update: PageUpdate | None, excerpts: Excerpts
) -> list[Quote]:
    """The page's own news, and every quote filed under it that stood in the text which the writer saw.

    Claims that a cap left for a later run stay unseen, since nothing pointed the writer to them.
    """
    seen = [*update.news.quotes, *update.news.passed_over] if update else []
    filed = []
    if not (update and update.news.waiting):
        filed = [filing.quote for filing in citations.view.filings_in(page.keys, excerpts)]
    for quote in (*filed, *page.quotes):
        shown = excerpts.get(quote.source)
        if shown and shown.issuperset(citations.numbered(quote.source).numbers_of(quote)):
            seen.append(quote)
    return seen


def _proposed_tags(result: WriteResult, revision: Revision) -> list[str]:
    entries = [entry for entry in result.reply.tags if matching_title(entry.page, [revision.title])]
    return [tag for entry in entries for tag in entry.tags]


def _tagged(page: Page, proposed: Iterable[str], allowed: Collection[str]) -> Page:
    tags = [regex.sub(r"[^\w/-]+", "-", tag.casefold()).strip("-/") for tag in proposed]
    if allowed:
        tags = [tag for tag in allowed if tag.casefold() in tags]
    tags = [tag for tag in tags if tag and not tag.isdecimal()]
    return replace(page, tags=tuple(dict.fromkeys([*page.tags, *tags]))[:_MOST_TAGS])
