"""`write`: checking a draft as a compiler would. All problems are reported, and all or nothing lands."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import OVERVIEW, QUERY, SOURCE, THEME, Page
from citewiki.core.records.statements import BY_PERSON
from citewiki.grounding.markdown.draft import Draft, DraftPage
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.routing import AGENT
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.citations import CitationError, Citations
from citewiki.pipeline.outcome import Problem
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.authored_pages import store_authored
from citewiki.pipeline.write.candidates import (
    LONGEST_PASSAGE,
    Author,
    Candidate,
    candidates_from,
    cited_sentences,
    recognise_old,
)
from citewiki.pipeline.write.draft_files import parse_saved_draft
from citewiki.pipeline.write.draft_pages import PageFinder, ShownPage, draft_audience
from citewiki.pipeline.write.gate import Gate
from citewiki.pipeline.write.new_pages import title_problem
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.titles import joined_pages
from citewiki.render.layouts.overview import overview_page
from citewiki.store.schema import Schema
from citewiki.text.plurals import counted
from citewiki.text.sentences import shorten

_NO_TITLE = "it stands under no title: start each page with a line `# Title`"
_STALE = (
    "the page has changed since this draft was printed: print it again with `citewiki show PAGE --draft`, "
    "and make your changes there"
)
_GONE = "the page from which this draft was printed has gone: to start a new one, delete the version line"
_SHARED = "it is for everyone, and a group's draft cannot change or drop it: leave it as it was printed"
_LOCAL_ONLY = (
    "the draft cites a source that is for local models only, which this judge may not read: "
    "choose a local model, or --judge rules"
)
_SKIPPED = "its `check` task was skipped, so no judge has read it: write the draft again, and answer the task"


@dataclass(frozen=True)
class Submission:
    """A draft, and all that is needed to check it again after it has waited for a judge or a reviewer."""

    markdown: str
    rules_only: bool = False
    page_type: str = ""
    group: str = ""
    for_agent: bool = False
    """Its author is an agent, which sees no source that is for local models only."""


class NoJudgeError(CitewikiError):
    code = "needs-judge"

    def __init__(self) -> None:
        super().__init__(
            "`write` needs a language model to judge the draft. Add --model with a provider's model, or "
            "--model agent. Or add --judge rules: the page then says that no judge has read it."
        )


class UnknownTypeError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str, known: Sequence[str]) -> None:
        super().__init__(
            f"A new page cannot have the type '{shorten(name, 60)}'. Use one of: {', '.join(known)}. "
            "AGENTS.md can add others."
        )


class DraftRefusedError(CitewikiError):
    code = "refused"

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        super().__init__(
            f"The draft has {counted(len(problems), 'problem')}. `citewiki write` tells its author which."
        )


@dataclass
class _PageDraft:
    """What a draft gives for one page."""

    draft: DraftPage
    revision: Revision
    written: list[Candidate] = field(default_factory=list)
    """One for each of the draft's passages."""


@dataclass(frozen=True)
class StoredDraft:
    pages: list[Page]
    """Those that change."""
    cited_sources: tuple[str, ...]


def write_draft(transaction: Transaction, runner: TaskRunner, submission: Submission) -> StoredDraft:
    """Check and store a draft, or raise `DraftRefusedError`."""
    if not (submission.rules_only or runner.has_model("check")):
        raise NoJudgeError
    draft, properties = parse_saved_draft(submission.markdown)
    checker = _DraftChecker(transaction, runner, submission)
    revisions = checker.check(draft)
    if properties:
        transaction.report.warnings.append(f"A draft's frontmatter is not stored: {', '.join(properties)}.")
    stored = []
    for revision in revisions:
        page = store_authored(
            transaction, checker.audience, checker.citations, revision, checker.cited_sources
        )
        if page:
            stored.append(page)
    return StoredDraft(stored, checker.cited_sources)


