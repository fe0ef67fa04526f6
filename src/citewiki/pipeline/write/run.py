"""Bringing pages up to date, for all users first and then for each group."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from citewiki.core.records.pages import COMPARISON, OVERVIEW, QUERY, THEME, Page
from citewiki.core.records.sources import Quote
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.grounding.markdown.marks import read_references
from citewiki.grounding.markdown.numbering import restore_brackets
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.check.run import check_drafts
from citewiki.pipeline.citations import CitationError, Citations
from citewiki.pipeline.pages.themes import regather_themes
from citewiki.pipeline.reconcile.run import record_noticed
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.candidates import Author
from citewiki.pipeline.write.claims import News
from citewiki.pipeline.write.groups import group_updates
from citewiki.pipeline.write.new_pages import title_problem
from citewiki.pipeline.write.process_reply import Drafts, WriteResult, write
from citewiki.pipeline.write.reply import NoticedConflict
from citewiki.pipeline.write.request import WriteRequest
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.store_pages import store_drafts
from citewiki.pipeline.write.updates import PageUpdate, as_seen, new_update, update_for
from citewiki.render.layouts.overview import overview_page
from citewiki.render.quote_ranking import in_turns
from citewiki.store.view import View

_OVERVIEW_PAGES, _OVERVIEW_QUOTES = 10, 30
_OVERVIEW_CLAIMS = 12
"""Of each new source, where the overview's writer does not see that source whole."""
_MOST_OTHER_PAGES = 30


def write_pages(
    transaction: Transaction, runner: TaskRunner, page_ids: Iterable[str], *, may_shrink: bool = False
) -> dict[str, int]:
    """Write, check and store these pages, outside an ingest. Return how many claims a cap left, by page."""
    waiting: Counter[str] = Counter()
    for drafts in _write(transaction, runner, page_ids, waiting, catches_up=True, may_shrink=may_shrink):
        check_drafts(runner, drafts)
        store_drafts(transaction, drafts)
    return +waiting


def write_drafts(transaction: Transaction, runner: TaskRunner, pages: Iterable[Page]) -> Iterator[Drafts]:
    """Yield the writer's drafts of an ingest's pages, round by round.

    The caller checks and stores each round before it takes the next, since the overview and a group's
    prose are written from the pages as they stand by then.
    """
    waiting: Counter[str] = Counter()
    page_ids = [page.id for page in pages]
    yield from _write(transaction, runner, page_ids, waiting, catches_up=False, may_shrink=False)
    transaction.report.warnings.extend(waiting_warnings(waiting))


def waiting_warnings(waiting: Mapping[str, int]) -> list[str]:
    claims = sum(waiting.values())
    if not claims:
        return []
    return [
        f"{claims} claims are past a page's cap for one run, and stand there as quotes. "
        "`citewiki refresh` writes them in."
    ]


def _write(
    transaction: Transaction,
    runner: TaskRunner,
    page_ids: Iterable[str],
    waiting: Counter[str],
    *,
    catches_up: bool,
    may_shrink: bool,
) -> Iterator[Drafts]:
    """Draft these pages and those that draw on them. `waiting` gets the claims that a cap left, by page."""
    pages = pages_to_write(transaction, runner, page_ids)
    if not pages:
        return
    for audience in audiences(transaction.view, runner):
        writer = PageWriter(transaction, runner, audience)
        updates = writer.updates(pages, catches_up=catches_up)
        for update in updates:
            update.may_shrink = may_shrink
            waiting[update.page.id] += update.news.waiting
        yield from writer.write(updates, renews_overview=any(page.type == OVERVIEW for page in pages))


def pages_to_write(transaction: Transaction, runner: TaskRunner, page_ids: Iterable[str]) -> list[Page]:
    """With the comparisons and themes that draw on them, and the pages that a changed conflict bears on."""
    ids = [*page_ids, *regather_themes(transaction)]
    if not runner.has_model("write"):
        return []
    view = transaction.view
    pages = [page for page in map(view.page, dict.fromkeys(ids)) if page]
    members = [member for page in pages for member in page.keys or [f"source:{page.of}"]]
    pages += [page for page in view.pages_about(members) if page.type == COMPARISON]
    disputed = {
        side.source
        for conflict in transaction.changes.conflicts.values()
        if conflict
        for side in conflict.sides
    }
    sides = {
        side.block
        for conflict in transaction.changes.conflicts.values()
        if conflict
        for side in conflict.sides
    }
    for source in sorted(disputed):
        pages += [
            page for page in view.pages_citing(source) if any(item.block in sides for item in page.quotes)
        ]
    return list({page.id: page for page in pages if page.type != QUERY}.values())


