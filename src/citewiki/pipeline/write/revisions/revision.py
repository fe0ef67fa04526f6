"""One page while a writer's passages are checked, and the page that results."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.llm.errors import TaskFailedError
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.arrange_statements import reinsert
from citewiki.pipeline.write.revisions.candidates import (
    Author,
    Candidate,
    candidates_from,
    cited_sentences,
    give_distinct_ids,
    old_candidates,
    recognise_old,
)

_LEAD = ""
"""The name of the section before the first heading."""


@dataclass
class Revision:
    """A page as it was shown to its writer, and the passages that the writer wants on it."""

    page: Page
    """The page as the audience sees it. A new page has no statements, and is not stored yet."""
    title: str
    """The title under which the writer knows it."""
    shown: tuple[Statement, ...] = ()
    """The statements that the writer saw. All others stay as they are."""
    locked: frozenset[str] = frozenset()
    """The ids of the shown statements that the writer may not change or drop."""
    shared: frozenset[str] = frozenset()
    """The ids of the locked statements that are another audience's, and so keep their exact places."""
    is_new: bool = False
    expected_headings: tuple[str, ...] = ()
    """The schema gives them, so no judge need read them."""
    candidates: list[Candidate] = field(default_factory=list)
    """The page as its writer would have it."""
    is_skipped: bool = False
    """Its `check` task was skipped, so the page stays as it was."""
    failure: TaskFailedError | None = None
    """Its `check` task failed, so the page stays as it was."""

    @property
    def will_be_stored(self) -> bool:
        return not (self.is_skipped or self.failure)

    @property
    def old(self) -> list[Candidate]:
        """A fresh candidate for each statement that was shown."""
        return old_candidates(self.shown, self.page.quotes)

    @property
    def failed(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.problem]

    @property
    def accepted(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.problem]

    @property
    def left_out(self) -> list[Candidate]:
        """The writer's passages that will not reach the page."""
        return self.failed if self.will_be_stored else self.candidates

    def apply_draft(self, citations: Citations, draft: DraftPage | None, author: Author) -> None:
        """Set the candidates. A section that the draft omits stays, unless the draft replaces the page."""
        old = self.old
        if draft is None:
            self.candidates = old
            return
        written = candidates_from(citations, draft.passages, author)
        recognise_old(citations, written, old)
        self.candidates = written if draft.replaces_page else _merge_sections(old, written, draft.sections)
        self.keep_locked(citations)

    def dropped(self, among: Collection[str] | None = None) -> list[Candidate]:
        """Return the old passages that the page would lose. `among` limits them to these ids."""
        kept_ids = {candidate.statement.id for candidate in self.accepted}
        dropped = [candidate for candidate in self.old if candidate.statement.id not in kept_ids]
        if among is None:
            return dropped
        return [candidate for candidate in dropped if candidate.statement.id in among]

    def restore(self, candidates: Iterable[Candidate]) -> None:
        """Put old passages back where they stood."""
        returning = {candidate.statement.id: candidate for candidate in candidates}
        # New statements have no distinct ids yet, so each is known by its identity.
        present = {id(candidate.statement): candidate for candidate in self.candidates}
        arranged = reinsert([candidate.statement for candidate in self.candidates], self.shown, returning)
        self.candidates = [present.get(id(statement)) or returning[statement.id] for statement in arranged]

    def keep_locked(self, citations: Citations) -> None:
        """Put back the locked passages. A rewording of one would stand beside it, and so is passed over."""
        locked_citations = {cited_sentences(citations, candidate) for candidate in self.dropped(self.locked)}
        locked_citations.discard(frozenset())
        locked_texts = {statement.text for statement in self.shown if statement.id in self.locked}

        def repeats_locked(candidate: Candidate) -> bool:
            if candidate.statement.text in locked_texts:
                return True
            return cited_sentences(citations, candidate) in locked_citations

        self.candidates = [
            candidate for candidate in self.candidates if candidate.is_old or not repeats_locked(candidate)
        ]
        self.restore(self.dropped(self.locked))

    def statements_in(self, stored: Page) -> tuple[Statement, ...]:
        """Return the statements that the stored page has with this revision applied."""
        changeable_ids = {statement.id for statement in self.shown} - self.shared
        fixed = [statement for statement in stored.statements if statement.id not in changeable_ids]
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


def word_count(statements: Iterable[Statement]) -> int:
    return sum(len(statement.text.split()) for statement in statements)


def _merge_sections(old: list[Candidate], written: list[Candidate], headings: list[str]) -> list[Candidate]:
    """Replace the sections that the draft has a heading for. One with nothing under it is deleted."""
    old_sections = _by_section(old)
    new_sections = _by_section(written)
    drafted_names = list(dict.fromkeys(heading.casefold() for heading in headings))
    merged = []
    for name in _section_order(list(old_sections), drafted_names):
        if name in new_sections:
            merged += new_sections[name]
        elif name not in drafted_names:
            merged += old_sections.get(name, [])
    return merged


def _section_order(old_names: list[str], drafted_names: list[str]) -> list[str]:
    """Rewritten sections fill the places of the old ones in the writer's order. New ones go beside them."""
    rewritten = iter(name for name in drafted_names if name in old_names)
    order = [_LEAD]
    for name in old_names:
        if name != _LEAD:
            order.append(next(rewritten) if name in drafted_names else name)
    for index, name in enumerate(drafted_names):
        if name in order:
            continue
        if index > 0:
            place = order.index(drafted_names[index - 1]) + 1
        else:
            following = [later_name for later_name in drafted_names[1:] if later_name in order]
            place = order.index(following[0]) if following else len(order)
        order.insert(place, name)
    return order


def _by_section(candidates: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    sections: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        sections.setdefault(candidate.statement.section.casefold(), []).append(candidate)
    return sections
