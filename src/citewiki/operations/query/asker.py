"""One door for all ways of asking. It remembers from one question to the next which models are off."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.proposals import REVIEW
from citewiki.core.roles import Actor, AwaitsApprovalError, may, require
from citewiki.llm.backends import builtin
from citewiki.llm.budget import Budget
from citewiki.llm.errors import PausedError, TaskFailedError
from citewiki.llm.routing import AGENT
from citewiki.llm.runner import TaskRunner
from citewiki.operations.query import formats
from citewiki.operations.query import save as saving
from citewiki.operations.query.answer import Turn, answer
from citewiki.operations.query.chart import draw
from citewiki.operations.query.check import Case, Verdict, check
from citewiki.operations.query.context import Context
from citewiki.operations.query.context import context as gather_context
from citewiki.operations.query.figures import figures_of
from citewiki.operations.query.filters import Filters, scope_for
from citewiki.operations.query.find import SearchHit, find
from citewiki.operations.query.pending_questions import WaitingQuestion, enqueue
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer, AnswerStatement
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.outcome import FailedPage, Outcome
from citewiki.render.layouts.saved_answer import is_stale
from citewiki.search import Meaning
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
    def __init__(self, context: RunContext, *, waits_for_agent: bool = True) -> None:
        """Where a question cannot wait for an agent, as on a server, it gets the best passages."""
        self._context = context
        self._vault = context.vault
        self._choice = context.models
        self._report = context.progress
        may_be_model = context.models.names_agent or may(context.vault.actor, "contributor")
        self._waits_for_agent = waits_for_agent and may_be_model
        self.meaning = Meaning(context.vault, context.progress)

    def search(self, query: str, limit: int, filters: Filters, *, by_source: bool) -> list[SearchHit]:
        with reading(self._vault, self._report) as view:
            scope = scope_for(self._vault, view, filters)
            return find(self._vault, view, query, limit, scope, self.meaning, by_source=by_source)

    def context(self, question: str, tokens: int, filters: Filters) -> Context:
        with reading(self._vault, self._report) as view:
            return gather_context(view, question, tokens, scope_for(self._vault, view, filters), self.meaning)

    def query(self, asking: Asking, *, save: bool) -> Answer:
        if save:
            require(self._vault.actor, "contributor", "saving an answer")
        if not self._waits_for_agent:
            context = self._without_agent()
            return self._query(context, context.new_runner(), asking, save=save)
        try:
            return self.answer_now(asking, save=save)
        except PausedError:
            self._enqueue(WaitingQuestion(asking, save))
            return Answer(asking.question, None, [], model=AGENT, format=asking.format, pending=AGENT)

    def check(self, cases: Sequence[Case], *, rules_only: bool) -> list[Verdict]:
        if rules_only or (self._choice.backend_for("check") == AGENT and not self._waits_for_agent):
            return check(
                self._vault, self._context.without_models().new_runner(), cases, rules_only=rules_only
            )
        try:
            return self.check_now(cases)
        except PausedError:
            self._enqueue(WaitingQuestion(cases=tuple(cases)))
        waiting = Verdict(False, "its `check` task waits for the agent", AGENT, pending=AGENT)
        return [replace(waiting, statement=case.statement) for case in cases]

    def answer_now(self, asking: Asking, *, save: bool) -> Answer:
        """Raise `PausedError` if a task waits for the agent."""
        runner = self._context.new_runner()
        result = self._query(self._context, runner, asking, save=save)
        runner.forget_skipped()
        return result

    def check_now(self, cases: Sequence[Case]) -> list[Verdict]:
        """Raise `PausedError` if a task waits for the agent."""
        runner = self._context.new_runner()
        verdicts = check(self._vault, runner, cases, rules_only=False)
        runner.forget_skipped()
        return verdicts

    def renew_now(self, page_id: str, outcome: Outcome) -> None:
        """Raise `PausedError` if a task waits for the agent."""
        for page, readers in self._stale_answers(only=page_id):
            self._ask_again(readers, readers.new_runner(), page, outcome)

    def rehearse(self, question: WaitingQuestion) -> None:
        """Raise `PausedError` with the tasks that the question waits for. Nothing is saved or logged."""
        if question.asking:
            self._answer(self._context, self._context.new_runner(), question.asking)
        elif question.cases:
            check(self._vault, self._context.new_runner(), question.cases, rules_only=False)
        else:
            for page, readers in self._stale_answers(only=question.renews):
                self._answer(readers, readers.new_runner(), _asking_of(page))

    def take_turn(self, asking: Asking) -> Turn:
        """Answer at once, for a chat or the reader."""
        context = self._without_agent()
        turn = self._laid_out(context, context.new_runner(), asking)
        self._log(asking)
        return turn

    def _query(self, context: RunContext, runner: TaskRunner, asking: Asking, *, save: bool) -> Answer:
        turn = self._laid_out(context, runner, asking)
        if save and turn.answer.statements:
            self.save(turn, context.models)
            return turn.answer
        self._log(asking)
        if save:
            turn.answer.warnings.append("There is no answer, so nothing was saved.")
        return turn.answer

    def _answer(self, context: RunContext, runner: TaskRunner, asking: Asking) -> Turn:
        runner = self._context.runner_for(runner, [saving.question_request(self._vault, asking)])
        return answer(context.vault, runner, self.meaning, asking)

    def _laid_out(self, context: RunContext, runner: TaskRunner, asking: Asking) -> Turn:
        turn = self._answer(context, runner, asking)
        if turn.answer.statements and asking.format == "chart":
            self._chart(turn)
        if turn.answer.statements:
            turn.answer.markdown = _LAYOUTS[asking.format](turn.answer)
        if context.models != self._choice:
            turn.answer.warnings.append(_AGENT_NOT_ASKED)
        return turn

    def _enqueue(self, question: WaitingQuestion) -> None:
        enqueue(self._vault, replace(question, is_agents=self._choice.names_agent))

    def save(self, turn: Turn, choice: ModelConfig | None = None) -> None:
        """`choice` is the one that gave the answer, if it waited for the agent."""
        context = self._context.with_models(choice) if choice else self._without_agent()
        try:
            saving.SaveAnswer(turn).run(context, context.new_runner())
        except AwaitsApprovalError as held:
            turn.answer.proposal = held.proposal
            turn.answer.warnings.append(str(held))

    def renew(self, outcome: Outcome, budget: Budget) -> Outcome:
        """Ask the questions of stale saved answers again. `builtin` never replaces a model's answer."""
        if outcome.pending not in (None, REVIEW):
            return outcome
        for page, readers in self._stale_answers():
            runner = readers.new_runner(budget)
            try:
                self._ask_again(readers, runner, page, outcome)
            except PausedError as pause:
                outcome.pending = pause.reason
                if pause.reason == AGENT:
                    self._enqueue(WaitingQuestion(renews=page.id))
            except TaskFailedError as error:
                outcome.failed_pages.append(FailedPage(page.path, error.reason))
            outcome.count_spending(runner)
        return outcome

    def _stale_answers(self, only: str = "") -> list[tuple[Page, RunContext]]:
        """Return those that this model may write again, each with the context of its readers."""
        has_model = self._choice.backend_for("write") != builtin.NAME
        stale = []
        with reading(self._vault, self._report) as view:
            for page in view.pages_of_type(QUERY):
                if only not in ("", page.id) or saving.has_persons_passage(page):
                    continue
                if (has_model or _is_keyless(page)) and is_stale(view, page):
                    vault = self._for_readers_of(view, page)
                    stale.append((page, self._context.with_vault(vault)))
        return stale

    def _for_readers_of(self, view: View, page: Page) -> Vault:
        """An answer is renewed from the sources that its readers may see, or they would lose it."""
        if not has_closed_sources(view.index):
            return self._vault
        name = audit.author_name(self._vault)
        return replace(
            self._vault, actor=Actor(name, "reviewer", saving.groups_behind(view, page.statements))
        )

    def _ask_again(self, readers: RunContext, runner: TaskRunner, page: Page, outcome: Outcome) -> None:
        turn = self._answer(readers, runner, _asking_of(page))
        if turn.answer.answered is None and not _is_keyless(page):
            outcome.warnings.append(f"A task of {page.path} was skipped, so it stays as it is.")
        elif not turn.answer.statements:
            outcome.warnings.append(f"The sources no longer answer {page.path}, so it stays as it is.")
        else:
            self._save_renewed(page, turn, outcome)
        runner.forget_skipped()

    def _save_renewed(self, page: Page, turn: Turn, outcome: Outcome) -> None:
        self.save(turn, self._choice)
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

    def _without_agent(self) -> RunContext:
        """Return a context whose tasks never wait for the agent."""
        waits = AGENT in (self._choice.backend_for("write"), self._choice.backend_for("check"))
        return self._context.without_models() if waits else self._context


def _asking_of(page: Page) -> Asking:
    has_table = any(statement.position.form == "row" for statement in page.statements)
    return Asking(page.title, "table" if has_table else "text")


def _keep_only(turn: Turn, statements: list[AnswerStatement]) -> None:
    ids = {statement.statement for statement in statements}
    turn.answer.statements[:] = statements
    turn.draft.statements[:] = [statement for statement in turn.draft.statements if statement.id in ids]


def _is_keyless(page: Page) -> bool:
    return all(statement.by == builtin.NAME for statement in page.statements)
