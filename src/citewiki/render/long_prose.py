"""A page that has outgrown its length, and that its writer has not split. Its end goes on in parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import words_of
from citewiki.render.article import add_article
from citewiki.render.disagreements import add_disagreements, note_disputes
from citewiki.render.links import guide_words, page_link
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.stable_chunks import cut

_TOO_MANY_WORDS, _PAGE_WORDS = 2_000, 1_500
"""A writer is asked to split a page past the second figure. Past the first, code does it."""
_TOO_MANY, _KEPT, _IN_A_PART = 200, 100, 80
"""Passages, which count where they are short or their script has no spaces."""


def shortened(page: Page) -> tuple[Page, list[Statement]]:
    """What the page itself shows, and the rest. A statement stays where a person has edited it."""
    if len(page.statements) <= _TOO_MANY and sum(map(_words, page.statements)) <= _TOO_MANY_WORDS:
        return page, []
    anchors = {key for note in page.personal.notes for key in (*note.replaces, note.after)}
    kept = anchors.union(statement.id for statement in _opening(page.statements))
    shown = [statement for statement in page.statements if statement.id in kept]
    moved = [statement for statement in page.statements if statement.id not in kept]
    return _with_only(page, shown, [quote for note in page.personal.notes for quote in note.cites]), moved


def add_moved(sheet: PageLayout, whole: Page, moved: list[Statement]) -> None:
    ids, entries = [statement.id for statement in moved], []
    for number, span in enumerate(_parts(moved), 1):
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


def _opening(statements: Sequence[Statement]) -> Sequence[Statement]:
    """As much as fits a page. It ends with a section, unless that would leave less than a third of it."""
    count = words = 0
    while count < _KEPT and words + _words(statements[count]) <= _PAGE_WORDS:
        words += _words(statements[count])
        count += 1
    for end in range(count, count // 3, -1):
        if statements[end].section != statements[end - 1].section:
            return statements[:end]
    return statements[:count]


def _parts(moved: Sequence[Statement]) -> Iterator[slice]:
    """A part holds whole sections. Only a section that is too long for one part is cut."""
    ids, counts, run_sizes = [], [], []
    for _, group in groupby(moved, key=lambda statement: statement.section):
        section = list(group)
        sizes = [max(_words(statement), _PAGE_WORDS // _IN_A_PART) for statement in section]
        for span in cut([statement.id for statement in section], sizes, _PAGE_WORDS):
            ids.append(section[span.start].id)
            counts.append(span.stop - span.start)
            run_sizes.append(sum(sizes[span]))
    for span in cut(ids, run_sizes, _PAGE_WORDS):
        yield slice(sum(counts[: span.start]), sum(counts[: span.stop]))


def _words(statement: Statement) -> int:
    return len(statement.markdown.split())


def _with_only(page: Page, statements: Sequence[Statement], quotes: Sequence[str] = ()) -> Page:
    cited = {*quotes, *(quote for statement in statements for quote in statement.cites)}
    kept = tuple(quote for quote in page.quotes if quote.id in cited)
    return replace(page, statements=tuple(statements), quotes=kept)


def _fill(share: Page, part: PageLayout) -> None:
    part.page = replace(part.page, statements=share.statements, quotes=share.quotes)
    note_disputes(part, share.quotes)
    add_article(part, share.statements)
    add_disagreements(part)
