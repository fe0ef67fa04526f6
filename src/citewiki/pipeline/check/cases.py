"""What must be judged on a revised page: its new passages, and its new title, headings and table headers."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Position, Statement
from citewiki.grounding.markdown.code import block_lines
from citewiki.grounding.markdown.inline import words_of
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.write.revisions.candidates import Candidate
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.render.overruled import overruling_conflict
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_LONGEST_QUOTED_ANSWER = 300

_HeadingPath = tuple[str, ...]
"""A heading, after all those that it stands under. The empty path stands for the page's title."""


@dataclass(frozen=True)
class PageCase:
    """A case, and the passages that fail with it: one, or all under a heading."""

    case: Case
    candidates: list[Candidate]
    conflict: Conflict | None = None
    """The decided conflict whose losing answer the passage rests on."""
    is_table_header: bool = False


def find_cases(view: View, revision: Revision, *, judges_old: bool) -> list[PageCase]:
    """Return the cases in reading order.

    An old passage is judged again only if a conflict has overruled it, or with `judges_old` if no
    language model has read it.
    """
    statements = [candidate.statement for candidate in revision.candidates]
    page_conflicts = conflicts.touching(view, _all_quotes(revision.candidates))
    trusted = [statement for statement in revision.shown if statement.is_judged or not judges_old]
    known_headings = _known_headings(revision, trusted)
    known_tables = {_table_of(statement.position) for statement in trusted}

    cases = []
    for index, candidate in enumerate(revision.candidates):
        statement = candidate.statement
        if candidate.problem or (candidate.is_old and statement.id in revision.locked):
            continue
        conflict = overruling_conflict(view, revision.page, statement, candidate.quotes, page_conflicts)
        is_unread = judges_old and not statement.is_judged
        if candidate.is_old and not (conflict or is_unread):
            continue
        position = statement.position
        for depth in range(len(position.headings) + 1):
            headings = position.headings[:depth]
            if headings not in known_headings:
                known_headings.add(headings)
                cases.append(_heading_case(revision, headings))
        if position.header and _table_of(position) not in known_tables:
            known_tables.add(_table_of(position))
            cases.append(_table_header_case(revision, position))
        cases.append(_passage_case(view, revision, candidate, antecedent(statements, index), conflict))
    return cases


def _known_headings(revision: Revision, trusted: Iterable[Statement]) -> set[_HeadingPath]:
    """Return the headings that need no judge: the schema's, and those above the trusted statements."""
    known: set[_HeadingPath] = {(heading,) for heading in revision.expected_headings}
    if not revision.is_new:
        known.add(())
    for statement in trusted:
        headings = statement.position.headings
        known.update(headings[: depth + 1] for depth in range(len(headings)))
    return known


def _passage_case(
    view: View,
    revision: Revision,
    candidate: Candidate,
    referent: Statement | None,
    conflict: Conflict | None,
) -> PageCase:
    statement = candidate.statement
    code = ["\n".join(block_lines(block)) for block in statement.code]
    saw = set(statement.saw)
    if referent:
        saw.update(referent.saw)
    if conflict:
        saw.update(conflict.saw)
    case = Case(
        text="\n".join([statement.text, *code]),
        quotes=candidate.quotes,
        kind="fact" if statement.kind == "quote" else statement.kind,
        under=_breadcrumb(revision, statement.position.headings),
        follows=referent.text if referent else "",
        known=_page_names(revision),
        is_attributed=_is_attributed(view, revision, candidate),
        doubt=_overruled_doubt(conflict) if conflict else "",
        saw=tuple(sorted(saw)),
    )
    return PageCase(case, [candidate], conflict=conflict)


def _heading_case(revision: Revision, headings: _HeadingPath) -> PageCase:
    candidates = []
    for candidate in revision.candidates:
        if candidate.statement.position.headings[: len(headings)] == headings:
            candidates.append(candidate)
    is_new_title = revision.is_new and not headings
    case = Case(
        text=words_of(headings[-1]) if headings else revision.title,
        quotes=_all_quotes(candidates),
        kind="heading",
        under=_breadcrumb(revision, headings),
        known=() if is_new_title else _page_names(revision),
        saw=_all_provenance(candidates),
    )
    return PageCase(case, candidates)


def _table_header_case(revision: Revision, position: Position) -> PageCase:
    """A row's text names only the columns that it fills, so a new table's header is also read whole."""
    table = _table_of(position)
    rows = [
        candidate for candidate in revision.candidates if _table_of(candidate.statement.position) == table
    ]
    case = Case(
        text=" | ".join(map(words_of, position.header)),
        quotes=_all_quotes(rows),
        kind="heading",
        under=_breadcrumb(revision, position.headings),
        known=_page_names(revision),
        saw=_all_provenance(rows),
    )
    return PageCase(case, rows, is_table_header=True)


def _is_attributed(view: View, revision: Revision, candidate: Candidate) -> bool:
    """A source's own page says whose facts it holds, and so does a paragraph that names the source."""
    if revision.page.type == SOURCE and all(quote.mark is None for quote in candidate.quotes):
        return True
    position = candidate.statement.position
    texts = list(position.headings)
    for other in revision.candidates:
        if other.statement.position == position:
            texts.append(other.statement.text)
    surroundings = " ".join(texts).casefold()
    source_titles = {view.source(quote.source).metadata.short_title for quote in candidate.quotes}
    source_titles.discard(revision.page.title)
    return any(title.casefold() in surroundings for title in source_titles)


def _overruled_doubt(conflict: Conflict) -> str:
    holding = shorten(conflict.holding.quotes[0].text, _LONGEST_QUOTED_ANSWER) if conflict.holding else ""
    return (
        f"it rests on an answer to “{conflict.question}” that does not hold, since “{holding}” does: "
        "it may stand only as history or as a named source's view, or it must cite what holds"
    )


def _table_of(position: Position) -> tuple[_HeadingPath, tuple[str, ...]]:
    return position.headings, position.header


def _breadcrumb(revision: Revision, headings: _HeadingPath) -> str:
    return " > ".join([revision.page.title, *map(words_of, headings)])


def _page_names(revision: Revision) -> tuple[str, ...]:
    return revision.page.title, *revision.page.aliases


def _all_quotes(candidates: Iterable[Candidate]) -> tuple[Quote, ...]:
    quotes: list[Quote] = []
    for candidate in candidates:
        quotes += candidate.quotes
    return tuple(dict.fromkeys(quotes))


def _all_provenance(candidates: Iterable[Candidate]) -> tuple[str, ...]:
    saw: set[str] = set()
    for candidate in candidates:
        saw.update(candidate.statement.saw)
    return tuple(sorted(saw))
