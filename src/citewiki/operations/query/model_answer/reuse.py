"""Finds the passages of an answer that repeat a judged passage of a page, and so need no second check.

Code cannot tell whether a passage leans on its page's title or on a heading, so it assumes that it does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.pages import OVERVIEW, SOURCE, Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import words_of
from citewiki.grounding.markdown.pronouns import antecedent, opens_with_pronoun
from citewiki.operations.query.model_answer.library import Section
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.revisions.candidates import Candidate, cited_sentences, old_candidates
from citewiki.text.names import folded_words


def mark_reused(citations: Citations, candidates: Sequence[Candidate], sections: Iterable[Section]) -> None:
    """Mark each such candidate as old. It keeps the provenance of the answer, which includes the page's."""
    originals: dict[str, list[tuple[Page, Statement]]] = {}
    for section in sections:
        for statement in section.statements:
            # A quote that code has put on a page was never before a judge.
            if statement.is_judged and statement.kind != "quote":
                originals.setdefault(statement.text, []).append((section.page, statement))

    statements = [candidate.statement for candidate in candidates]
    for index, candidate in enumerate(candidates):
        if candidate.problem:
            continue
        for page, original in originals.get(candidate.statement.text, ()):
            (old,) = old_candidates([original], page.quotes)
            if (
                _content(citations, candidate) == _content(citations, old)
                and _follows_the_same(antecedent(statements, index), page, original)
                and _has_the_same_headings(citations, candidate.statement, page, original)
            ):
                candidate.statement = replace(candidate.statement, conflicts=original.conflicts)
                candidate.is_old = True
                break


def _content(citations: Citations, candidate: Candidate) -> tuple[object, ...]:
    statement = candidate.statement
    position = statement.position
    cell = (position.header, position.row, position.column)
    return statement.kind, statement.code, cited_sentences(citations, candidate), cell


def _follows_the_same(referent: Statement | None, page: Page, original: Statement) -> bool:
    """Return whether a pronoun or a list item refers to what it did on the page."""
    old_referent = antecedent(page.statements, page.statements.index(original))
    if referent is None or old_referent is None:
        return referent is old_referent and not opens_with_pronoun(original.text)
    return referent.text == old_referent.text and not opens_with_pronoun(referent.text)


def _has_the_same_headings(
    citations: Citations, statement: Statement, page: Page, original: Statement
) -> bool:
    """Return whether it has gained no heading, and still has each old one above it or among its words."""
    page_names = [page.title, *page.aliases]
    if page.type == SOURCE:
        page_names.append(citations.view.source(page.of).metadata.short_title)
    old_headings = [words_of(heading) for heading in original.position.headings]
    new_headings = [words_of(heading) for heading in statement.position.headings]
    if not set(new_headings).issubset([*page_names, *old_headings]):
        return False

    def is_kept(heading: str) -> bool:
        return heading in new_headings or _phrase(heading) in _phrase(statement.text)

    has_subject = page.type == OVERVIEW or any(map(is_kept, page_names))
    return has_subject and all(map(is_kept, old_headings))


def _phrase(text: str) -> str:
    return f" {' '.join(folded_words(text))} "
