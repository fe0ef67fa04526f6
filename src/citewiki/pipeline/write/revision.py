"""One page while a writer's passages are checked, and the page that results."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.llm.errors import TaskFailedError
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.arrange_statements import reinsert
from citewiki.pipeline.write.candidates import (
    Author,
    Candidate,
    candidates_from,
    cited_sentences,
    give_distinct_ids,
    old_candidates,
    recognise_old,
)


@dataclass
class Revision:
    page: Page
    """As the audience sees it. A new page has no statements, and is not stored yet."""
    title: str
    """Under which the writer knows it."""
    shown: tuple[Statement, ...] = ()
    """The statements that the writer saw. All others stay as they are."""
    locked: frozenset[str] = frozenset()
    """Those among them that it may not change or drop."""
    shared: frozenset[str] = frozenset()
    """Those among the locked that are another audience's, and so keep their very places."""
    is_new: bool = False
    expected_headings: tuple[str, ...] = ()
    """The schema gives them, so no judge need read them."""
    candidates: list[Candidate] = field(default_factory=list)
    """The page as its writer would have it."""
    is_skipped: bool = False
    """Its `check` task was skipped, so the page stays as it was."""
    failure: TaskFailedError | None = None
    """Its `check` task failed, with the same result."""

    @property
    def lands(self) -> bool:
        return not (self.is_skipped or self.failure)

    @property
    def old(self) -> list[Candidate]:
        return old_candidates(self.shown, {quote.id: quote for quote in self.page.quotes})

    @property
    def failed(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.problem]

    @property
    def accepted(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.problem]

    @property
    def lost(self) -> list[Candidate]:
        """The writer's passages that will not reach the page."""
        return self.failed if self.lands else self.candidates

    def take(self, citations: Citations, draft: DraftPage | None, author: Author) -> None:
        """A section that the draft omits stays, unless the draft replaces the page."""
        old = self.old
        if draft is None:
            self.candidates = old
            return
        written = candidates_from(citations, draft.passages, author)
        recognise_old(citations, written, old)
        self.candidates = written if draft.replaces_page else _merge_sections(old, written, draft.sections)
        self.keep_locked(citations)

    def dropped(self) -> list[Candidate]:
        kept = {candidate.statement.id for candidate in self.accepted}
        return [candidate for candidate in self.old if candidate.statement.id not in kept]

    def restore(self, candidates: Iterable[Candidate]) -> None:
        """Put old passages back where they stood."""
        returning = {candidate.statement.id: candidate for candidate in candidates}
        present = {id(candidate.statement): candidate for candidate in self.candidates}
        arranged = reinsert([candidate.statement for candidate in self.candidates], self.shown, returning)
        self.candidates = [present.get(id(statement)) or returning[statement.id] for statement in arranged]

    def statements_in(self, stored: Page) -> tuple[Statement, ...]:
        """The stored page's statements once this revision has landed."""
        changeable = {statement.id for statement in self.shown} - self.shared
        fixed = [statement for statement in stored.statements if statement.id not in changeable]
        fixed_ids = {statement.id for statement in fixed}
        written = []
        for candidate in self.accepted:
            if not (candidate.is_old and candidate.statement.id in fixed_ids):
                written.append(candidate)
        give_distinct_ids(written, fixed_ids)
        wanted = [candidate.statement for candidate in self.accepted]
        if self.shared:
            return tuple(reinsert(fixed, wanted, {candidate.statement.id for candidate in written}))
        return tuple(reinsert(wanted, stored.statements, fixed_ids))

    def keep_locked(self, citations: Citations) -> None:
        """A rewording of a locked passage would stand beside it, so it is passed over."""
        missing = [candidate for candidate in self.dropped() if candidate.statement.id in self.locked]
        reworded = {cited_sentences(citations, candidate) for candidate in missing} - {frozenset()}
        texts = {statement.text for statement in self.shown if statement.id in self.locked}
        kept = []
        for candidate in self.candidates:
            repeats = candidate.statement.text in texts or cited_sentences(citations, candidate) in reworded
            if candidate.is_old or not repeats:
                kept.append(candidate)
        self.candidates = kept
        self.restore(candidate for candidate in self.dropped() if candidate.statement.id in self.locked)


def _merge_sections(old: list[Candidate], written: list[Candidate], named: list[str]) -> list[Candidate]:
    """The named sections take the places of their old versions, in the writer's order."""
    old_sections, new_sections = _by_section(old), _by_section(written)
    names = list(dict.fromkeys(name.casefold() for name in named))
    known = iter(name for name in names if name in old_sections)
    order = [""]
    for name in filter(None, old_sections):
        order.append(next(known) if name in names else name)
    for index, name in enumerate(names):
        if name not in order:
            following = [other for other in names[index + 1 :] if other in order]
            if index:
                order.insert(order.index(names[index - 1]) + 1, name)
            else:
                order.insert(order.index(following[0]) if following else len(order), name)
    merged = []
    for name in order:
        merged += new_sections.get(name) or ([] if name in names else old_sections.get(name, []))
    return merged


def _by_section(candidates: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    sections: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        sections.setdefault(candidate.statement.section.casefold(), []).append(candidate)
    return sections
