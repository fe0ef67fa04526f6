"""Running one of these operations, or leaving it to wait for an agent or for money."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.roles import Actor, AwaitsApprovalError
from citewiki.operations.curate.correct import correct, preview
from citewiki.operations.curate.decisions import storable
from citewiki.operations.lint.review.run import review
from citewiki.operations.refresh.compare import compare
from citewiki.operations.refresh.origins import recheck_origins
from citewiki.operations.refresh.stale import refresh
from citewiki.operations.refresh.steer import start_theme, steer
from citewiki.pipeline.approval.requests import PendingRequest, Request, attempt
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.commit.run import commit
from citewiki.pipeline.commit.summary import Learned, learned
from citewiki.pipeline.outcome import Outcome, run_operation
from citewiki.pipeline.task_runner import AGENT, PausedError, TaskRunner
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.check_draft import DraftRefusedError, Submission, write_draft
from citewiki.store.codec import decode, encode
from citewiki.store.history import log
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault
from citewiki.text.sentences import shorten

_LONGEST_TITLE = 200

ADOPTED = "check-adopted"
"""A job that commits nothing: it only waits for an agent's verdicts on an adopted wiki's pages."""

WRITE = "write"
"""Its arguments are the titles of a draft's pages, its group, and the encoded `Submission`."""

_OPERATIONS: dict[str, Callable[..., Page | None]] = {
    "refresh": refresh,
    "compare": compare,
    "steer": steer,
    "theme": start_theme,
    "correct": correct,
    "preview": preview,
    "review": review,
}


@dataclass(frozen=True)
class Job:
    kind: str
    arguments: tuple[str, ...] = ()
    actor: Actor | None = None
    """Who asked. A job that waits may be landed by someone who sees more."""
    is_agents: bool = False
    """It came with `--model agent`, which holds for each kind of task whatever the config says."""

    def __str__(self) -> str:
        arguments = self.arguments[:2] if self.kind == WRITE else self.arguments
        return " ".join([self.kind, *arguments]).strip()


def waiting(vault: Vault) -> PendingQueue[Job]:
    return PendingQueue(vault, "jobs", Job)


def announced(vault: Vault, job: Job) -> PendingRequest:
    """A new instruction for a page replaces the one that waits. A correction is judged by its own diff."""
    if job.kind == WRITE:
        titles, group, _ = job.arguments
        payload = partial(encode, replace(job, is_agents=False))
        title = shorten(titles, _LONGEST_TITLE)
        return attempt(vault, Request("job", (WRITE, titles, group), job.actor, title, payload, group=group))
    kind, arguments = "correct" if job.kind == "preview" else job.kind, job.arguments[:2]
    about = (kind, *arguments[: 1 if kind in ("steer", "theme") else 2])
    title = storable(": ".join(arguments) if kind != "compare" else " and ".join(arguments))
    kept = Job(kind, tuple(map(storable, arguments)), job.actor)
    return attempt(vault, Request("job", about, job.actor, title or "the whole wiki", partial(encode, kept)))


def run(runner: TaskRunner, job: Job, *, password: str = "") -> Outcome:
    """`password` opens the locked files that a refresh converts. It is never stored with the job."""
    outcome = Outcome()
    if job.kind == "refresh":
        recheck_origins(runner, outcome, password)
    job = replace(job, actor=runner.vault.actor)
    if outcome.pending == AGENT:  # What is stale is known only once the changed sources have landed.
        _park(runner, job)
    else:
        with suppress(PausedError):
            carry_out(runner, job, outcome)
    outcome.close(runner)
    return outcome


def _park(runner: TaskRunner, job: Job) -> None:
    waiting(runner.vault).put(_name(job), replace(job, is_agents=job.is_agents or runner.choice.names_agent))


def _name(job: Job) -> str:
    return derive_id(str(job), job.actor.name if job.actor else "")


def carry_out(runner: TaskRunner, job: Job, outcome: Outcome) -> None:
    def plan(transaction: Transaction) -> tuple[PageChanges, list[Learned]]:
        transaction = transaction.on_behalf_of(job.actor)
        runner.attempt = announced(runner.vault, job)
        if job.kind == WRITE:
            return _commit_draft(transaction, decode(Submission, job.arguments[2].encode()), outcome)
        page = _OPERATIONS[job.kind](transaction, *job.arguments)
        if page and page.path in transaction.report.failed_pages:
            raise transaction.report.failed_pages[page.path]
        if job.kind == "preview":
            return PageChanges(), []
        outcome.page, news = page.path if page else None, learned(transaction)
        whole = (
            "lint --deep"
            if job.kind == "review"
            else f"{len(transaction.changes.sources)} sources read again"
        )
        title = page.title if page else whole
        instruction = job.arguments[1:2] if job.kind == "correct" else ()
        entry = log.entry(job.kind, title, [*instruction, *map(str, news)])
        return commit(transaction, job.kind, title, entry, only_if_changed=True), news

    runner.work = "correct" if job.kind == "preview" else job.kind
    tray, name = waiting(runner.vault), _name(job)
    try:
        run_operation(runner, plan, outcome)
    except PausedError as pause:
        outcome.pending = pause.reason
        _park(runner, job)
        raise
    except AwaitsApprovalError as held:
        outcome.page = None
        outcome.hold(held.proposal)
    except DraftRefusedError as refusal:
        if runner.hearing:
            raise
        outcome.problems += refusal.problems
    except CitewikiError:
        tray.remove(name)
        raise
    tray.remove(name)


def _commit_draft(
    transaction: Transaction, submission: Submission, outcome: Outcome
) -> tuple[PageChanges, list[Learned]]:
    pages = write_draft(transaction, submission)
    if not pages:
        return PageChanges(), []
    standing = [page.path for page in pages if transaction.view.page(page.id)]
    outcome.page = standing[0] if standing else None
    title = shorten(", ".join(page.title for page in pages), _LONGEST_TITLE)
    news = learned(transaction)
    return commit(transaction, WRITE, title, log.entry(WRITE, title, map(str, news))), news
