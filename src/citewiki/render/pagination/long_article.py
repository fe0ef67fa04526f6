"""An article that has outgrown its page, and that its writer has not split. Its end goes into parts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import words_of
from citewiki.render.article import add_article
from citewiki.render.conflict_links import add_conflict_links, collect_conflicts
from citewiki.render.links import page_link, range_label
from citewiki.render.page_layout import ListEntry, PageLayout
from citewiki.render.pagination.stable_chunks import stable_chunks

# A writer is asked to split a page that is longer than `_PAGE_WORDS`. Past `_MAX_WORDS`, code does it.
_PAGE_WORDS = 1_500
_MAX_WORDS = 2_000

# Passages are counted too, since they may be short or in a script that has no spaces.
_PAGE_PASSAGES = 100
_PART_PASSAGES = 80
_MAX_PASSAGES = 200


def split_long_article(page: Page) -> tuple[Page, list[Statement]]:
    """Return the page with the statements that it shows itself, and the statements that go into parts.

    A statement stays in the page if a person has edited it or written a note after it.
    """
    if len(page.statements) <= _MAX_PASSAGES and sum(map(_count_words, page.statements)) <= _MAX_WORDS:
        return page, []
    kept_ids = {statement.id for statement in _opening_statements(page.statements)}
    quotes_of_notes: list[str] = []
    for note in page.personal.notes:
        kept_ids.update([*note.replaces, note.after])
        quotes_of_notes.extend(note.cites)
    kept = [statement for statement in page.statements if statement.id in kept_ids]
    moved = [statement for statement in page.statements if statement.id not in kept_ids]
    return _excerpt_of(page, kept, extra_quote_ids=quotes_of_notes), moved


def add_article_parts(layout: PageLayout, whole_page: Page, moved: list[Statement]) -> None:
    """Add the parts that hold the moved statements, and a section that links to them."""
    entries = []
    for number, span in enumerate(_part_spans(moved), 1):
        excerpt = _excerpt_of(whole_page, moved[span])
        first = excerpt.statements[0]
        last = excerpt.statements[-1]
        label = range_label(_section_title(layout, first), _section_title(layout, last))
        members = [repr(replace(statement, saw=())) for statement in excerpt.statements]
        part = layout.add_lazy_part(
            name="text 1" if number == 1 else f"text {first.id}",
            title=label,
            members=[*members, repr(excerpt.quotes)],
            fill=partial(_fill_part, excerpt=excerpt),
        )
        entries.append(ListEntry(part.id, page_link(part.path, f"{number}. {label}")))
    if entries:
        layout.add_heading("moved", layout.more_label(len(moved)))
        remaining = layout.add_entries(entries, max_bytes=8_000)
        layout.add_overflow("text", remaining, title=layout.words["details"])


def _opening_statements(statements: Sequence[Statement]) -> Sequence[Statement]:
    """Return as many as fit a page. They end with a section, unless that would leave less than a third."""
    count = 0
    words = 0
    while count < _PAGE_PASSAGES and words + _count_words(statements[count]) <= _PAGE_WORDS:
        words += _count_words(statements[count])
        count += 1
    for end in range(count, count // 3, -1):
        if statements[end].section != statements[end - 1].section:
            return statements[:end]
    return statements[:count]


def _part_spans(moved: Sequence[Statement]) -> Iterator[slice]:
    """Yield the span of each part. It holds whole sections, and only a section that is too long is cut."""
    # A unit is a section, or a chunk of a long one. It goes by the id of its first statement.
    unit_ids = []
    unit_sizes = []
    unit_offsets = [0]
    for _, group in groupby(moved, key=lambda statement: statement.section):
        section = list(group)
        ids = [statement.id for statement in section]
        sizes = [max(_count_words(statement), _PAGE_WORDS // _PART_PASSAGES) for statement in section]
        for span in stable_chunks(ids, sizes, max_size=_PAGE_WORDS):
            unit_ids.append(ids[span.start])
            unit_sizes.append(sum(sizes[span]))
            unit_offsets.append(unit_offsets[-1] + span.stop - span.start)
    for span in stable_chunks(unit_ids, unit_sizes, max_size=_PAGE_WORDS):
        yield slice(unit_offsets[span.start], unit_offsets[span.stop])


def _count_words(statement: Statement) -> int:
    return len(statement.markdown.split())


def _section_title(layout: PageLayout, statement: Statement) -> str:
    return words_of(statement.section) or layout.words["details"]


def _excerpt_of(page: Page, statements: Sequence[Statement], extra_quote_ids: Iterable[str] = ()) -> Page:
    """Return the page with only these statements, the quotes that they cite and the extra quotes."""
    quote_ids = set(extra_quote_ids)
    for statement in statements:
        quote_ids.update(statement.cites)
    quotes = tuple(quote for quote in page.quotes if quote.id in quote_ids)
    return replace(page, statements=tuple(statements), quotes=quotes)


def _fill_part(part: PageLayout, *, excerpt: Page) -> None:
    part.page = replace(part.page, statements=excerpt.statements, quotes=excerpt.quotes)
    collect_conflicts(part, excerpt.quotes)
    add_article(part, excerpt.statements)
    add_conflict_links(part)
