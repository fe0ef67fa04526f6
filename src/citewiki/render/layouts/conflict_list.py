"""The page that lists the conflicts, with the quotes of each answer. It is a part of the index.

A long list is spread over several pages by id, so a link to a conflict needs only their count.
"""

from collections.abc import Sequence
from functools import partial
from math import ceil, inf

from citewiki.core.records.conflicts import Answer, Conflict, State
from citewiki.core.records.ids import sha256
from citewiki.core.records.sources import Quote
from citewiki.render.links import page_link, quote_link
from citewiki.render.page_layout import BLOCK, LINE, Entry, PageLayout, part_path
from citewiki.render.quotes import quoted, standing_of
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.escaping import escape

_STATES: tuple[State, ...] = ("open", "possible", "settled", "qualified", "source-error", "replaced")
_QUOTES_SHOWN, _QUOTES_CONTINUED = 20, 100
_OPEN_QUESTIONS = 100


def list_path(view: View, name: str = "") -> str:
    layout = view.index.layout
    return part_path(layout, layout.index, _part_name(name))


def is_list_path(view: View, path: str) -> bool:
    first = list_path(view)
    return path == first or path.startswith(f"{first.removesuffix(').md')} ")


def conflict_path(view: View, conflict_id: str) -> str:
    """Return the path of the page that shows a conflict. Its block there has the conflict's id."""
    pages = conflicts.page_count(view)
    return list_path(view, str(_page_number(conflict_id, pages)) if pages > 1 else "")


def conflict_link(view: View, conflict: Conflict) -> str:
    return page_link(conflict_path(view, conflict.id), conflict.question, f"^{conflict.id}")


def add_conflict_list(index: PageLayout) -> None:
    """Give the index the pages that list the conflicts, and a link to the first. No conflict, no page."""
    sizes = conflicts.listed_sizes(index.view)
    if not sizes:
        return
    title = index.words["disagreements"]
    pages = conflicts.page_count(index.view)
    if pages == 1:
        index.defer(_part_name(), title, sizes, partial(_fill_conflicts, list(sizes)), is_whole_title=True)
    else:
        members: dict[int, list[str]] = {}
        for conflict_id in sizes:
            members.setdefault(_page_number(conflict_id, pages), []).append(conflict_id)
        entries = []
        for number, ids in sorted(members.items()):
            fill = partial(_fill_conflicts, ids)
            part = index.defer(_part_name(str(number)), f"{title} {number}", ids, fill, is_whole_title=True)
            entries.append(Entry(part.id, f"{page_link(part.path, part.title)} ({len(ids)})"))
        texts = [entry.text for entry in entries]
        index.defer(_part_name(), title, texts, partial(_fill_contents, entries), is_whole_title=True)
    for conflict_id, size in sizes.items():
        for number in range(_continuations(size)):
            name = _part_name(f"{conflict_id} {number + 1}")
            fill = partial(_fill_continuation, conflict_id, number)
            index.defer(name, title, [str(pages)], fill, is_whole_title=True)
    index.add("conflicts", page_link(list_path(index.view), title))


def _part_name(name: str = "") -> str:
    return f"conflicts {name}".strip()


def _page_number(conflict_id: str, pages: int) -> int:
    return int(sha256(conflict_id.encode())[:8], 16) % pages + 1


def _continuations(quotes: int) -> int:
    return ceil(max(quotes - _QUOTES_SHOWN, 0) / _QUOTES_CONTINUED)


def _fill_contents(entries: Sequence[Entry], sheet: PageLayout) -> None:
    sheet.fill(entries, inf)
    waiting = conflicts.in_state(sheet.view, "open", _OPEN_QUESTIONS)
    links = [Entry(f"conflict:{conflict.id}", conflict_link(sheet.view, conflict)) for conflict in waiting]
    sheet.listing("state_open", links, budget=inf)


def _fill_conflicts(ids: Sequence[str], sheet: PageLayout) -> None:
    found = [conflict for conflict_id in ids if (conflict := conflicts.find(sheet.view, conflict_id))]
    for state in _STATES:
        in_state = [conflict for conflict in found if conflict.state == state]
        if in_state:
            sheet.heading(f"state_{state}")
        for conflict in sorted(in_state, key=lambda conflict: (conflict.question.casefold(), conflict.id)):
            _add_conflict(sheet, conflict)


def _add_conflict(sheet: PageLayout, conflict: Conflict) -> None:
    parts = (f"**{escape(conflict.question)}**", escape(conflict.note), f"^{conflict.id}")
    sheet.add(f"conflict:{conflict.id}", " ".join(filter(None, parts)))
    _add_quotes(sheet, conflict, slice(_QUOTES_SHOWN))
    size = len(conflict.sides)
    links = []
    for number in range(_continuations(size)):
        count = min(size - _QUOTES_SHOWN - number * _QUOTES_CONTINUED, _QUOTES_CONTINUED)
        label = sheet.words["continued"].format(count=count)
        links.append(page_link(list_path(sheet.view, f"{conflict.id} {number + 1}"), label))
    if links:
        sheet.add(f"rest:{conflict.id}", " · ".join(links))


def _fill_continuation(conflict_id: str, number: int, sheet: PageLayout) -> None:
    if conflict := conflicts.find(sheet.view, conflict_id):
        sheet.add(f"conflict:{conflict.id}", conflict_link(sheet.view, conflict))
        start = _QUOTES_SHOWN + number * _QUOTES_CONTINUED
        _add_quotes(sheet, conflict, slice(start, start + _QUOTES_CONTINUED))


def _add_quotes(sheet: PageLayout, conflict: Conflict, span: slice) -> None:
    """Each answer is a numbered item, with the quotes that agree under it. One that holds comes first."""
    answers = sorted(conflict.answers, key=lambda answer: answer.id != conflict.holds)
    rows = [(number, answer, quote) for number, answer in enumerate(answers, 1) for quote in answer.quotes]
    previous = 0
    for number, answer, quote in rows[span]:
        marker = f"{number}. "
        if number == previous:
            marker = " " * len(marker) + "- "
        text = marker + _quote_line(sheet, conflict, answer, quote)
        sheet.add(f"conflict:{conflict.id}:{quote.id}", text, LINE if previous else BLOCK)
        previous = number


def _quote_line(sheet: PageLayout, conflict: Conflict, answer: Answer, quote: Quote) -> str:
    source = sheet.view.source(quote.source)
    facts = [
        quote_link(source, quote),
        escape(source.metadata.date),
        standing_of(sheet, source, linked=False),
    ]
    if answer.id == conflict.holds:
        facts.append(f"**{sheet.say('holds')}**")
    return f"{quoted(sheet, quote)} — {', '.join(filter(None, facts))}"
