"""One page while a writer's passages are checked, and the page that results."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from citewiki.compile.arranging import reinsert
from citewiki.compile.desk import TaskFailedError
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.candidates import (
    Author,
    Candidate,
    candidates_from,
    cited_sentences,
    give_distinct_ids,
    old_candidates,
    recognise_old,
)
from citewiki.records.pages import Page
from citewiki.records.statements import Statement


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
    def old(self) -> list[Candidate]:
        return old_candidates(self.shown, {quote.id: quote for quote in self.page.quotes})

    @property
    def failed(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.problem]

    @property
    def accepted(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.problem]

    def take(self, citations: Citations, draft: DraftPage | None, author: Author) -> None:
        """A section that the draft omits stays, unless the draft replaces the page."""
        old = self.old
        if draft is None:
            self.candidates = old
            return
        written = candidates_from(citations, draft.passages, author)
        recognise_old(citations, written, old)
        self.candidates = written if draft.replaces_page else _merge_sections(old, written, draft.sections)
        self._keep_locked(citations)

    def dropped(self) -> list[Candidate]:
        kept = {candidate.statement.id for candidate in self.accepted}
        return [candidate for candidate in self.old if candidate.statement.id not in kept]

    def restore(self, candidates: Iterable[Candidate]) -> None:
        """Put old passages back where they stood."""
        returning = {candidate.statement.id: candidate for candidate in candidates}
        present = {id(candidate.statement): candidate for candidate in self.candidates}
        arranged = reinsert([item.statement for item in self.candidates], self.shown, returning)
        self.candidates = [present.get(id(statement)) or returning[statement.id] for statement in arranged]

    def settle_failures(self, citations: Citations) -> None:
        """What refers to a failed passage goes with it, and what a failed passage reworded comes back."""
        statements = [candidate.statement for candidate in self.candidates]
        gone: set[int] = set()
        for index, candidate in enumerate(self.candidates):
            referent = antecedent(statements, index)
            is_free = not candidate.problem and candidate.statement.id not in self.locked
            if id(referent) in gone and is_free:
                candidate.problem = "it refers to a passage that was left out"
            if candidate.problem:
                gone.add(id(candidate.statement))
        failed = _sentences(citations, (item for item in self.failed if not item.is_old))
        uncovered = failed - _sentences(citations, self.accepted)
        refused = {candidate.statement.id for candidate in self.failed if candidate.is_old}
        self.restore(
            candidate
            for candidate in self.dropped()
            if cited_sentences(citations, candidate) & uncovered and candidate.statement.id not in refused
        )

    def statements_in(self, stored: Page) -> tuple[Statement, ...]:
        """The stored page's statements once this revision has landed."""
        changeable = {statement.id for statement in self.shown} - self.shared
        fixed = [statement for statement in stored.statements if statement.id not in changeable]
        fixed_ids = {statement.id for statement in fixed}
        own = [item for item in self.accepted if not (item.is_old and item.statement.id in fixed_ids)]
        give_distinct_ids(own, fixed_ids)
        wanted = [candidate.statement for candidate in self.accepted]
        if self.shared:
            return tuple(reinsert(fixed, wanted, {candidate.statement.id for candidate in own}))
        return tuple(reinsert(wanted, stored.statements, fixed_ids))

    def _keep_locked(self, citations: Citations) -> None:
        """A rewording of a locked passage would stand beside it, so it is passed over."""
        missing = [candidate for candidate in self.dropped() if candidate.statement.id in self.locked]
        reworded = {cited_sentences(citations, candidate) for candidate in missing} - {frozenset()}
        texts = {item.statement.text for item in self.old if item.statement.id in self.locked}
        self.candidates = [
            item
            for item in self.candidates
            if item.is_old
            or not (item.statement.text in texts or cited_sentences(citations, item) in reworded)
        ]
        self.restore(item for item in self.dropped() if item.statement.id in self.locked)


def _sentences(citations: Citations, candidates: Iterable[Candidate]) -> set[tuple[str, int]]:
    return {sentence for candidate in candidates for sentence in cited_sentences(citations, candidate)}


def _merge_sections(old: list[Candidate], written: list[Candidate], named: list[str]) -> list[Candidate]:
    """The named sections take the places of their old versions, in the writer's order."""
    old_sections, new_sections = _by_section(old), _by_section(written)
    names = [name.casefold() for name in named]
    known = iter(name for name in names if name in old_sections)
    order = ["", *(next(known) if name in names else name for name in old_sections if name)]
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
