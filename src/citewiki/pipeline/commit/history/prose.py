"""Events from comparing a page's statements before and after a change."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from citewiki.core.records.events import Event, Kind
from citewiki.core.records.pages import COMPARISON, OVERVIEW, SOURCE, THEME, UNLISTED, Page
from citewiki.core.records.statements import Statement
from citewiki.pipeline.changes import Changes
from citewiki.text.names import folded_words

Passage = Sequence[Statement]
_SAME_POINT = 0.2


def from_pages(changes: Changes) -> Iterator[Event]:
    pairs = [(changes.before.page(own), changes.after.page(own)) for own in sorted(changes.dirty_pages)]
    # A statement that moves to another page, as in a merge, is neither new nor gone.
    known = {own.id for old, _ in pairs if old for own in old.statements}
    kept = {statement.id for _, page in pairs if page for statement in page.statements}
    for old, page in pairs:
        if page and page.type not in UNLISTED:
            gone = [statement for statement in old.statements if statement.id not in kept] if old else []
            fresh = [
                statement
                for statement in page.statements
                if statement.id not in known and statement.kind != "quote"
            ]
            if old is None and page.type not in (SOURCE, OVERVIEW):
                yield _new_page(page)
            yield from _from_statements(page, old, fresh, gone)
    for page in changes.dropped_pages:
        if page.type not in (*UNLISTED, SOURCE, OVERVIEW):
            quotes = [*page.quotes, *(filing.quote for filing in changes.before.filings(page.keys))]
            saw = (*(quote.source for quote in quotes), *_saw(page.statements))
            yield Event("removal", "page", (page.id,), saw, was=page.title)


def _new_page(page: Page) -> Event:
    joins = page.type in (THEME, COMPARISON)
    return Event("connection" if joins else "addition", "page", (page.id,), (), weight=0.7 if joins else 0.2)


def _from_statements(page: Page, old: Page | None, fresh: Passage, gone: list[Statement]) -> Iterator[Event]:
    new = {statement.id for statement in fresh}
    told: set[str] = set()
    for event in (*_answers(page, old, fresh, gone), *_conclusions(page, old, new, gone)):
        told.update(event.ids)
        yield event
    untold = [statement for statement in fresh if statement.id not in told] if old else []
    for _, section in groupby(untold, key=lambda statement: statement.section):
        added = list(section)
        yield _event("addition", page, added, weight=0.3 + min(len(added), 8) / 20)
    if gone and not fresh:
        yield _event("removal", page, gone)


def closed_questions(fresh: Passage, gone: Passage) -> list[Statement]:
    """Those that went as new statements came, and were not put in other words."""
    asked = {quote for statement in fresh if statement.is_question for quote in statement.cites}
    return [
        statement
        for statement in gone
        if statement.is_question and fresh and asked.isdisjoint(statement.cites)
    ]


def _answers(page: Page, old: Page | None, fresh: Passage, gone: Passage) -> Iterator[Event]:
    """Only a quote that is new to the page can have answered a question. A mere rewrite cannot."""
    held = {quote.id for quote in old.quotes} if old else set()
    stated = [
        statement for statement in fresh if not statement.is_question and not held.issuperset(statement.cites)
    ]
    for question in closed_questions(fresh, gone) if stated else ():
        answer = max(stated, key=lambda own: _likeness([own], [question]))
        yield _in_place_of(_event("answer", page, [answer], weight=0.8), [question])


def _conclusions(page: Page, old: Page | None, new: Collection[str], gone: Passage) -> Iterator[Event]:
    earlier = [own for own in _arguments(old) if any(s in gone for s in own)] if old else []
    for passage in _arguments(page):
        if all(own.id not in new for own in passage):
            continue
        sources = _cited(page, passage)
        infers = any(own.kind == "inference" for own in passage)
        weight = 0.5 + min(len(sources), 4) / 10
        before = max(earlier, key=lambda own: _likeness(own, passage), default=())
        likeness = _likeness(before, passage)
        if likeness > _SAME_POINT:
            earlier.remove(before)
            if _quotes(passage) != _quotes(before) and _words(passage) != _words(before):
                event = _event("conclusion", page, passage, weight=weight - likeness / 4)
                yield _in_place_of(event, [own for own in before if own in gone])
        elif infers and len(sources) > 1:
            yield _event("connection", page, passage, weight=weight)


def is_finding(page: Page, statement: Statement) -> bool:
    """An inference that joins sources, as against an example or advice from one."""
    return statement.kind == "inference" and not statement.is_question and len(_cited(page, [statement])) > 1


def _arguments(page: Page) -> Iterator[Passage]:
    """The passages that conclude something: the lead's facts together, and each inference outside a table."""
    if lead := [
        statement for statement in page.statements if not statement.section and statement.kind == "fact"
    ]:
        yield lead
    for statement in page.statements:
        if statement.kind == "inference" and not statement.is_question and statement.position.form != "row":
            yield [statement]


def _event(kind: Kind, page: Page, passage: Passage, weight: float = 0) -> Event:
    ids = tuple(own.id for own in passage)
    return Event(kind, "statements", (page.id,), (*_saw(passage), *_cited(page, passage)), ids, weight=weight)


def _in_place_of(event: Event, before: Passage) -> Event:
    return replace(event, was=" ".join(own.text for own in before), saw=(*event.saw, *_saw(before)))


def _saw(passage: Passage) -> set[str]:
    return {source for own in passage for source in own.saw}


def _cited(page: Page, passage: Passage) -> set[str]:
    cited = _quotes(passage)
    return {quote.source for quote in page.quotes if quote.id in cited}


def _likeness(one: Passage, other: Passage) -> float:
    """From 0 to 1, by the quotes or else the words that they share."""
    return max(_overlap(_quotes(one), _quotes(other)), _overlap(_words(one), _words(other)) - 0.1)


def _quotes(passage: Passage) -> set[str]:
    return {quote for own in passage for quote in own.cites}


def _words(passage: Passage) -> set[str]:
    return {word for own in passage for word in folded_words(own.text)}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
