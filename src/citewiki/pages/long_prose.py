"""A page that its writer has not split, though nobody could read it whole. Its end goes on in parts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from citewiki.grounding.markdown.inline import words_of
from citewiki.pages.article import add_article
from citewiki.pages.cutting import cut
from citewiki.pages.disagreements import add_disagreements, note_disputes
from citewiki.pages.links import guide_words, page_link
from citewiki.pages.sheet import Entry, Sheet
from citewiki.records.pages import Page
from citewiki.records.statements import Statement

_TOO_MANY, _KEPT, _IN_A_PART = 200, 100, 80


def shortened(page: Page) -> tuple[Page, list[Statement]]:
    """What the page itself shows, and the rest. A statement stays where a person has edited it."""
    if len(page.statements) <= _TOO_MANY:
        return page, []
    anchors = {key for note in page.personal.notes for key in (*note.replaces, note.after)}
    kept = anchors.union(statement.id for statement in page.statements[:_KEPT])
    shown = [statement for statement in page.statements if statement.id in kept]
    moved = [statement for statement in page.statements if statement.id not in kept]
    return _with_only(page, shown, [quote for note in page.personal.notes for quote in note.cites]), moved


def add_moved(sheet: Sheet, whole: Page, moved: list[Statement]) -> None:
    ids, entries = [statement.id for statement in moved], []
    for number, span in enumerate(cut(ids, [1] * len(ids), _IN_A_PART), 1):
        share = _with_only(whole, moved[span])
        ends = (
            words_of(moved[index].section) or sheet.words["details"] for index in (span.start, span.stop - 1)
        )
        guide = guide_words(*ends)
        members = [repr(replace(statement, saw=())) for statement in share.statements]
        name = f"text {ids[span.start] if span.start else 1}"
        part = sheet.defer(name, guide, [*members, repr(share.quotes)], partial(_fill, share))
        entries.append(Entry(part.id, page_link(part.path, f"{number}. {guide}")))
    if entries:
        sheet.heading("moved", sheet.words["continued"].format(count=len(moved)))
        sheet.overflow("text", sheet.fill(entries, 8_000), sheet.words["details"])


def _with_only(page: Page, statements: Sequence[Statement], quotes: Sequence[str] = ()) -> Page:
    cited = {*quotes, *(quote for statement in statements for quote in statement.cites)}
    kept = tuple(quote for quote in page.quotes if quote.id in cited)
    return replace(page, statements=tuple(statements), quotes=kept)


def _fill(share: Page, part: Sheet) -> None:
    part.page = replace(part.page, statements=share.statements, quotes=share.quotes)
    note_disputes(part, share.quotes)
    add_article(part, share.statements)
    add_disagreements(part)
