"""`--save`: an answer becomes a page under `queries/`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import count

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import BY_PERSON, Statement
from citewiki.core.roles import require
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer
from citewiki.pipeline.approval.requests import PendingRequest, Request, attempt
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.commit.run import commit
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.layouts.saved_answer import subject_filings
from citewiki.store.codec import encode
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.store.view import FullView, View, view_for_user
from citewiki.text.quotes import relocate
from citewiki.text.sentences import one_line, shorten

_LONGEST_TITLE = 300
_MOST_SUBJECTS = 5


class OvertakenError(CitewikiError):
    code = "overtaken"

    def __init__(self) -> None:
        super().__init__("A source that this answer cites has changed since, so it was not saved. Ask again.")


def save(runner: TaskRunner, turn: Turn) -> PageChanges:
    """The same question, saved again, takes the place of its earlier answer. A person's text stays."""
    require(runner.vault.actor, "contributor", "saving an answer")
    title = shorten(one_line(turn.asking.title), _LONGEST_TITLE)
    with open_transaction(runner) as transaction:
        runner.used |= turn.replies
        runner.attempt = attempt(runner.vault, _request(runner, title, turn))
        seen = view_for_user(transaction.index, runner.vault.actor)
        page = _filled(seen, _page_for(transaction, seen, title, turn), turn)
        transaction.put_page(page)
        changes = commit(transaction, "query", title, log.entry("query", title, ["saved"]))
        turn.answer.page = next((card.path for card in seen.cards_of(page.path)), None)
    turn.answer.warnings += [] if seen.is_restricted else transaction.report.warnings
    return changes


def objections(vault: Vault, asking: Asking) -> PendingRequest:
    """What reviewers had against this user's earlier answers to the question."""
    title = shorten(one_line(asking.title), _LONGEST_TITLE)
    return attempt(vault, Request("answer", (_matter(title),), vault.actor, title, bytes))


def _request(runner: TaskRunner, title: str, turn: Turn) -> Request:
    saw = {source for statement in turn.draft.statements for source in statement.saw}
    kept = replace(turn, answer=Answer(turn.answer.question, True, []))
    return Request("answer", (_matter(title),), runner.vault.actor, title, partial(encode, kept), tuple(saw))


def _matter(title: str) -> str:
    return title.casefold().rstrip("?？ ")


def groups_behind(view: View, statements: Iterable[Statement]) -> frozenset[str]:
    """A user must be in all of them to see these statements."""
    sources = map(view.find_source, {source for statement in statements for source in statement.saw})
    return frozenset(source.access for source in sources if source and source.access)


def has_persons_passage(page: Page) -> bool:
    return any(statement.by == BY_PERSON for statement in page.statements)


def _page_for(transaction: Transaction, seen: View, title: str, turn: Turn) -> Page:
    """An answer takes the place only of one that the same users see, and that no person has written."""
    groups = groups_behind(seen, turn.draft.statements)
    for number in count():
        page_id = derive_id(QUERY, _matter(title), *[str(number)] * bool(number))
        if (page := transaction.view.page(page_id)) is None:
            break
        is_for_same_users = seen.page(page_id) and groups_behind(seen, page.statements) == groups
        if is_for_same_users and not has_persons_passage(page):
            return transaction.files.with_user_edits(page)
    return Page(page_id, QUERY, transaction.paths.free_path(title, QUERY), title)


def _filled(view: View, page: Page, turn: Turn) -> Page:
    quotes = [_still_standing(view, quote) for quote in turn.draft.cited]
    filed = [key for quote in quotes for key in view.keys_of_quotes([quote.id]) if view.card(key)]
    subjects = list(dict.fromkeys(turn.subjects or filed))[:_MOST_SUBJECTS]
    members = (*subjects, *sorted({f"source:{quote.source}" for quote in quotes}))
    page = replace(page, quotes=(*page.quotes, *quotes), members=members, brief="")
    offered = {own.quote.id for own in subject_filings(FullView(view.index), page)}
    saw = {source for statement in turn.draft.statements for source in statement.saw}
    page = replace(page, offered=tuple(sorted(offered)), saw=tuple(sorted(saw)))
    return with_statements(page, turn.draft.statements)


def _still_standing(view: View, quote: Quote) -> Quote:
    if found := relocate(quote, view.sentences(quote.source)):
        return found
    raise OvertakenError
