"""`steer`: a standing instruction for one page. For a name that has no page, it starts a theme."""

import difflib
from dataclasses import replace

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.pages.themes import new_theme, with_title_provenance
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.run import write_pages
from citewiki.store.queries.lookup import UnknownNameError, find_page
from citewiki.text.sentences import one_line

_TYPING_ERROR = 0.8


class NoThemeError(CitewikiError):
    code = "not-found"


def steer(transaction: Transaction, runner: TaskRunner, name: str, instruction: str) -> Page:
    seen = transaction.users_view()
    try:
        page = find_page(transaction.vault, seen, name)
    except UnknownNameError as error:
        titles = [page.title.casefold() for page in seen.pages()]
        if difflib.get_close_matches(name.casefold(), titles, cutoff=_TYPING_ERROR):
            raise NoThemeError(f"{error} To start a theme of that name, add --theme.") from error
        return start_theme(transaction, runner, name, instruction)
    return _instruct(transaction, runner, transaction.view.page(page.id) or page, instruction)


def start_theme(transaction: Transaction, runner: TaskRunner, title: str, instruction: str) -> Page:
    seen = transaction.users_view()
    page = with_title_provenance(seen, new_theme(transaction, title, [title, instruction]))
    while transaction.view.page(page.id) and not seen.page(page.id):
        page = replace(page, id=derive_id(page.id))
    if all(seen.hides(quote.source) for quote in page.quotes):
        raise NoThemeError(f"There is no page '{title}', and no source holds its words. Try other words.")
    return _instruct(transaction, runner, transaction.view.page(page.id) or page, instruction)


def _instruct(transaction: Transaction, runner: TaskRunner, page: Page, instruction: str) -> Page:
    """All claims count as new again, and the writer sees the statements that it may keep."""
    if one_line(instruction) != page.instruction or transaction.view.page(page.id) is None:
        transaction.put_page(replace(page, instruction=one_line(instruction), offered=()))
    write_pages(transaction, runner, [page.id], may_shrink=True)
    if not runner.has_model("write"):
        transaction.report.warnings.append(
            "The instruction is kept. It takes effect when a model next writes the page."
        )
    return page
