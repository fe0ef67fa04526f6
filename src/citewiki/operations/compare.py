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
    seen = transaction.users_view()
    sides = [find_page(transaction.vault, seen, name) for name in names]
    if len({side.id for side in sides}) < len(sides):
        raise NotComparableError(f"{' and '.join(names)} are one page. Name two different ones.")
    if others := [side for side in sides if side.type != SOURCE and not side.keys]:
        raise NotComparableError(f"{others[0].path} is neither a subject nor a source. Name two of those.")
    members = tuple(f"source:{side.of}" if side.type == SOURCE else side.of for side in sides)
    page_id = derive_id(COMPARISON, *sorted(side.id for side in sides))
    page = transaction.view.page(page_id)
    if page is None:
        title = " vs ".join(map(transaction.view.member_title, members))
        path = transaction.paths.free_path(title, COMPARISON)
        transaction.put_page(page := Page(page_id, COMPARISON, path, title, members=members))
    write_pages(transaction, runner, [page_id])
    return page
