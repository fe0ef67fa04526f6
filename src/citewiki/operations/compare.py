"""`compare A B`: a page that sets two subjects or sources side by side, and stays current."""

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import COMPARISON, SOURCE, Page
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.run import write_pages
from citewiki.store.queries.lookup import find_page


class NotComparableError(CitewikiError):
    code = "not-comparable"


def compare(transaction: Transaction, runner: TaskRunner, *names: str) -> Page:
    """Create the comparison of the named pages if it is new, and write it."""
    view = transaction.users_view()
    sides = [find_page(transaction.vault, view, name) for name in names]
    if len({side.id for side in sides}) < len(sides):
        raise NotComparableError(f"{' and '.join(names)} are one page. Name two different ones.")
    members = tuple(_member_key(side) for side in sides)
    page_id = derive_id(COMPARISON, *sorted(side.id for side in sides))
    page = transaction.view.page(page_id)
    if page is None:
        title = " vs ".join(map(transaction.view.member_title, members))
        path = transaction.paths.free_path(title, COMPARISON)
        page = Page(id=page_id, type=COMPARISON, path=path, title=title, members=members)
        transaction.put_page(page)
    write_pages(transaction, runner, [page_id])
    return page


def _member_key(side: Page) -> str:
    """Return the key under which a comparison lists a source or a subject."""
    if side.type == SOURCE:
        return f"source:{side.of}"
    if not side.keys:
        raise NotComparableError(f"{side.path} is neither a subject nor a source. Name two of those.")
    return side.of
