"""One door for all ways of asking. It remembers from one question to the next which models are off."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.progress import Report
from citewiki.core.records.proposals import REVIEW
from citewiki.core.roles import Actor, AwaitsApprovalError, may, require
from citewiki.llm.backends import builtin
from citewiki.llm.budget import Budget
from citewiki.operations.query import formats
from citewiki.operations.query import save as saving
from citewiki.operations.query.answer import Turn, answer
from citewiki.operations.query.chart import draw
from citewiki.operations.query.check import Case, Verdict, check
from citewiki.operations.query.context import Context, context
from citewiki.operations.query.figures import figures_of
from citewiki.operations.query.filters import Filters, scope_for
from citewiki.operations.query.find import SearchHit, find
from citewiki.operations.query.pending_questions import WaitingQuestion, enqueue
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer, AnswerStatement
from citewiki.operations.query.write_answer import SparingTaskRunner
from citewiki.pipeline.locking import reading
from citewiki.pipeline.outcome import FailedPage, Outcome
from citewiki.pipeline.task_runner import AGENT, PausedError, TaskFailedError, TaskRunner
from citewiki.render.layouts.saved_answer import is_stale
from citewiki.search import Meaning
from citewiki.store import replies
from citewiki.store.config import ModelConfig
from citewiki.store.disk import write_atomically
from citewiki.store.history import audit, log
from citewiki.store.queries.closed_sources import has_closed_sources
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
_AGENT_NOT_ASKED = "An agent cannot be waited for here. `citewiki query` opens a task for it."


class Asker:
    def __init__(
        self, vault: Vault, choice: ModelConfig, report: Report, *, waits_for_agent: bool = True
    ) -> None:
        """Where a question cannot wait for an agent, as on a server, it gets the best passages."""
        self._vault, self._choice, self._report = vault, choice, report
        self._waits_for_agent = waits_for_agent and (choice.names_agent or may(vault.actor, "contributor"))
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
        if not self._waits_for_agent:
            return self._query(self._runner(), asking, save=save)
        try:
            return self.answer_now(asking, save=save)
        except PausedError:
            self._enqueue(WaitingQuestion(asking, save))
            return Answer(asking.question, None, [], model=AGENT, format=asking.format, pending=AGENT)

    def check(self, cases: Sequence[Case], *, rules_only: bool) -> list[Verdict]:
        if rules_only or (self._choice.backend_for("check") == AGENT and not self._waits_for_agent):
            return check(TaskRunner(self._vault, ModelConfig(), self._report), cases, rules_only=rules_only)
        try:
            return self.check_now(cases)
        except PausedError:
            self._enqueue(WaitingQuestion(cases=tuple(cases)))
        waiting = Verdict(False, "its `check` task waits for the agent", AGENT, pending=AGENT)
        return [replace(waiting, statement=case.statement) for case in cases]

    def answer_now(self, asking: Asking, *, save: bool) -> Answer:
        """Raise `PausedError` if a task waits for the agent."""
        runner = SparingTaskRunner(self._vault, self._choice, self._report)
        result = self._query(runner, asking, save=save)
        replies.forget_skipped(self._vault, runner.used)
        return result

    def check_now(self, cases: Sequence[Case]) -> list[Verdict]:
        """Raise `PausedError` if a task waits for the agent."""
        runner = TaskRunner(self._vault, self._choice, self._report)
        verdicts = check(runner, cases, rules_only=False)
        replies.forget_skipped(self._vault, runner.used)
        return verdicts

    def renew_now(self, page_id: str, outcome: Outcome) -> None:
        """Raise `PausedError` if a task waits for the agent."""
        for page, runner in self._stale_answers(Budget(), only=page_id):
            self._ask_again(runner, page, outcome)

    def rehearse(self, question: WaitingQuestion) -> None:
        """Raise `PausedError` with the tasks that the question waits for. Nothing is saved or logged."""
        if question.asking:
            self._answer(SparingTaskRunner(self._vault, self._choice, self._report), question.asking)
        elif question.cases:
            check(TaskRunner(self._vault, self._choice, self._report), question.cases, rules_only=False)
        else:
            for page, runner in self._stale_answers(Budget(), only=question.renews):
                self._answer(runner, _asking_of(page))

    def take_turn(self, asking: Asking) -> Turn:
        """Answer at once, for a chat or the reader."""
        turn = self._laid_out(self._runner(), asking)
        self._log(asking)
        return turn

    def _query(self, runner: SparingTaskRunner, asking: Asking, *, save: bool) -> Answer:
        turn = self._laid_out(runner, asking)
        if save and turn.answer.statements:
            self.save(turn, runner.choice)
            return turn.answer
        self._log(asking)
        if save:
            turn.answer.warnings.append("There is no answer, so nothing was saved.")
        return turn.answer

    def _answer(self, runner: SparingTaskRunner, asking: Asking) -> Turn:
        runner.attempt = saving.objections(self._vault, asking)
        return answer(runner, self.meaning, asking)

    def _laid_out(self, runner: SparingTaskRunner, asking: Asking) -> Turn:
        turn = self._answer(runner, asking)
        if turn.answer.statements and asking.format == "chart":
            self._chart(turn)
        if turn.answer.statements:
            turn.answer.markdown = _LAYOUTS[asking.format](turn.answer)
        if runner.choice != self._choice:
            turn.answer.warnings.append(_AGENT_NOT_ASKED)
        return turn

    def _enqueue(self, question: WaitingQuestion) -> None:
        enqueue(self._vault, replace(question, is_agents=self._choice.names_agent))

    def save(self, turn: Turn, choice: ModelConfig | None = None) -> None:
        """`choice` is the one that gave the answer, if it waited for the agent."""
        runner = SparingTaskRunner(self._vault, choice, self._report) if choice else self._runner()
        try:
            saving.save(runner, turn)
        except AwaitsApprovalError as held:
            turn.answer.proposal = held.proposal
            turn.answer.warnings.append(str(held))

    def renew(self, outcome: Outcome, budget: Budget) -> Outcome:
        """Ask the questions of stale saved answers again. `builtin` never replaces a model's answer."""
        if outcome.pending not in (None, REVIEW):
            return outcome
        for page, runner in self._stale_answers(budget):
            try:
                self._ask_again(runner, page, outcome)
            except PausedError as pause:
                outcome.pending = pause.reason
                if pause.reason == AGENT:
                    self._enqueue(WaitingQuestion(renews=page.id))
            except TaskFailedError as error:
                outcome.failed_pages.append(FailedPage(page.path, error.reason))
            outcome.count_spending(runner)
        return outcome

    def _stale_answers(self, budget: Budget, only: str = "") -> list[tuple[Page, SparingTaskRunner]]:
        """Return those that this model may write again, each with a desk that sees what its readers see."""
        has_model = self._choice.backend_for("write") != builtin.NAME
        stale = []
        with reading(self._vault, self._report) as view:
            for page in view.pages_of_type(QUERY):
                if only not in ("", page.id) or saving.has_persons_passage(page):
                    continue
                if (has_model or _is_keyless(page)) and is_stale(view, page):
                    vault = self._for_readers_of(view, page)
                    stale.append((page, SparingTaskRunner(vault, self._choice, self._report, budget)))
        return stale

    def _for_readers_of(self, view: View, page: Page) -> Vault:
        """An answer is renewed from the sources that its readers may see, or they would lose it."""
        if not has_closed_sources(view.index):
            return self._vault
        name = audit.author_name(self._vault)
        return replace(
            self._vault, actor=Actor(name, "reviewer", saving.groups_behind(view, page.statements))
        )

    def _ask_again(self, runner: SparingTaskRunner, page: Page, outcome: Outcome) -> None:
        turn = self._answer(runner, _asking_of(page))
        if turn.answer.answered is None and not _is_keyless(page):
            outcome.warnings.append(f"A task of {page.path} was skipped, so it stays as it is.")
        elif not turn.answer.statements:
            outcome.warnings.append(f"The sources no longer answer {page.path}, so it stays as it is.")
        else:
            self._save_renewed(runner, page, turn, outcome)
        replies.forget_skipped(self._vault, runner.used)

    def _save_renewed(self, runner: SparingTaskRunner, page: Page, turn: Turn, outcome: Outcome) -> None:
        self.save(turn, runner.choice)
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

    def _runner(self) -> SparingTaskRunner:
        """Return a desk that never waits for the agent."""
        waits = AGENT in (self._choice.backend_for("write"), self._choice.backend_for("check"))
        return SparingTaskRunner(self._vault, ModelConfig() if waits else self._choice, self._report)


def _asking_of(page: Page) -> Asking:
    has_table = any(statement.position.form == "row" for statement in page.statements)
    return Asking(page.title, "table" if has_table else "text")


def _keep_only(turn: Turn, statements: list[AnswerStatement]) -> None:
    ids = {statement.statement for statement in statements}
    turn.answer.statements[:] = statements
    turn.draft.statements[:] = [statement for statement in turn.draft.statements if statement.id in ids]


def _is_keyless(page: Page) -> bool:
    return all(statement.by == builtin.NAME for statement in page.statements)