class _DraftChecker:
    def __init__(self, transaction: Transaction, runner: TaskRunner, submission: Submission) -> None:
        self._transaction = transaction
        self._runner = runner
        self._submission = submission
        self._new_type = _checked_type(transaction.schema, submission.page_type)
        self.audience = draft_audience(transaction.index, submission.group, for_agent=submission.for_agent)
        self.cited_sources: tuple[str, ...] = ()
        self.citations = Citations(self.audience.view, runner.outbound.masks)
        self._problems: list[Problem] = []

    def check(self, draft: Draft) -> list[Revision]:
        """Return a revision for each page that the draft does not give back just as it was printed."""
        self.cited_sources = self._sources_cited_in(draft)
        if draft.untitled.passages:
            first = draft.untitled.passages[0]
            self._problems.append(Problem(shorten(first.text, LONGEST_PASSAGE), _NO_TITLE, line=first.line))
        elif not draft.pages:
            self._problems.append(Problem("", "the draft has no page: start one with a line `# Title`"))
        pages = []
        for page_draft, shown in self._match_pages(draft):
            if page := self._revise(page_draft, shown):
                pages.append(page)
        self._check_audience(pages)
        self._judge([page.revision for page in pages])
        for page in pages:
            self._report_passages(page)
        if self._problems:
            self._runner.forget_skipped()
            raise DraftRefusedError(sorted(self._problems, key=lambda problem: problem.line or 0))
        return [page.revision for page in pages]

    def _sources_cited_in(self, draft: Draft) -> tuple[str, ...]:
        keys: set[str] = set()
        for page in draft.pages:
            for passage in page.passages:
                if passage.mark:
                    keys.update(reference.key for reference in passage.mark.references)
        sources = set()
        for key in keys:
            try:
                sources.add(self.citations.source_with(key))
            except CitationError:
                continue  # Each passage that has this key reports it.
        return tuple(sorted(sources))

    def _match_pages(self, draft: Draft) -> list[tuple[DraftPage, ShownPage | None]]:
        """Parts that name the same page, also by different names, are joined."""
        finder = PageFinder(self.citations)
        parts: dict[str, list[DraftPage]] = {}
        existing: dict[str, ShownPage] = {}
        for part in draft.pages:
            identity = f"new:{self.audience.view.key_of(part.title)}"
            try:
                shown = finder.find(part.title, part.version)
            except CitationError as error:
                self._refuse_page(part, str(error))
                shown = None
            if shown is None and part.title.casefold() == OVERVIEW:
                shown = ShownPage.of(overview_page(self._transaction.vault.layout))
            if shown:
                identity = shown.page.id
                existing[identity] = shown
            parts.setdefault(identity, []).append(part)
        return [(joined_pages(group), existing.get(identity)) for identity, group in parts.items()]

    def _revise(self, draft: DraftPage, shown: ShownPage | None) -> _PageDraft | None:
        """Return None for a page that is written back as it was printed."""
        if draft.version and (shown is None or shown.version != draft.version):
            self._refuse_page(draft, _STALE if shown else _GONE)
        if shown and draft.passages == parse_draft(shown.markdown(self.citations)).pages[0].passages:
            return None
        revision = self._old_page(shown) if shown else self._new_page(draft)
        author = Author(BY_PERSON, self.cited_sources, self._schema_for(revision.page).allows_background)
        written = candidates_from(self.citations, draft.passages, author)
        # A quote that stood in for a withdrawn passage becomes the author's passage if the draft keeps it.
        old = [
            candidate
            for candidate in revision.old
            if candidate.statement.kind != "quote" or candidate.statement.id in revision.shared
        ]
        recognise_old(self.citations, written, old)
        revision.candidates = list(written)
        page = _PageDraft(draft, revision, written)
        self._keep_shared(page)
        filled = {candidate.statement.section for candidate in written}
        for section in draft.sections:
            if section not in filled:
                self._transaction.report.warnings.append(
                    f"“{section}” has no passage, so “{draft.title}” leaves it out."
                )
        return page

    def _old_page(self, shown: ShownPage) -> Revision:
        page = shown.page
        shared = frozenset(
            statement.id for statement in shown.statements if not self.audience.wrote(statement.saw)
        )
        headings = self._expected_headings(page)
        return Revision(
            page, page.title, shown.statements, locked=shared, shared=shared, expected_headings=headings
        )

    def _new_page(self, draft: DraftPage) -> Revision:
        if problem := title_problem(draft.title):
            self._refuse_page(draft, problem)
        elif not draft.passages:
            self._refuse_page(draft, "a new page needs a cited passage under its title")
        view = self.audience.view
        subject = view.subject(view.key_of(draft.title))
        page_type = self._new_type or (
            subject.type if subject else self._transaction.schema.subject_type("concept")
        )
        page = Page("", page_type, "", draft.title, saw=self.cited_sources)
        return Revision(page, draft.title, is_new=True, expected_headings=self._expected_headings(page))

    def _schema_for(self, page: Page) -> Schema:
        sources = [page.of] if page.type == SOURCE else self.cited_sources
        return self._transaction.schema.for_origins(
            self.audience.view.source(source).origin for source in sources
        )

    def _expected_headings(self, page: Page) -> tuple[str, ...]:
        source_kind = self.audience.view.source(page.of).kind if page.type == SOURCE else ""
        return self._schema_for(page).page_type(page.type, source_kind).sections

    def _keep_shared(self, page: _PageDraft) -> None:
        """A group's draft that was not printed from the page may give the group's passages alone."""
        revision = page.revision
        missing = [candidate for candidate in revision.dropped() if candidate.statement.id in revision.shared]
        written_anew = {
            cited_sentences(self.citations, candidate) for candidate in page.written if not candidate.is_old
        }
        for candidate in missing:
            is_reworded = candidate.quotes and cited_sentences(self.citations, candidate) in written_anew
            if page.draft.version or is_reworded:
                problem = Problem(candidate.statement.text, _SHARED, page.draft.title, page.draft.line)
                self._problems.append(problem)
        revision.restore(missing)

    def _check_audience(self, pages: list[_PageDraft]) -> None:
        """What keeps a group's passage closed is a closed source among those that the draft cites."""
        group = self.audience.group
        for page in pages if group else ():
            if all(candidate.is_old for candidate in page.written):
                continue
            if not self.audience.is_concerned(*self.cited_sources):
                reason = (
                    f"the draft cites no source that is closed to '{group}', so everyone would see it: "
                    "cite one, or leave out --access"
                )
                self._refuse_page(page.draft, reason)
            elif page.revision.page.type == QUERY and page.revision.shared:
                reason = "this saved answer is for everyone, and has one audience: choose another title"
                self._refuse_page(page.draft, reason)

    def _judge(self, revisions: list[Revision]) -> None:
        runner = self._runner
        rules_only = self._submission.rules_only
        gate = Gate(runner, self.audience.view, rules_only=rules_only)
        is_withheld = not rules_only and not runner.withheld("check").isdisjoint(self.cited_sources)
        if is_withheld or (not rules_only and runner.routing.model_name("check") == AGENT):
            # An agent's verdict takes a round of its own, which a draft that must fail is not worth.
            gate.refuse_by_rules(revisions)
            for revision in revisions if is_withheld else ():
                if not all(candidate.is_old for candidate in revision.candidates):
                    self._problems.append(Problem(revision.title, _LOCAL_ONLY, revision.title))
            if self._problems or any(revision.failed for revision in revisions):
                return
        gate.check(revisions)
        for revision in revisions:
            if revision.failure:
                raise revision.failure

    def _report_passages(self, page: _PageDraft) -> None:
        """A heading's problem is that of every passage under it, and is reported once."""
        if page.revision.is_skipped:
            self._refuse_page(page.draft, _SKIPPED)
            return
        reported = set()
        for passage, candidate in zip(page.draft.passages, page.written, strict=True):
            if not candidate.problem or (candidate.has_bad_heading and candidate.problem in reported):
                continue
            if candidate.problem.startswith("its heading"):
                reported.add(candidate.problem)
            code = passage.code[0].code if passage.code else ""
            text = shorten(candidate.statement.text or code, LONGEST_PASSAGE)
            self._problems.append(Problem(text, candidate.problem, page.draft.title, passage.line))

    def _refuse_page(self, draft: DraftPage, reason: str) -> None:
        self._problems.append(Problem(f"# {draft.title}", reason, draft.title, draft.line))


def _checked_type(schema: Schema, name: str) -> str:
    known = [*schema.types, THEME]
    for subschema in schema.subschemas:
        known += [page_type for page_type in subschema.types if page_type not in known]
    name = name.strip().casefold()
    if name and name not in known:
        raise UnknownTypeError(name, known)
    return name
