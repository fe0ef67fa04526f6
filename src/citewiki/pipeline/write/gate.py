"""Taking the new and changed passages of revisions through the gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.statements import Position, Statement
from citewiki.grounding.markdown.code import block_lines
from citewiki.grounding.markdown.inline import words_of
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.judge import RULES, Ruling, apply_rules, judge_cases
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.write.candidates import Candidate
from citewiki.pipeline.write.revision import Revision
from citewiki.render.overruled import overruling_conflict
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import shorten


@dataclass(frozen=True)
class _Hearing:
    """A case, and the passages that fail with it: one, or all under a heading."""

    case: Case
    revision: Revision
    candidates: list[Candidate]
    conflict: Conflict | None = None
    is_table_header: bool = False


class Gate:
    """It remembers its rulings, so that after a repair only what changed is judged."""

    def __init__(
        self, runner: TaskRunner, view: View, *, rules_only: bool = False, judges_old: bool = False
    ) -> None:
        """With `judges_old`, old passages that no language model has read are judged too."""
        self._runner, self._view = runner, view
        self._rules_only, self._judges_old = rules_only, judges_old
        self._rulings: dict[tuple[object, ...], Ruling] = {}

    def check(self, revisions: Sequence[Revision]) -> None:
        """Note the problem of each passage that fails."""
        outcomes = self._runner.isolating_failures(self._hear, revisions) if revisions else []
        for revision, outcome in zip(revisions, outcomes, strict=True):
            if isinstance(outcome, TaskFailedError):
                revision.failure = outcome
                continue
            for hearing, ruling in outcome:
                self._rulings[_key(hearing.case)] = ruling
                _apply(hearing, ruling)

    def refuse_by_rules(self, revisions: Sequence[Revision]) -> None:
        """Note only the problems that are certain. No judge is asked, and a doubt is left for `check`."""
        for revision in revisions:
            for hearing in list(self._hearings(revision)):
                finding = apply_rules(self._view, hearing.case)
                if finding and finding.outcome == "refuse":
                    _apply(hearing, Ruling(finding.reason, RULES))

    def _hear(self, revisions: Sequence[Revision]) -> list[list[tuple[_Hearing, Ruling]]]:
        hearings = [list(self._hearings(revision)) for revision in revisions]
        cases = {_key(hearing.case): hearing.case for page in hearings for hearing in page}
        unheard = {key: case for key, case in cases.items() if key not in self._rulings}
        judged = judge_cases(self._runner, self._view, list(unheard.values()), rules_only=self._rules_only)
        rulings = self._rulings | dict(zip(unheard, judged, strict=True))
        return [[(hearing, rulings[_key(hearing.case)]) for hearing in page] for page in hearings]

    def _hearings(self, revision: Revision) -> Iterator[_Hearing]:
        candidates = revision.candidates
        statements = [candidate.statement for candidate in candidates]
        disputes = conflicts.touching(
            self._view, [quote for passage in candidates for quote in passage.quotes]
        )
        heard = _known_headings(revision, judged_only=self._judges_old)
        heard_tables = set()
        for statement in revision.shown:
            if statement.is_judged or not self._judges_old:
                heard_tables.add((statement.position.headings, statement.position.header))
        for index, candidate in enumerate(candidates):
            if candidate.problem or (candidate.is_old and candidate.statement.id in revision.locked):
                continue
            statement = candidate.statement
            conflict = overruling_conflict(self._view, revision.page, statement, candidate.quotes, disputes)
            is_unread = self._judges_old and not statement.is_judged
            if candidate.is_old and not (conflict or is_unread):
                continue
            for depth in range(len(statement.position.headings) + 1):
                headings = statement.position.headings[:depth]
                if headings not in heard:
                    heard.add(headings)
                    yield _heading_hearing(revision, headings)
            table = (statement.position.headings, statement.position.header)
            if statement.position.header and table not in heard_tables:
                heard_tables.add(table)
                yield _header_hearing(revision, statement.position)
            case = self._case(revision, candidate, antecedent(statements, index), conflict)
            yield _Hearing(case, revision, [candidate], conflict)

    def _case(
        self, revision: Revision, candidate: Candidate, referent: Statement | None, conflict: Conflict | None
    ) -> Case:
        statement = candidate.statement
        code = ["\n".join(block_lines(block)) for block in statement.code]
        shown = [record for record in (statement, referent, conflict) if record]
        return Case(
            text="\n".join([statement.text, *code]),
            quotes=candidate.quotes,
            kind="fact" if statement.kind == "quote" else statement.kind,
            under=_place(revision, statement.position.headings),
            follows=referent.text if referent else "",
            known=_known_names(revision),
            is_attributed=self._is_attributed(revision, candidate),
            doubt=_doubt(conflict) if conflict else "",
            saw=tuple(sorted({source for record in shown for source in record.saw})),
        )

    def _is_attributed(self, revision: Revision, candidate: Candidate) -> bool:
        """A source's own page says whose facts it holds, and so does a paragraph that names the source."""
        if revision.page.type == SOURCE and all(quote.mark is None for quote in candidate.quotes):
            return True
        position = candidate.statement.position
        paragraph = [
            other.statement.text for other in revision.candidates if other.statement.position == position
        ]
        around = " ".join([*position.headings, *paragraph]).casefold()
        titles = {self._view.source(quote.source).metadata.short_title for quote in candidate.quotes}
        return any(title.casefold() in around for title in titles - {revision.page.title})


