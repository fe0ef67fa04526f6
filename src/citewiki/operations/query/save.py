"""`--save`: an answer becomes a page under `queries/`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Self

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import BY_PERSON, Statement
from citewiki.core.roles import require
from citewiki.llm.runner import TaskRunner
from citewiki.operations.operation import Operation, StoredRequest
from citewiki.operations.query.answer import Turn, answer
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.request import Request
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.layouts.saved_answer import subject_filings
from citewiki.search import Meaning
from citewiki.store.codec import encode, load
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.store.view import FullView, View
from citewiki.text.quotes import relocate
from citewiki.text.sentences import one_line, shorten

_LONGEST_TITLE = 300
_MOST_SUBJECTS = 5


class OvertakenError(CitewikiError):
    code = "overtaken"

    def __init__(self) -> None:
        super().__init__("A source that this answer cites has changed since, so it was not saved. Ask again.")


@dataclass(frozen=True)
class SaveAnswer(Operation):
    """The same question, saved again, takes the place of its earlier answer. A person's text stays."""

    stored_as = "answer"
    can_wait_for_agent = False

    turn: Turn

    @classmethod
    def from_stored(cls, requests: Sequence[StoredRequest]) -> Self:
        return cls(load(Turn, requests[0].payload))

    def run(self, context: RunContext, runner: TaskRunner) -> None:
        """Commit the page, and name it in the turn's answer. The runner has the models that gave it."""
        turn = self.turn
        require(context.vault.actor, "contributor", "saving an answer")
        request = self._request(context.vault)
        title = request.title
        runner.used.reset(turn.replies)
        with open_transaction(context) as transaction:
            seen = transaction.users_view()
            page = _filled(seen, _page_for(transaction, seen, title, turn), turn)
            transaction.put_page(page)
            entry = log.entry("query", title, ["saved"])
            render_and_commit(transaction, "query", title, entry, requests=[request], runner=runner)
            turn.answer.page = next((card.path for card in seen.cards_of(page.path)), None)
        if not seen.is_restricted:
            turn.answer.warnings.extend(transaction.report.warnings)

    def run_again(self, context: RunContext, runner: TaskRunner) -> Outcome:
        """An answer whose quotes no longer stand is asked for again."""
        try:
            self.run(context, runner)
        except OvertakenError:
            runner = context.runner_for(runner, [self._request(context.vault)])
            turn = answer(context.vault, runner, Meaning(context.vault), self.turn.asking)
            if not turn.answer.statements:
                raise
            SaveAnswer(turn).run(context, runner)
        return Outcome()

    def _request(self, vault: Vault) -> Request:
        saw: set[str] = set()
        for statement in self.turn.draft.statements:
            saw.update(statement.saw)
        stored = replace(self.turn, answer=Answer(self.turn.answer.question, True, []))
        return replace(
            question_request(vault, self.turn.asking), payload=partial(encode, stored), saw=tuple(saw)
        )


def question_request(vault: Vault, asking: Asking) -> Request:
    """Return the request to save this user's answer to a question, as far as it is known beforehand."""
    title = shorten(one_line(asking.title), _LONGEST_TITLE)
    return Request(SaveAnswer.stored_as, (_matter(title),), vault.actor, title, payload=bytes)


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
