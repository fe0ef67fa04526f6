"""`--save`: an answer becomes a page under `queries/`."""

from dataclasses import replace

from citewiki.compile.change import Change, changing
from citewiki.compile.desk import Desk
from citewiki.compile.publish import PageChanges, publish
from citewiki.compile.retract import with_sections
from citewiki.errors import CitewikiError
from citewiki.pages.saved_answer import subject_filings
from citewiki.query.answer import Turn
from citewiki.records.ids import derive_id
from citewiki.records.pages import QUERY, Page, Section, Statement
from citewiki.records.sources import Quote
from citewiki.store import log
from citewiki.store.view import View
from citewiki.text.quotes import relocate
from citewiki.text.sentences import one_line, shorten

_FOLDER = "wiki/queries"
_LONGEST_TITLE = 300
_MOST_SUBJECTS = 5


class OvertakenError(CitewikiError):
    code = "overtaken"

    def __init__(self) -> None:
        super().__init__("A source that this answer cites has changed since, so it was not saved. Ask again.")


def save(desk: Desk, turn: Turn) -> PageChanges:
    """The same question, saved again, takes the place of its earlier answer. A person's text stays."""
    title = shorten(one_line(turn.asking.title), _LONGEST_TITLE)
    with changing(desk) as change:
        desk.used |= turn.replies
        page = _filled(change.view, _page_for(change, title), turn)
        change.put_page(page)
        changes = publish(change, "query", title, log.entry("query", title, ["saved"]))
    turn.answer.page = page.path
    turn.answer.warnings += change.warnings
    return changes


def _page_for(change: Change, title: str) -> Page:
    page_id = derive_id(QUERY, title.casefold().rstrip("?？ "))
    if page := change.view.page(page_id):
        return change.with_personal(page)
    return Page(page_id, QUERY, f"{_FOLDER}/{change.free_name(title, _FOLDER)}.md", title)


def _filled(view: View, page: Page, turn: Turn) -> Page:
    quotes = [_still_standing(view, quote) for quote in turn.draft.cited]
    sections: dict[str, list[Statement]] = {}
    for name, statement in turn.draft.statements:
        sections.setdefault(name, []).append(statement)
    filed = [key for quote in quotes for key in view.filed_under([quote.id]) if view.card(key)]
    subjects = list(dict.fromkeys(turn.subjects or filed))[:_MOST_SUBJECTS]
    members = (*subjects, *sorted({f"source:{quote.source}" for quote in quotes}))
    page = replace(page, quotes=(*page.quotes, *quotes), members=members)
    page = replace(page, offered=tuple(sorted({own.quote.id for own in subject_filings(view, page)})))
    return with_sections(page, tuple(Section(name, tuple(own)) for name, own in sections.items()))


def _still_standing(view: View, quote: Quote) -> Quote:
    if found := relocate(quote, view.sentences(quote.source)):
        return found
    raise OvertakenError
