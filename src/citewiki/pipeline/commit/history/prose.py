"""The events that come from comparing a page's statements before and after a commit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from citewiki.core.records.events import Event, Kind
from citewiki.core.records.pages import COMPARISON, OVERVIEW, SOURCE, THEME, UNLISTED, Page
from citewiki.core.records.statements import Statement
from citewiki.pipeline.changes import Changes
from citewiki.store.view import View
from citewiki.text.names import folded_words

Statements = Sequence[Statement]

_SAME_POINT = 0.2
"""Statements that are more alike than this make the same point."""


def page_events(changes: Changes) -> Iterator[Event]:
    page_ids = sorted(changes.dirty_pages)
    old_pages = {page.id: page for page in map(changes.before.page, page_ids) if page}
    new_pages = [page for page in map(changes.after.page, page_ids) if page]
    # A statement that moves to another page, as in a merge, is neither new nor gone.
    old_ids = _statement_ids(list(old_pages.values()))
    new_ids = _statement_ids(new_pages)
    for page in new_pages:
        if page.type in UNLISTED:
            continue
        old = old_pages.get(page.id)
        old_statements = old.statements if old else ()
        removed = [statement for statement in old_statements if statement.id not in new_ids]
        added = [
            statement
            for statement in page.statements
            if statement.id not in old_ids and statement.kind != "quote"
        ]
        if old is None and page.type not in (SOURCE, OVERVIEW):
            yield _new_page_event(page)
        yield from _statement_events(page, old, added, removed)
    for page in changes.dropped_pages:
        if page.type not in (*UNLISTED, SOURCE, OVERVIEW):
            yield _dropped_page_event(changes.before, page)


def closed_questions(added: Statements, removed: Statements) -> list[Statement]:
    """Return the questions that went as new statements came, and were not put in other words."""
    if not added:
        return []
    still_asked = _cited_quotes([statement for statement in added if statement.is_question])
    return [
        statement
        for statement in removed
        if statement.is_question and still_asked.isdisjoint(statement.cites)
    ]


def is_finding(page: Page, statement: Statement) -> bool:
    """Whether it is an inference that joins sources, as against an example or advice from one."""
    if statement.kind != "inference" or statement.is_question:
        return False
    return len(_cited_sources(page, [statement])) > 1


def _statement_ids(pages: Sequence[Page]) -> set[str]:
    ids: set[str] = set()
    for page in pages:
        ids.update(statement.id for statement in page.statements)
    return ids


def _new_page_event(page: Page) -> Event:
    if page.type in (THEME, COMPARISON):
        return Event("connection", "page", (page.id,), (), weight=0.7)
    return Event("addition", "page", (page.id,), (), weight=0.2)


def _dropped_page_event(before: View, page: Page) -> Event:
    quotes = [*page.quotes, *(filing.quote for filing in before.filings(page.keys))]
    saw = (*(quote.source for quote in quotes), *_provenance(page.statements))
    return Event("removal", "page", (page.id,), saw, was=page.title)


def _statement_events(
    page: Page, old: Page | None, added: Statements, removed: Statements
) -> Iterator[Event]:
    """Each new statement is in one event at most: as an answer, a conclusion or else a plain addition."""
    reported: set[str] = set()
    for event in (*_answer_events(page, old, added, removed), *_conclusion_events(page, old, added, removed)):
        reported.update(event.ids)
        yield event
    if old:
        unreported = [statement for statement in added if statement.id not in reported]
        for _, section in groupby(unreported, key=lambda statement: statement.section):
            statements = list(section)
            yield _event("addition", page, statements, weight=0.3 + min(len(statements), 8) / 20)
    if removed and not added:
        yield _event("removal", page, removed)


def _answer_events(page: Page, old: Page | None, added: Statements, removed: Statements) -> Iterator[Event]:
    """Only a quote that is new to the page can have answered a question. A mere rewrite cannot."""
    old_quotes = {quote.id for quote in old.quotes} if old else set()
    candidates = [
        [statement]
        for statement in added
        if not statement.is_question and not old_quotes.issuperset(statement.cites)
    ]
    if not candidates:
        return
    for question in closed_questions(added, removed):
        answer = max(candidates, key=partial(_likeness, [question]))
        yield _in_place_of(_event("answer", page, answer, weight=0.8), [question])


def _conclusion_events(
    page: Page, old: Page | None, added: Statements, removed: Statements
) -> Iterator[Event]:
    """A new conclusion takes the place of an old one on the same point, or else may connect sources."""
    added_ids = {statement.id for statement in added}
    old_conclusions = []
    for conclusion in _conclusions(old) if old else ():
        if any(statement in removed for statement in conclusion):
            old_conclusions.append(conclusion)
    for conclusion in _conclusions(page):
        if not any(statement.id in added_ids for statement in conclusion):
            continue
        sources = _cited_sources(page, conclusion)
        weight = 0.5 + min(len(sources), 4) / 10
        closest = max(old_conclusions, key=partial(_likeness, conclusion), default=())
        likeness = _likeness(conclusion, closest)
        if likeness > _SAME_POINT:
            old_conclusions.remove(closest)
            if _cited_quotes(conclusion) != _cited_quotes(closest) and _words(conclusion) != _words(closest):
                event = _event("conclusion", page, conclusion, weight=weight - likeness / 4)
                yield _in_place_of(event, [statement for statement in closest if statement in removed])
        elif len(sources) > 1 and any(statement.kind == "inference" for statement in conclusion):
            yield _event("connection", page, conclusion, weight=weight)


def _conclusions(page: Page) -> Iterator[Statements]:
    """Yield what concludes something: the lead's facts together, and each inference outside a table."""
    lead = [statement for statement in page.statements if not statement.section and statement.kind == "fact"]
    if lead:
        yield lead
    for statement in page.statements:
        if statement.kind == "inference" and not statement.is_question and statement.position.form != "row":
            yield [statement]


def _event(kind: Kind, page: Page, statements: Statements, weight: float = 0) -> Event:
    ids = tuple(statement.id for statement in statements)
    saw = (*_provenance(statements), *_cited_sources(page, statements))
    return Event(kind, "statements", (page.id,), saw, ids, weight=weight)


def _in_place_of(event: Event, replaced: Statements) -> Event:
    old_text = " ".join(statement.text for statement in replaced)
    return replace(event, was=old_text, saw=(*event.saw, *_provenance(replaced)))


def _provenance(statements: Statements) -> set[str]:
    sources: set[str] = set()
    for statement in statements:
        sources.update(statement.saw)
    return sources


def _cited_quotes(statements: Statements) -> set[str]:
    quote_ids: set[str] = set()
    for statement in statements:
        quote_ids.update(statement.cites)
    return quote_ids


def _cited_sources(page: Page, statements: Statements) -> set[str]:
    quote_ids = _cited_quotes(statements)
    return {quote.source for quote in page.quotes if quote.id in quote_ids}


def _words(statements: Statements) -> set[str]:
    words: set[str] = set()
    for statement in statements:
        words.update(folded_words(statement.text))
    return words


def _likeness(first: Statements, second: Statements) -> float:
    """Return a number from 0 to 1, by the quotes or else the words that they share."""
    by_quotes = _overlap(_cited_quotes(first), _cited_quotes(second))
    by_words = _overlap(_words(first), _words(second))
    return max(by_quotes, by_words - 0.1)


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)
