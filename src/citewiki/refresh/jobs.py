"""Running one of these operations, or leaving it to wait for an agent or for money."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from citewiki.access import Actor, AwaitsApprovalError
from citewiki.compile.approval.requests import Attempt, Request, attempt
from citewiki.compile.change import Change
from citewiki.compile.desk import AGENT, Desk, PausedError
from citewiki.compile.learned import Learned, learned
from citewiki.compile.outcome import Outcome, commit
from citewiki.compile.press import PageChanges
from citewiki.compile.publish import publish
from citewiki.curate.correct import correct, preview
from citewiki.curate.deciding import storable
from citewiki.errors import CitewikiError
from citewiki.lint.review import review
from citewiki.pipeline.write.authoring import DraftRefusedError, Submission, write_draft
from citewiki.records.ids import derive_id
from citewiki.records.pages import Page
from citewiki.refresh.compare import compare
from citewiki.refresh.origins import recheck_origins
from citewiki.refresh.stale import refresh
from citewiki.refresh.steer import start_theme, steer
from citewiki.store import log
from citewiki.store.codec import decode, encode
from citewiki.store.pending import Tray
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


def waiting(vault: Vault) -> Tray[Job]:
    return Tray(vault, "jobs", Job)


def announced(vault: Vault, job: Job) -> Attempt:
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


def run(desk: Desk, job: Job) -> Outcome:
    outcome = Outcome()
    if job.kind == "refresh":
        recheck_origins(desk, outcome)
    job = replace(job, actor=desk.vault.actor)
    if outcome.pending == AGENT:  # What is stale is known only once the changed sources have landed.
        _park(desk, job)
    else:
        with suppress(PausedError):
            carry_out(desk, job, outcome)
    outcome.close(desk)
    return outcome


def _park(desk: Desk, job: Job) -> None:
    waiting(desk.vault).put(_name(job), replace(job, is_agents=job.is_agents or desk.choice.names_agent))


def _name(job: Job) -> str:
    return derive_id(str(job), job.actor.name if job.actor else "")


def carry_out(desk: Desk, job: Job, outcome: Outcome) -> None:
    def plan(change: Change) -> tuple[PageChanges, list[Learned]]:
        change.vault = replace(change.vault, actor=job.actor)
        desk.attempt = announced(desk.vault, job)
        if job.kind == WRITE:
            return _commit_draft(change, decode(Submission, job.arguments[2].encode()), outcome)
        page = _OPERATIONS[job.kind](change, *job.arguments)
        if page and page.path in change.failed_pages:
            raise change.failed_pages[page.path]
        if job.kind == "preview":
            return PageChanges(), []
        outcome.page, news = page.path if page else None, learned(change)
        whole = "lint --deep" if job.kind == "review" else f"{len(change.dossiers)} sources read again"
        title = page.title if page else whole
        instruction = job.arguments[1:2] if job.kind == "correct" else ()
        entry = log.entry(job.kind, title, [*instruction, *map(str, news)])
        return publish(change, job.kind, title, entry, only_if_changed=True), news

    desk.work = "correct" if job.kind == "preview" else job.kind
    tray, name = waiting(desk.vault), _name(job)
    try:
        commit(desk, plan, outcome)
    except PausedError as pause:
        outcome.pending = pause.reason
        _park(desk, job)
        raise
    except AwaitsApprovalError as held:
        outcome.page = None
        outcome.hold(held.proposal)
    except DraftRefusedError as refusal:
        if desk.hearing:
            raise
        outcome.problems += refusal.problems
    except CitewikiError:
        tray.remove(name)
        raise
    tray.remove(name)


def _commit_draft(
    change: Change, submission: Submission, outcome: Outcome
) -> tuple[PageChanges, list[Learned]]:
    pages = write_draft(change, submission)
    if not pages:
        return PageChanges(), []
    standing = [page.path for page in pages if change.view.page(page.id)]
    outcome.page = standing[0] if standing else None
    title = shorten(", ".join(page.title for page in pages), _LONGEST_TITLE)
    news = learned(change)
    return publish(change, WRITE, title, log.entry(WRITE, title, map(str, news))), news