def _key(case: Case) -> tuple[object, ...]:
    """A repair changes the quotes under a heading, and the heading need not be read again for that."""
    if case.kind == "heading":
        return case.under, case.text
    return case.text, case.quotes, case.kind, case.under, case.follows, case.doubt


def _known_headings(revision: Revision, *, judged_only: bool) -> set[tuple[str, ...]]:
    """The empty tuple stands for the title."""
    known: set[tuple[str, ...]] = {(heading,) for heading in revision.expected_headings}
    if not revision.is_new:
        known.add(())
    for statement in revision.shown:
        headings = statement.position.headings if statement.is_judged or not judged_only else ()
        known.update(headings[: depth + 1] for depth in range(len(headings)))
    return known


def _heading_hearing(revision: Revision, headings: tuple[str, ...]) -> _Hearing:
    under = [
        candidate
        for candidate in revision.candidates
        if candidate.statement.position.headings[: len(headings)] == headings
    ]
    case = Case(
        text=words_of(headings[-1]) if headings else revision.title,
        quotes=tuple(dict.fromkeys(quote for candidate in under for quote in candidate.quotes)),
        kind="heading",
        under=_place(revision, headings),
        known=() if revision.is_new and not headings else _known_names(revision),
        saw=tuple(sorted({source for candidate in under for source in candidate.statement.saw})),
    )
    return _Hearing(case, revision, under)


def _header_hearing(revision: Revision, position: Position) -> _Hearing:
    """A row's text names only the columns that it fills, so a new table's header is also read whole."""
    rows = []
    for candidate in revision.candidates:
        place = candidate.statement.position
        if (place.headings, place.header) == (position.headings, position.header):
            rows.append(candidate)
    case = Case(
        text=" | ".join(map(words_of, position.header)),
        quotes=tuple(dict.fromkeys(quote for row in rows for quote in row.quotes)),
        kind="heading",
        under=_place(revision, position.headings),
        known=_known_names(revision),
        saw=tuple(sorted({source for row in rows for source in row.statement.saw})),
    )
    return _Hearing(case, revision, rows, is_table_header=True)


def _apply(hearing: _Hearing, ruling: Ruling) -> None:
    hearing.revision.is_skipped |= ruling.is_skipped
    is_heading = hearing.case.kind == "heading"
    for candidate in hearing.candidates:
        statement = candidate.statement
        if ruling.objection and is_heading:
            noun = "table's header" if hearing.is_table_header else "heading"
            candidate.problem = candidate.problem or f"its {noun} “{hearing.case.text}”: {ruling.objection}"
            candidate.has_bad_heading |= not hearing.is_table_header
        elif ruling.objection:
            candidate.problem = ruling.objection
        elif not is_heading:
            signatures = (hearing.conflict.signature,) if hearing.conflict else statement.conflicts
            candidate.statement = replace(statement, is_judged=ruling.judge != RULES, conflicts=signatures)


def _place(revision: Revision, headings: tuple[str, ...]) -> str:
    return " > ".join([revision.page.title, *map(words_of, headings)])


def _known_names(revision: Revision) -> tuple[str, ...]:
    return revision.page.title, *revision.page.aliases


def _doubt(conflict: Conflict) -> str:
    holding = shorten(conflict.holding.quotes[0].text, 300) if conflict.holding else ""
    return (
        f"it rests on an answer to “{conflict.question}” that does not hold, since “{holding}” does: "
        "it may stand only as history or as a named source's view, or it must cite what holds"
    )
