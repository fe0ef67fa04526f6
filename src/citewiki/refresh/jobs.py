"""Running one of these operations, or leaving it to wait for an agent or for money."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from citewiki.compile.change import Change
from citewiki.compile.desk import Desk, PausedError
from citewiki.compile.learned import Learned, learned
from citewiki.compile.outcome import Outcome, commit
from citewiki.compile.publish import PageChanges, publish
from citewiki.errors import CitewikiError
from citewiki.records.ids import derive_id
from citewiki.records.pages import Page
from citewiki.refresh.compare import compare
from citewiki.refresh.stale import refresh
from citewiki.refresh.steer import start_theme, steer
from citewiki.store import log
from citewiki.store.pending import Tray
from citewiki.store.vault import Vault

_OPERATIONS: dict[str, Callable[..., Page | None]] = {
    "refresh": refresh,
    "compare": compare,
    "steer": steer,
    "theme": start_theme,
}


@dataclass(frozen=True)
class Job:
    kind: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.kind, *self.arguments])


def waiting(vault: Vault) -> Tray[Job]:
    return Tray(vault, "jobs", Job)


def run(desk: Desk, job: Job) -> Outcome:
    outcome = Outcome()
    with suppress(PausedError):
        carry_out(desk, job, outcome)
    outcome.close(desk)
    return outcome


def carry_out(desk: Desk, job: Job, outcome: Outcome) -> None:
    def plan(change: Change) -> tuple[PageChanges, list[Learned]]:
        page = _OPERATIONS[job.kind](change, *job.arguments)
        outcome.page, news = page.path if page else None, learned(change)
        title = page.title if page else f"{len(change.dossiers)} sources read again"
        entry = log.entry(job.kind, title, map(str, news))
        return publish(change, job.kind, title, entry, only_if_changed=True), news

    tray, name = waiting(desk.vault), derive_id(str(job))
    try:
        commit(desk, plan, outcome)
    except PausedError as pause:
        outcome.pending = pause.reason
        tray.put(name, job)
        raise
    except CitewikiError:
        tray.remove(name)
        raise
    tray.remove(name)
