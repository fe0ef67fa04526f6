"""Writing the pages of one audience: a `write` task for each group of pages, and the overview."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from citewiki.core.records.pages import OVERVIEW, THEME, Page
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.input.groups import group_updates
from citewiki.pipeline.write.input.link_targets import link_targets
from citewiki.pipeline.write.input.overview import overview_update, with_overview
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.input.updates import PageUpdate, find_update
from citewiki.pipeline.write.noticed_conflicts import record_noticed_conflicts
from citewiki.pipeline.write.process_reply import Drafts, WriteResult, ask_writer
from citewiki.pipeline.write.revisions.candidates import Author
from citewiki.pipeline.write.revisions.new_pages import title_problem
from citewiki.pipeline.write.revisions.revision import Revision


class AudienceWriter:
    """It shows the model only what its audience may see."""

    def __init__(self, transaction: Transaction, runner: TaskRunner, audience: Audience) -> None:
        self._transaction = transaction
        self._runner = runner
        self._audience = audience
        self.citations = Citations(audience.view, runner.outbound.masks)

    def find_updates(self, pages: Iterable[Page], *, catches_up: bool) -> list[PageUpdate]:
        """Return an update for each page that has something new, apart from the overview."""
        updates = []
        for page in pages:
            if page.type == OVERVIEW:
                continue
            update = find_update(
                self._transaction, self._audience, self.citations, page, catches_up=catches_up
            )
            if update:
                updates.append(update)
        return updates

    def write(self, updates: Sequence[PageUpdate], *, renews_overview: bool) -> Iterator[Drafts]:
        """Yield one or two rounds of drafts.

        If one task covers all the pages of a new source, the overview is written in the same round.
        Otherwise it is written in a second round, from the pages as they stand by then.
        """
        groups = group_updates(self.citations, updates)
        has_subjects = any(update.page.keys for update in updates)
        has_new_source = any(update.whole_source for update in updates)
        needs_overview = not self._audience.group and (renews_overview or has_subjects)
        if needs_overview and len(groups) == 1 and has_new_source:
            if overview := self._overview(beside_sources=True):
                groups = with_overview(self.citations, groups[0], overview)
            yield self._write_groups(groups)
            return
        yield self._write_groups(groups)
        if needs_overview and (overview := self._overview(beside_sources=False)):
            yield self._write_groups([[overview]])

    def _overview(self, *, beside_sources: bool) -> PageUpdate | None:
        return overview_update(
            self._transaction, self._audience, self.citations, beside_sources=beside_sources
        )

    def _write_groups(self, groups: list[list[PageUpdate]]) -> Drafts:
        """Write all groups at once, so that their tasks run side by side."""
        runner = self._runner
        outcomes = runner.map(partial(runner.isolating_failures, self._write_group), groups)
        results: list[WriteResult] = []
        for update, outcome in zip(chain(*groups), chain(*outcomes), strict=True):
            if isinstance(outcome, TaskFailedError):
                self._transaction.note_failure(update.page.path, outcome)
            elif outcome and not any(outcome is result for result in results):
                results.append(outcome)
        audience_transaction = self._transaction.with_view(self._audience.view)
        for result in results:
            record_noticed_conflicts(audience_transaction, result)
        return Drafts(self._audience, runner.routing.model_name("write"), results)

    def _write_group(self, group: Sequence[PageUpdate]) -> list[WriteResult | None]:
        """Return a result for each page. One task writes them all, so it is the same for each."""
        request = WriteRequest(self.citations, group, other_pages=link_targets(self._audience.view, group))
        result = ask_writer(self._runner, request, self._start_page)
        return [result] * len(group)

    def _start_page(self, draft: DraftPage, author: Author) -> Revision | str:
        """Return a revision for a page that the writer started, or the reason why it may not."""
        view = self._audience.view
        if problem := title_problem(draft.title):
            return problem
        if view.card_titled(draft.title):
            return "that page exists, and was not offered to this task"
        subject = view.subject(view.key_of(draft.title))
        page_type = subject.type if subject else THEME
        page = Page(id="", type=page_type, path="", title=draft.title, saw=author.saw)
        return Revision(page, draft.title, is_new=True)
