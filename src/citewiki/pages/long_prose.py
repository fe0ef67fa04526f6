"""A page with more statements than a person can read. Each section keeps its start, and goes on in parts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from citewiki.pages.cutting import cut
from citewiki.pages.disagreements import add_disagreements, note_disputes
from citewiki.pages.links import guide_words, page_link
from citewiki.pages.prose import Prose
from citewiki.pages.sheet import Entry, Sheet
from citewiki.records.pages import (
    ACROSS,
    DETAILS,
    DISAGREEMENTS,
    FIELDS,
    LEAD,
    QUESTIONS,
    Page,
    Section,
    Statement,
)

_TOO_MANY, _KEPT, _IN_A_PART = 200, 100, 80

Moved = list[tuple[str, Statement]]
"""Each with the name of its section."""


def shortened(page: Page) -> tuple[Page, Moved]:
    """What the page itself shows, and the rest. A statement stays where a person has edited it."""
    if len(page.statements) <= _TOO_MANY:
        return page, []
    kept = _kept(page)
    moved = [(own.name, s) for own in page.sections for s in own.statements if s.id not in kept]
    return _with_only(page, kept, {quote for note in page.personal.notes for quote in note.cites}), moved


def add_moved(sheet: Sheet, whole: Page, moved: Moved) -> None:
    ids, entries = [own.id for _, own in moved], []
    for number, span in enumerate(cut(ids, [1] * len(ids), _IN_A_PART), 1):
        share = _with_only(whole, set(ids[span]))
        guide = guide_words(*(_title(sheet, *moved[own]) for own in (span.start, span.stop - 1)))
        members = [repr(replace(own, saw=())) + name for name, own in moved[span]]
        name = f"text {ids[span.start] if span.start else 1}"
        part = sheet.defer(name, guide, [*members, repr(share.quotes)], partial(_fill, share))
        entries.append(Entry(part.id, page_link(part.path, f"{number}. {guide}")))
    if entries:
        sheet.heading("moved", sheet.words["continued"].format(count=len(moved)))
        sheet.overflow("text", sheet.fill(entries, 8_000), sheet.words[DETAILS])


def _kept(page: Page) -> set[str]:
    """The lead and the fields, and then from each section in turn. A paragraph or a row stays whole."""
    turns = sorted(
        (0 if section.name in (LEAD, FIELDS) else turn, number, ids)
        for number, section in enumerate(page.sections)
        for turn, ids in _blocks(section.statements)
    )
    kept: set[str] = set()
    for _, _, ids in turns:
        if len(kept) < _KEPT:
            kept.update(ids[:_KEPT])
    return kept | {key for note in page.personal.notes for key in (*note.replaces, note.after)}


def _blocks(statements: Sequence[Statement]) -> list[tuple[int, list[str]]]:
    """Each with the place of its first statement."""
    blocks: dict[tuple[str, str], tuple[int, list[str]]] = {}
    for place, own in enumerate(statements):
        blocks.setdefault((own.heading, own.group or own.id), (place, []))[1].append(own.id)
    return list(blocks.values())


def _with_only(page: Page, statements: Collection[str], quotes: Collection[str] = ()) -> Page:
    sections = [
        Section(own.name, tuple(s for s in own.statements if s.id in statements)) for own in page.sections
    ]
    cited = {*quotes, *(quote for own in sections for s in own.statements for quote in s.cites)}
    return replace(
        page,
        sections=tuple(own for own in sections if own.statements),
        quotes=tuple(own for own in page.quotes if own.id in cited),
    )


def _title(sheet: Sheet, section: str, statement: Statement) -> str:
    is_fixed = section in (ACROSS, DETAILS, DISAGREEMENTS, QUESTIONS)
    return statement.heading or (sheet.words[section] if is_fixed else section)


def _fill(share: Page, part: Sheet) -> None:
    part.page = replace(part.page, sections=share.sections, quotes=share.quotes)
    note_disputes(part, share.quotes)
    prose = Prose(part)
    prose.add_opening()
    add_disagreements(part)
    prose.add_section(QUESTIONS)
