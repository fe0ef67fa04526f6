"""One door for all ways of asking. It remembers from one question to the next which models are off."""

import secrets
from dataclasses import replace

from citewiki import builtin
from citewiki.access import Actor, AwaitsApprovalError, require
from citewiki.compile.budget import Budget
from citewiki.compile.desk import AGENT, PausedError, TaskFailedError
from citewiki.compile.opening import reading
from citewiki.compile.outcome import FailedPage, Outcome
from citewiki.pages.saved_answer import is_stale
from citewiki.query import formats, saving
from citewiki.query.answer import Turn, answer
from citewiki.query.asking import Asking
from citewiki.query.chart import draw
from citewiki.query.context import Context, context
from citewiki.query.figures import figures_of
from citewiki.query.find import SearchHit, find
from citewiki.query.results import Answer, AnswerStatement
from citewiki.query.scoping import Filters, scope_for
from citewiki.query.wording import SparingDesk
from citewiki.records.ids import derive_id
from citewiki.records.pages import QUERY, Page
from citewiki.records.progress import Report
from citewiki.records.proposals import REVIEW
from citewiki.search import Meaning
from citewiki.store import audit, log
from citewiki.store.config import Choice
from citewiki.store.disk import write_atomically
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten

_LAYOUTS = {
    "text": formats.as_text,
    "table": formats.as_table,
    "slides": formats.as_slides,
    "chart": formats.as_table,
}
_LONGEST_IN_LOG = 300
_MOST_BARS = 16


class Asker:
    def __init__(self, vault: Vault, choice: Choice, report: Report) -> None:
        """An agent gets the quotes, since it can word the answer itself."""
        self._vault, self._report = vault, report
        self._choice = Choice() if AGENT in (choice.replier("write"), choice.replier("check")) else choice
        self.meaning = Meaning(vault, report)

    def search(self, query: str, limit: int, filters: Filters, *, by_source: bool) -> list[SearchHit]:
        with reading(self._vault, self._report) as view:
            scope = scope_for(self._vault, view, filters)
            return find(self._vault, view, query, limit, scope, self.meaning, by_source=by_source)

    def context(self, question: str, tokens: int, filters: Filters) -> Context:
        with reading(self._vault, self._report) as view:
            return context(view, question, tokens, scope_for(self._vault, view, filters), self.meaning)

    def query(self, asking: Asking, *, save: bool) -> Answer:
        if save:
            require(self._vault.actor, "contributor", "saving an answer")
        turn = self.take_turn(asking, logged=not save)
        if save and turn.answer.answered:
            self.save(turn)
        elif save:
            self._log(asking)
            turn.answer.warnings.append("There is no answer, so nothing was saved.")
        return turn.answer

    def take_turn(self, asking: Asking, *, logged: bool = True) -> Turn:
        desk = self._desk()
        desk.attempt = saving.objections(self._vault, asking)
        turn = answer(desk, self.meaning, asking)
        if turn.answer.answered and asking.format == "chart":
            self._chart(turn)
        if turn.answer.answered:
            turn.answer.markdown = _LAYOUTS[asking.format](turn.answer)
        if logged:
            self._log(asking)
        return turn

    def save(self, turn: Turn) -> None:
        try:
            saving.save(self._desk(), turn)
        except AwaitsApprovalError as held:
            turn.answer.proposal = held.proposal
            turn.answer.warnings.append(str(held))

    def renew(self, outcome: Outcome, budget: Budget) -> Outcome:
        """Ask the questions of stale saved answers again. `builtin` never replaces a model's answer."""
        with reading(self._vault, self._report) as view:
            answers = view.pages_typed(QUERY) if outcome.pending in (None, REVIEW) else []
            stale = [
                page for page in answers if is_stale(view, page) and not saving.has_persons_passage(page)
            ]
            askers = [self._for_readers_of(view, page) for page in stale]
        for page, vault in zip(stale, askers, strict=True):
            desk = SparingDesk(vault, self._choice, self._report, budget)
            try:
                if desk.has_model("write") or _is_keyless(page):
                    self._ask_again(desk, page, outcome)
            except PausedError as pause:
                outcome.pending = pause.reason
            except TaskFailedError as error:
                outcome.failed_pages.append(FailedPage(page.path, error.reason))
            outcome.count_spending(desk)
        return outcome

    def _for_readers_of(self, view: View, page: Page) -> Vault:
        """An answer is renewed from the sources that its readers may see, or they would lose it."""
        if not view.index.column("SELECT 1 FROM sources WHERE access != '' LIMIT 1"):
            return self._vault
        name = audit.who(self._vault)
        return replace(
            self._vault, actor=Actor(name, "reviewer", saving.groups_behind(view, page.statements))
        )

    def _ask_again(self, desk: SparingDesk, page: Page, outcome: Outcome) -> None:
        has_table = any(statement.position.form == "row" for statement in page.statements)
        asking = Asking(page.title, "table" if has_table else "text")
        desk.attempt = saving.objections(self._vault, asking)
        turn = answer(desk, self.meaning, asking)
        if not turn.answer.answered:
            outcome.warnings.append(f"The sources no longer answer {page.path}, so it stays as it is.")
            return
        self.save(turn)
        if turn.answer.proposal:
            outcome.hold(turn.answer.proposal)
        else:
            outcome.pages.updated[:] = sorted({*outcome.pages.updated, page.path})

    def _chart(self, turn: Turn) -> None:
        result = turn.answer
        if not (figures := figures_of(result, turn.language)):
            _keep_only(turn, result.statements[:3])
            result.warnings.append("The answer holds no two numbers of one kind, so there is no chart.")
            return
        if len(figures) > _MOST_BARS:
            result.warnings.append(f"The chart shows the first {_MOST_BARS} of {len(figures)} numbers.")
            del figures[_MOST_BARS:]
        if result.model == builtin.NAME:
            charted = {figure.statement.statement for figure in figures}
            _keep_only(turn, [statement for statement in result.statements if statement.statement in charted])
        chart = draw(result.question, figures)
        # Users who ask the same get different charts, and none may get or guess another's file.
        name = secrets.token_hex(16) if self._vault.actor else derive_id(result.question)
        write_atomically(file := cache_folder(self._vault) / "charts" / f"{name}.svg", chart)
        result.image = self._vault.origin(file)

    def _log(self, asking: Asking) -> None:
        log.append(self._vault, log.entry("query", shorten(one_line(asking.title), _LONGEST_IN_LOG)))

    def _desk(self) -> SparingDesk:
        return SparingDesk(self._vault, self._choice, self._report)


def _keep_only(turn: Turn, statements: list[AnswerStatement]) -> None:
    ids = {statement.statement for statement in statements}
    turn.answer.statements[:] = statements
    turn.draft.statements[:] = [statement for statement in turn.draft.statements if statement.id in ids]


def _is_keyless(page: Page) -> bool:
    return all(statement.by == builtin.NAME for statement in page.statements)
