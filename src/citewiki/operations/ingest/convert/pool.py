"""Converting ahead: while one batch is committed, workers convert the files of the next."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from citewiki import convert
from citewiki.core.records.documents import Document
from citewiki.core.workers import Job
from citewiki.core.workers.executor import JobExecutor
from citewiki.llm.backends.command import split_command
from citewiki.operations.ingest.arguments import IngestOptions
from citewiki.operations.ingest.convert.loader import Loader
from citewiki.operations.ingest.convert.steps import Conversion, Loaded, LoadSteps
from citewiki.operations.ingest.find.inputs import Address, GitHistory, Listed, LocalFile, SlackFolder
from citewiki.operations.ingest.results import Report
from citewiki.store import config
from citewiki.store.vault import Vault

_FILES_AHEAD = 2_000
_BYTES_AHEAD = 32 << 20
"""Beyond this, only so many files are read ahead that no worker is idle."""
_FILES_PER_WORKER = 4
_MOST_BYTES_AHEAD = 512 << 20
_SECONDS_PER_FILE = 1e-3
_SECONDS_PER_BYTE = 1e-6

PrivacyCheck = Callable[[Conversion], bool]
"""It tells whether a file must be converted on this machine."""


class _PausedLoad:
    """An item that is loaded up to its next conversion, or to its end."""

    def __init__(self, loader: Loader, item: Listed) -> None:
        self.item = item
        self.loaded: list[Loaded] = []
        self.conversion: Conversion | None = None
        self._steps: LoadSteps = iter([item]) if isinstance(item, Report) else loader.load(item)
        self.resume()

    @property
    def byte_count(self) -> int:
        return len(self.conversion.data) if self.conversion else 0

    def resume(self) -> None:
        self.conversion = None
        for step in self._steps:
            if isinstance(step, Conversion):
                self.conversion = step
                return
            self.loaded.append(step)


class ConversionPool:
    """It outlasts the batches. A job is known by its origin and its bytes, so the next batch finds it."""

    def __init__(self, vault: Vault, executor: JobExecutor, options: IngestOptions) -> None:
        self._executor = executor
        pdf_command = tuple(split_command(config.saved(vault).get("pdf-command", "")))
        self._options = convert.Options(
            password=options.password, ocr_images=options.read_images, pdf_command=pdf_command
        )
        self._jobs: dict[tuple[str, str], Job[list[Document]]] = {}

    def load(
        self, loader: Loader, items: Sequence[Listed], is_private: PrivacyCheck
    ) -> Iterator[list[Loaded]]:
        """Yield the documents and reports of each item, in order."""
        remaining = deque(items)
        ahead: deque[_PausedLoad] = deque()
        byte_count = 0
        while remaining or ahead:
            # Refilling only when half is used up gives the workers their jobs in large chunks.
            if self._has_room(2 * len(ahead), 2 * byte_count):
                new_loads = []
                while remaining and self._has_room(len(ahead), byte_count):
                    if ahead and not _can_load_early(remaining[0], after=ahead[-1].item):
                        break
                    load = _PausedLoad(loader, remaining.popleft())
                    ahead.append(load)
                    new_loads.append(load)
                    byte_count += load.byte_count
                self._start_jobs(new_loads, is_private)
            load = ahead.popleft()
            byte_count -= load.byte_count
            yield self._finish(load)

    def _has_room(self, file_count: int, byte_count: int) -> bool:
        if byte_count < _BYTES_AHEAD:
            return file_count < _FILES_AHEAD
        return byte_count < _MOST_BYTES_AHEAD and file_count < _FILES_PER_WORKER * self._executor.width()

    def _start_jobs(self, loads: list[_PausedLoad], is_private: PrivacyCheck) -> None:
        new_jobs = {}
        for load in loads:
            conversion = load.conversion
            if conversion and _job_key(conversion) not in self._jobs:
                new_jobs[_job_key(conversion)] = self._new_job(conversion, is_private=is_private(conversion))
        self._jobs |= new_jobs
        self._executor.start(list(new_jobs.values()))

    def _new_job(self, conversion: Conversion, *, is_private: bool) -> Job[list[Document]]:
        options = replace(self._options, encoding=conversion.encoding)
        call = partial(convert.convert, conversion.name, conversion.data, options, conversion.charset)
        seconds = _SECONDS_PER_FILE + len(conversion.data) * _SECONDS_PER_BYTE
        # The user's own parser is a program on this machine, and any archive or mail may hold a PDF.
        return Job(call, seconds, private=is_private or bool(self._options.pdf_command))

    def _finish(self, load: _PausedLoad) -> list[Loaded]:
        """Load an item to its end. A conversion that no worker was given runs in this process."""
        while load.conversion:
            started_job = self._jobs.pop(_job_key(load.conversion), None)
            job = started_job or self._new_job(load.conversion, is_private=True)
            load.conversion.result = job.result
            load.resume()
        return load.loaded


def _job_key(conversion: Conversion) -> tuple[str, str]:
    return conversion.origin, conversion.digest


def _can_load_early(item: Listed, *, after: Listed) -> bool:
    """Tell whether an item may be loaded before the one in front of it is finished.

    What is loaded early is loaded again if the batch fills first, and nothing should be fetched twice.
    The first picture waits until it is known which pictures the documents show.
    """
    if isinstance(item, Address | GitHistory | SlackFolder):
        return False
    return not _is_picture(item) or _is_picture(after)


def _is_picture(item: Listed) -> bool:
    return isinstance(item, LocalFile) and convert.is_picture(item.path.name)
