"""`ingest`: files, folders, addresses, or what changed in `raw/`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike

from citewiki import search
from citewiki.core.workers import open_crew, scheduler_host
from citewiki.llm import encoders
from citewiki.operations.ingest.approval_queue import without_rejected
from citewiki.operations.ingest.commit_batch import commit_batch
from citewiki.operations.ingest.conversion_cache import write_receipts
from citewiki.operations.ingest.conversion_pool import Converter, privacy_test
from citewiki.operations.ingest.dry_run import DryRunTaskRunner
from citewiki.operations.ingest.find_inputs import list_inputs
from citewiki.operations.ingest.gather import IngestOptions, Upload
from citewiki.operations.ingest.inputs import Input, LocalFile
from citewiki.operations.ingest.load import Loader
from citewiki.operations.ingest.named_origins import list_inboxes, record_named
from citewiki.operations.ingest.restrictions import Restrictions, note_restrictions, parked_restrictions
from citewiki.operations.ingest.results import Ingested, Report
from citewiki.operations.ingest.slack_folders import with_slack_folders
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.locking import reading
from citewiki.pipeline.pending_documents import dequeue_outdated, pending_documents
from citewiki.pipeline.task_runner import PausedError, TaskRunner
from citewiki.store.schema import load_schema
from citewiki.store.view import View
from citewiki.store.withheld import has_withheld_original

_BATCH_BYTES, _BATCH_SENTENCES = 150 << 20, 100_000
"""A larger ingest makes several commits, which bounds its memory."""
_SMALLEST_BATCH, _LARGEST_BATCH = 2_000, 8_000

Target = str | PathLike[str] | Upload
Found = Sequence[Input | Upload | Report]


def ingest(
    runner: TaskRunner, paths: Sequence[Target], steering: IngestOptions, scheduler: str | None = None
) -> Ingested:
    """With no path: what changed in `raw/`, and what an earlier run left waiting."""
    load_schema(runner.vault.root)
    result = Ingested(dry_run=isinstance(runner, DryRunTaskRunner))
    if scheduler is not None:
        runner.outbound.check(scheduler_host(scheduler))
    with open_crew(scheduler) as runner.executor:
        found = list_inputs(runner.vault, paths) if paths else list_inboxes(runner.vault)
        if not result.dry_run:
            found += record_named(runner.vault, paths, found)
        take_in(runner, found, steering, result, takes_back=bool(paths))
        if not paths:
            seen = {outcome.origin for outcome in result.sources}
            with suppress(PausedError):
                commit_batch(
                    runner,
                    [own for own in pending_documents(runner.vault).all() if own.origin not in seen],
                    result,
                )
            result.warnings += _missing(runner)
        result.warnings += _embed(runner)
    result.sources.sort(key=lambda outcome: outcome.origin)
    result.close(runner)
    return result


def take_in(
    runner: TaskRunner, found: Found, steering: IngestOptions, result: Ingested, *, takes_back: bool
) -> None:
    named = _named(runner, found) if takes_back else None
    found = with_slack_folders(found)
    if not result.dry_run:
        note_restrictions(runner.vault, found, steering)
    for batch in _batches(runner, found, steering, result, takes_back):
        with suppress(PausedError):
            commit_batch(runner, without_rejected(runner.vault, batch, named, result), result)
        _remember_parts(runner, batch, result)
        runner.forget_rulings()


def _named(runner: TaskRunner, found: Found) -> set[str]:
    """The files that the user named one by one."""
    return {runner.vault.origin(own.path) for own in found if isinstance(own, LocalFile) and own.named}


def _batches(
    runner: TaskRunner, found: Found, steering: IngestOptions, result: Ingested, takes_back: bool
) -> Iterator[list[IncomingDocument]]:
    done = 0
    converter = Converter(runner, steering)
    parked = parked_restrictions(runner.vault)
    while done < len(found):
        batch: list[IncomingDocument] = []
        size = sentences = 0
        with reading(runner.vault) as view:
            loader = Loader(runner.vault, view, steering, takes_back=takes_back)
            earlier = Restrictions(runner.vault, view, parked)
            is_private = privacy_test(runner, view, steering, earlier.is_marked)
            loaded = converter.load(loader, found[done:], is_private)
            most = _batch_size(view, len(found) - done)
            while (
                done < len(found)
                and len(batch) < most
                and size < _BATCH_BYTES
                and sentences < _BATCH_SENTENCES
            ):
                runner.report("Converting", done, len(found))
                arrivals = _arrivals(next(loaded), result)
                batch += map(earlier.apply, arrivals)
                size += sum({own.sha256: len(own.data) for own in arrivals}.values())
                size += sum(len(image.data) for own in arrivals for image in own.document.images)
                sentences += sum(len(block.sentences) for own in arrivals for block in own.document.blocks)
                done += 1
        if not result.dry_run:
            dequeue_outdated(runner.vault, loader.digests)
        yield batch


def _batch_size(view: View, left: int) -> int:
    """A batch renders most pages of a wiki's common subjects again, so it grows, and leaves no small rest."""
    size = max(view.count_sources_by("language").total() // 4, _SMALLEST_BATCH)
    return min(left if size < left < 1.5 * size else size, _LARGEST_BATCH)


def _arrivals(of_item: list[IncomingDocument | Report], result: Ingested) -> list[IncomingDocument]:
    arrivals = []
    for loaded in of_item:
        if isinstance(loaded, IncomingDocument):
            arrivals.append(loaded)
        else:
            result.take(loaded)
    return arrivals


def _remember_parts(runner: TaskRunner, batch: list[IncomingDocument], result: Ingested) -> None:
    if not result.dry_run and any(arrival.document.part for arrival in batch):
        landed = {own.origin for own in result.sources if own.state not in ("failed", "pending")}
        with reading(runner.vault) as view:
            write_receipts(runner.vault, view, batch, landed)


def _embed(runner: TaskRunner) -> list[str]:
    """On one machine this would take many times as long as the ingest, so it is left to searches."""
    if not (runner.executor.cluster and encoders.is_installed()):
        return []
    with reading(runner.vault) as view:
        report = partial(runner.report, "Embedding")
        return search.embed_on(
            runner.executor.cluster, runner.vault, view, runner.outbound.is_private, report
        )


def _missing(runner: TaskRunner) -> list[str]:
    with reading(runner.vault) as view:
        return [
            f"{source.origin} is gone. The source stays, and its copy is {source.versions[-1].path}."
            for source in view.sources()
            if runner.vault.layout.is_source(source.origin) and runner.vault.has_lost(source.origin)
            if not has_withheld_original(source)
        ]
