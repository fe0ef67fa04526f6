"""Converting ahead: while one batch lands, workers convert the files of the next."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from citewiki import convert
from citewiki.core.records.documents import Document
from citewiki.core.workers import Job
from citewiki.core.workers.executor import JobExecutor
from citewiki.llm.backends.command import split_command
from citewiki.llm.outbound import Outbound
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.convert.loader import Conversion, Loader
from citewiki.operations.ingest.find.inputs import Input, KeptOriginal, LocalFile
from citewiki.operations.ingest.results import Report
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.documents import IncomingDocument
from citewiki.store import config
from citewiki.store.queries.sources import part_origins
from citewiki.store.vault import Vault
from citewiki.store.view import View

_FILES_AHEAD, _BYTES_AHEAD, _MOST_BYTES_AHEAD = 2_000, 32 << 20, 512 << 20
"""Past the second bound, only so many files are taken that no worker idles."""
_SECONDS_PER_FILE, _SECONDS_PER_BYTE = 1e-3, 1e-6

Item = Input | Upload | Report


@dataclass
class _Begun:
    """An item that is loaded up to its first conversion."""

    item: Item
    steps: Iterator[IncomingDocument | Report | Conversion]
    loaded: list[IncomingDocument | Report] = field(default_factory=list)
    conversion: Conversion | None = None

    def go_on(self) -> Conversion | None:
        for step in self.steps:
            if isinstance(step, Conversion):
                return step
            self.loaded.append(step)
        return None


class Converter:
    """It outlasts the batches. A file's job is known by its bytes, so the next batch finds it again."""

    def __init__(self, vault: Vault, executor: JobExecutor, steering: IngestOptions) -> None:
        self._executor = executor
        pdf_command = tuple(split_command(config.saved(vault).get("pdf-command", "")))
        self._options = convert.Options(steering.password, steering.read_images, pdf_command=pdf_command)
        self._jobs: dict[tuple[str, str], Job[list[Document]]] = {}

    def load(
        self, loader: Loader, items: Sequence[Item], is_private: Callable[[Conversion], bool]
    ) -> Iterator[list[IncomingDocument | Report]]:
        """What each item gives, in order."""
        left, ahead = deque(items), deque[_Begun]()
        size = 0
        while left or ahead:
            if self._has_room(2 * len(ahead), 2 * size):
                before = len(ahead)
                while left and self._has_room(len(ahead), size) and _may_follow(ahead, left[0]):
                    ahead.append(_begin(loader, left.popleft()))
                    size += _size(ahead[-1])
                self._start([ahead[index].conversion for index in range(before, len(ahead))], is_private)
            begun = ahead.popleft()
            size -= _size(begun)
            yield self._finish(begun)

    @property
    def uses_cluster(self) -> bool:
        return self._executor.cluster is not None

    def _has_room(self, files: int, size: int) -> bool:
        if size >= _BYTES_AHEAD:
            return size < _MOST_BYTES_AHEAD and files < 4 * self._executor.width()
        return files < _FILES_AHEAD

    def _start(self, conversions: list[Conversion | None], is_private: Callable[[Conversion], bool]) -> None:
        jobs = {
            (own.origin, own.digest): self._job(own, private=is_private(own))
            for own in conversions
            if own and (own.origin, own.digest) not in self._jobs
        }
        self._jobs |= jobs
        self._executor.start(list(jobs.values()))

    def _job(self, own: Conversion, *, private: bool) -> Job[list[Document]]:
        call = partial(
            convert.convert, own.name, own.data, replace(self._options, encoding=own.encoding), own.charset
        )
        # The user's own parser is a program on this machine, and any archive or mail may hold a PDF.
        stays_here = private or bool(self._options.pdf_command)
        return Job(call, _SECONDS_PER_FILE + len(own.data) * _SECONDS_PER_BYTE, stays_here)

    def _finish(self, begun: _Begun) -> list[IncomingDocument | Report]:
        own = begun.conversion
        while own:
            job = self._jobs.pop((own.origin, own.digest), None) or self._job(own, private=True)
            own.documents = job.result
            own = begun.go_on()
        return begun.loaded


def privacy_test(
    context: RunContext,
    outbound: Outbound,
    converter: Converter,
    view: View,
    steering: IngestOptions,
    was_marked: Callable[[str], bool],
) -> Callable[[Conversion], bool]:
    """Which files no cluster gets. Bytes cannot be masked, and a password would have to go with them."""
    is_marked = steering.mask or steering.local_only or outbound.masks(())
    if is_marked or steering.password or not converter.uses_cluster:
        return lambda _: True
    marked = {own.file for own in context.hooks.held_documents(context.vault) if own.mask or own.local_only}

    def is_private(own: Conversion) -> bool:
        at_origin = filter(None, map(view.source_at, (own.origin, *part_origins(view, own.origin))))
        sources = (*at_origin, *view.sources_with_hash(own.digest))
        return (
            own.origin in marked
            or was_marked(own.origin)
            or any(source.mask or source.local_only for source in sources)
        )

    return is_private


def _begin(loader: Loader, item: Item) -> _Begun:
    begun = _Begun(item, loader.load(item) if isinstance(item, Input | Upload) else iter([item]))
    begun.conversion = begun.go_on()
    return begun


def _size(begun: _Begun) -> int:
    return len(begun.conversion.data) if begun.conversion else 0


def _may_follow(ahead: deque[_Begun], item: Item) -> bool:
    """An address is not fetched twice for a batch that fills. A picture waits to see who shows it."""
    if not ahead:
        return True
    if isinstance(item, KeptOriginal):
        return True
    if isinstance(item, LocalFile):
        return _is_picture(ahead[-1].item) or not _is_picture(item)
    return not isinstance(item, Input)


def _is_picture(item: Item) -> bool:
    return isinstance(item, LocalFile) and convert.is_picture(item.path.name)
