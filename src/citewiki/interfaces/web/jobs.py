"""Work that outlasts a request. Its address shows its progress, and then its result, to its user alone."""

import secrets
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Generic, TypeVar

from citewiki.core.errors import CitewikiError
from citewiki.core.records.progress import Progress
from citewiki.interfaces.web.request_context import RequestContext
from citewiki.interfaces.web.wiki import ReaderWiki
from citewiki.store import erasures, ledger
from citewiki.store.history import audit
from citewiki.store.vault import Vault

Result = TypeVar("Result")
_MOST_RUNNING = 4


class UnknownJobError(CitewikiError):
    code = "not-found"

    def __init__(self) -> None:
        super().__init__("This result is no longer kept, or a newer one has taken its place. Start it again.")


class BusyError(CitewikiError):
    code = "busy"

    def __init__(self) -> None:
        super().__init__(f"You have {_MOST_RUNNING} things under way. Try again when one of them is done.")


@dataclass
class Job(Generic[Result]):
    user: str | None
    title: str
    template: str
    """It shows the result."""
    hidden_sources: frozenset[str]
    """The sources that were closed to the user when it began. What is closed later withdraws it."""
    heads: tuple[str, ...]
    """Of the audit chain when it was last checked. Any later erasure withdraws it."""
    id: str = field(default_factory=lambda: secrets.token_urlsafe(9))
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    future: Future[Result] = field(default_factory=Future)

    @property
    def address(self) -> str:
        return f"/jobs/{self.id}"

    def report(self, progress: Progress) -> None:
        self.progress = progress

    def quotes(self, sources: Collection[str]) -> bool:
        """Every record that holds a source's words holds its id too."""
        has_result = sources and self.future.done() and not self.future.exception()
        records = repr(self.future.result()) if has_result else ""
        return any(source in records for source in sources)

    def run(self, work: Callable[[], Result]) -> None:
        try:
            self.future.set_result(work())
        except Exception as error:
            self.future.set_exception(error)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job[Any]] = {}
        self._lock = threading.Lock()

    def start(
        self,
        visit: RequestContext,
        title: str,
        template: str,
        work: Callable[[ReaderWiki], Result],
        *,
        keep: int = 20,
    ) -> Job[Result]:
        """The user's last `keep` results of this template are kept. A commit survives the server's end."""
        job = Job[Result](visit.user, title, template, _closed_to(visit), audit.heads(visit.vault))
        wiki = visit.open(job.report)
        with self._lock:
            own = [other for other in self._jobs.values() if other.user == job.user]
            if sum(not other.future.done() for other in own) >= _MOST_RUNNING:
                raise BusyError
            done = [other for other in reversed(own) if other.template == template and other.future.done()]
            for old in done[keep - 1 :]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        threading.Thread(target=job.run, args=[lambda: work(wiki)], daemon=True).start()
        return job

    def find(self, visit: RequestContext, job_id: str, template: str | None = None) -> Job[Any]:
        self._forget_erased(visit.vault)
        job = self._jobs.get(job_id)
        if not job or job.user != visit.user or template not in (None, job.template):
            raise UnknownJobError
        if job.quotes(_closed_to(visit) - job.hidden_sources):
            raise UnknownJobError
        return job

    def drop(self, job: Job[Any]) -> None:
        with self._lock:
            self._jobs.pop(job.id, None)

    def _forget_erased(self, vault: Vault) -> None:
        now, has_erased = audit.heads(vault), cache(partial(_has_erased, vault))
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not has_erased(job.heads, now)}
            for job in self._jobs.values():
                job.heads = now


def jobs_of(visit: RequestContext) -> Jobs:
    jobs: Jobs = visit.request.app.state.jobs
    return jobs


def _has_erased(vault: Vault, then: tuple[str, ...], now: tuple[str, ...]) -> bool:
    entries, seen = [head for head in now if head not in then], {*then, *now}
    for name in entries:
        if entry := ledger.find(vault, "operations", audit.Operation, name):
            if entry.kind == erasures.ERASE:
                return True
            entries += set(entry.parents) - seen
            seen.update(entry.parents)
    return False


def _closed_to(visit: RequestContext) -> frozenset[str]:
    with visit.reading() as view:
        return view.hidden_sources
