"""`steer`: a standing instruction for one page. For a name that has no page, it starts a theme."""

import difflib
from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.compile.closing import with_title_grounds
from citewiki.compile.themes import new_theme
from citewiki.errors import CitewikiError
from citewiki.pipeline.write.pages import write_pages
from citewiki.records.ids import derive_id
from citewiki.records.pages import Page
from citewiki.store.lookup import UnknownNameError, find_page
from citewiki.store.view import restricted
from citewiki.text.sentences import one_line

_TYPING_ERROR = 0.8


class NoThemeError(CitewikiError):
    code = "not-found"


def steer(change: Change, name: str, instruction: str) -> Page:
    seen = restricted(change.index, change.vault.actor)
    try:
        page = find_page(change.vault, seen, name)
    except UnknownNameError as error:
        titles = [page.title.casefold() for page in seen.pages()]
        if difflib.get_close_matches(name.casefold(), titles, cutoff=_TYPING_ERROR):
            raise NoThemeError(f"{error} To start a theme of that name, add --theme.") from error
        return start_theme(change, name, instruction)
    return _instruct(change, change.view.page(page.id) or page, instruction)


def start_theme(change: Change, title: str, instruction: str) -> Page:
    seen = restricted(change.index, change.vault.actor)
    page = with_title_grounds(seen, new_theme(change, title, [title, instruction]))
    while change.view.page(page.id) and not seen.page(page.id):
        page = replace(page, id=derive_id(page.id))
    if all(quote.source in seen.without for quote in page.quotes):
        raise NoThemeError(f"There is no page '{title}', and no source holds its words. Try other words.")
    return _instruct(change, change.view.page(page.id) or page, instruction)


def _instruct(change: Change, page: Page, instruction: str) -> Page:
    """All claims count as new again, and the writer sees the statements that it may keep."""
    if one_line(instruction) != page.instruction or change.view.page(page.id) is None:
        change.put_page(replace(page, instruction=one_line(instruction), offered=()))
    write_pages(change, [page.id], may_shrink=True)
    if not change.desk.has_model("write"):
        change.warnings.append("The instruction is kept. It takes effect when a model next writes the page.")
    return page
