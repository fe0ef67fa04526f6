"""`compare A B`: a page that sets two subjects or sources side by side, and stays current."""

from citewiki.compile.change import Change
from citewiki.errors import CitewikiError
from citewiki.pipeline.write.pages import write_pages
from citewiki.records.ids import derive_id
from citewiki.records.pages import COMPARISON, SOURCE, Page
from citewiki.store.lookup import find_page
from citewiki.store.view import restricted


class NotComparableError(CitewikiError):
    code = "not-comparable"


def compare(change: Change, *names: str) -> Page:
    seen = restricted(change.index, change.vault.actor)
    sides = [find_page(change.vault, seen, name) for name in names]
    if len({side.id for side in sides}) < len(sides):
        raise NotComparableError(f"{' and '.join(names)} are one page. Name two different ones.")
    if others := [side for side in sides if side.type != SOURCE and not side.keys]:
        raise NotComparableError(f"{others[0].path} is neither a subject nor a source. Name two of those.")
    members = tuple(f"source:{side.of}" if side.type == SOURCE else side.of for side in sides)
    page_id = derive_id(COMPARISON, *sorted(side.id for side in sides))
    page = change.view.page(page_id)
    if page is None:
        title = " vs ".join(map(change.view.member_title, members))
        path = change.free_path(title, COMPARISON)
        change.put_page(page := Page(page_id, COMPARISON, path, title, members=members))
    write_pages(change, [page_id])
    return page