class PageWriter:
    """Writes for one audience."""

    def __init__(self, transaction: Transaction, runner: TaskRunner, audience: Audience) -> None:
        self._transaction = transaction
        self._runner = runner
        self._audience = audience
        self.citations = Citations(audience.view, runner.outbound.masks)

    def updates(self, pages: Iterable[Page], *, catches_up: bool) -> list[PageUpdate]:
        found = (
            update_for(self._transaction, self._audience, self.citations, page, catches_up=catches_up)
            for page in pages
            if page.type != OVERVIEW
        )
        return [update for update in found if update]

    def write(self, updates: Sequence[PageUpdate], *, renews_overview: bool) -> Iterator[Drafts]:
        """The overview is written with the pages of one task, and after those of several."""
        groups = group_updates(self.citations, updates)
        has_subjects = any(update.page.keys for update in updates)
        is_due = not self._audience.group and (renews_overview or has_subjects)
        joins = is_due and len(groups) == 1 and any(update.whole_source for update in updates)
        if joins and (overview := self._overview(beside_sources=True)):
            groups = self._with_overview(groups[0], overview)
        yield self._write_groups(groups)
        if is_due and not joins and (overview := self._overview(beside_sources=False)):
            yield self._write_groups([[overview]])

    def _with_overview(self, group: list[PageUpdate], overview: PageUpdate) -> list[list[PageUpdate]]:
        """Text is hidden or erased with any source that its writer saw, and the overview draws on many.

        So it gets a task of its own wherever it would show the other pages' writer a further source.
        """
        joined = [*group, overview]
        if self._request(joined).task.saw == self._request(group).task.saw:
            return [joined]
        for update in group:
            if update.whole_source:
                claims = [quote for quote in update.news.quotes if quote not in overview.news.quotes]
                overview.news.quotes += claims[:_OVERVIEW_CLAIMS]
        return [group, [overview]]

    def _write_groups(self, groups: list[list[PageUpdate]]) -> Drafts:
        """Each step is taken for all groups at once, so that their tasks run side by side."""
        runner = self._runner
        outcomes = runner.each(lambda group: runner.isolating_failures(self._write, group), groups)
        results: list[WriteResult] = []
        for update, outcome in zip(chain(*groups), chain(*outcomes), strict=True):
            if isinstance(outcome, TaskFailedError):
                self._transaction.note_failure(update.page.path, outcome)
            elif outcome and not any(outcome is result for result in results):
                results.append(outcome)
        for result in results:
            self._record_conflicts(result)
        return Drafts(self._audience, runner.routing.model_name("write"), results)

    def _write(self, group: Sequence[PageUpdate]) -> list[WriteResult | None]:
        """One task writes them all, so each page gets the same result."""
        return [write(self._runner, self._request(group), self._new_page)] * len(group)

    def _request(self, group: Sequence[PageUpdate]) -> WriteRequest:
        return WriteRequest(self.citations, group, other_pages=self._other_pages(group))

    def _new_page(self, draft: DraftPage, author: Author) -> Revision | str:
        view = self._audience.view
        if problem := title_problem(draft.title):
            return problem
        if view.card_titled(draft.title):
            return "that page exists, and was not offered to this task"
        subject = view.subject(view.key_of(draft.title))
        page = Page("", subject.type if subject else THEME, "", draft.title, saw=author.saw)
        return Revision(page, draft.title, is_new=True)

    def _overview(self, *, beside_sources: bool) -> PageUpdate | None:
        """Without a new source at hand, it is written from the quotes behind the main pages' leads."""
        transaction, view = self._transaction, self._audience.view
        page = as_seen(
            transaction,
            self._audience,
            transaction.view.page(OVERVIEW) or overview_page(transaction.vault.layout),
        )
        if page is None:
            return None
        update = update_for(transaction, self._audience, self.citations, page, catches_up=True)
        quotes = [] if beside_sources and page.statements else _lead_quotes(view)
        news = News(
            [
                *(update.news.quotes if update else ()),
                *(item for item in quotes if item.id not in page.offered),
            ]
        )
        if not (update or news.quotes or beside_sources):
            return None
        overview = new_update(transaction, self._audience, self.citations, page, news)
        overview.conflicts = update.conflicts if update else []
        return overview

    def _other_pages(self, group: Sequence[PageUpdate]) -> dict[str, frozenset[str]]:
        """The pages that share quotes with these, and for the overview the main pages and the themes."""
        view = self._audience.view
        quotes = {quote.id for update in group for quote in update.news.quotes}
        cards = [card for key in dict.fromkeys(view.keys_of_quotes(quotes)) if (card := view.card(key))]
        titles = {card.title: frozenset(view.sources_naming(card.title)[:1]) for card in cards}
        if any(update.page.type == OVERVIEW for update in group):
            main = {
                card.title: frozenset(view.sources_naming(card.title)[:1])
                for card in view.busiest_subjects(_OVERVIEW_PAGES)
            }
            titles = main | {page.title: frozenset(page.saw) for page in view.pages_of_type(THEME)} | titles
        offered = {update.revision.title for update in group}
        others = [title for title in titles if title not in offered][:_MOST_OTHER_PAGES]
        return {title: titles[title] for title in others}

    def _record_conflicts(self, result: WriteResult) -> None:
        for conflict in result.reply.conflicts:
            try:
                answers = self._answers(conflict)
            except CitationError as error:
                self._transaction.report.warnings.append(
                    f"A conflict that the writer noticed was left out: {error}."
                )
                continue
            record_noticed(
                self._transaction.with_view(self._audience.view),
                question=restore_brackets(conflict.question),
                answers=answers,
                holds=conflict.holds - 1 if conflict.holds else None,
                grounds=conflict.grounds,
                by=result.author.name,
                saw=result.author.saw,
            )

    def _answers(self, conflict: NoticedConflict) -> list[list[Quote]]:
        answers = []
        for text in conflict.answers:
            references, _ = read_references(text.strip("[] "))
            if not references:
                raise CitationError("one of its answers is no citation")
            answers.append(self.citations.quotes(references))
        if len({frozenset(quotes) for quotes in answers}) < 2:
            raise CitationError("it has fewer than two answers")
        return answers


def _lead_quotes(view: View) -> list[Quote]:
    quotes: dict[str, list[Quote]] = {}
    for card in view.busiest_subjects(_OVERVIEW_PAGES):
        if page := view.page(card.id):
            cited = {quote.id: quote for quote in page.quotes}
            quotes[page.id] = [
                cited[quote] for item in page.statements if not item.section for quote in item.cites
            ]
    return list(dict.fromkeys(in_turns(quotes)))[:_OVERVIEW_QUOTES]
