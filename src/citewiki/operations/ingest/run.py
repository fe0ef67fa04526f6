"""`ingest`: files, folders, addresses, or what changed in `raw/`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike

from citewiki import search
from citewiki.core.workers import open_crew, scheduler_host
from citewiki.core.workers.executor import JobExecutor
from citewiki.llm import encoders
from citewiki.llm.budget import Budget
from citewiki.llm.errors import PausedError
from citewiki.llm.outbound import Outbound
from citewiki.llm.runner import TaskRunner
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.commit_batch import commit_batch
from citewiki.operations.ingest.convert.cache import write_receipts
from citewiki.operations.ingest.convert.loader import Loader
from citewiki.operations.ingest.convert.pool import Converter, privacy_test
from citewiki.operations.ingest.dry_run import DryRunBackend
from citewiki.operations.ingest.find.inputs import Input, LocalFile
from citewiki.operations.ingest.find.named_origins import list_inboxes, record_named
from citewiki.operations.ingest.find.run import list_inputs
from citewiki.operations.ingest.find.slack_folders import with_slack_folders
from citewiki.operations.ingest.protect.earlier_restrictions import (
    Restrictions,
    note_restrictions,
    parked_restrictions,
)
from citewiki.operations.ingest.results import Ingested, Report, Skipped
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.locking import reading
from citewiki.pipeline.pending_documents import dequeue_outdated, pending_documents
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.store.withheld import has_withheld_original

_BATCH_BYTES, _BATCH_SENTENCES = 150 << 20, 100_000
"""A larger ingest makes several commits, which bounds its memory."""
_SMALLEST_BATCH, _LARGEST_BATCH = 2_000, 8_000

Target = str | PathLike[str] | Upload
Found = Sequence[Input | Upload | Report]


def ingest(
    context: RunContext,
    paths: Sequence[Target],
    steering: IngestOptions,
    budget: Budget,
    *,
    scheduler: str | None = None,
    dry_run: bool = False,
) -> Ingested:
    """With no path: what changed in `raw/`, and what an earlier run left waiting."""
    vault = context.vault
    load_schema(vault.root)
    result = Ingested(dry_run=dry_run)
    if dry_run:
        scheduler = None
    if scheduler is not None:
        Outbound(vault).check(scheduler_host(scheduler))
    with open_crew(scheduler) as executor:
        runner = context.new_runner(budget, executor)
        if dry_run:
            runner = runner.with_backend(DryRunBackend(runner.routing, budget, runner.report))
        found = list_inputs(vault, paths) if paths else list_inboxes(vault)
        if not dry_run:
            found += record_named(vault, paths, found)
        take_in(context, runner, found, steering, result, takes_back=bool(paths), executor=executor)
        if not paths:
            seen = {outcome.origin for outcome in result.sources}
            pending = [document for document in pending_documents(vault).all() if document.origin not in seen]
            with suppress(PausedError):
                commit_batch(context, runner, pending, result)
            result.warnings += _missing(vault)
        result.warnings += _embed(vault, runner, executor)
    result.sources.sort(key=lambda outcome: outcome.origin)
    result.close(runner)
    return result


def take_in(
    context: RunContext,
    runner: TaskRunner,
    found: Found,
    steering: IngestOptions,
    result: Ingested,
    *,
    takes_back: bool,
    executor: JobExecutor | None = None,
) -> None:
    """Convert what was found, and run the pipeline on it in batches."""
    vault = context.vault
    named = _named(vault, found) if takes_back else None
    found = with_slack_folders(found)
    if not result.dry_run:
        note_restrictions(vault, found, steering)
    converter = Converter(vault, executor or JobExecutor(), steering)
    for batch in _batches(context, runner, converter, found, steering, result, takes_back):
        with suppress(PausedError):
            commit_batch(context, runner, _without_skipped(context, batch, named, result), result)
        _remember_parts(vault, batch, result)
        runner.builtin_replies.clear()


def _named(vault: Vault, found: Found) -> set[str]:
    """The files that the user named one by one."""
    return {vault.origin(item.path) for item in found if isinstance(item, LocalFile) and item.named}


def _without_skipped(
    context: RunContext, batch: list[IncomingDocument], named: set[str] | None, result: Ingested
) -> list[IncomingDocument]:
    """`named` are the files that were named, as all addresses and uploads are. With None, nothing was."""
    unnamed = batch
    if named is not None:
        unnamed = [
            document for document in batch if document.file not in named and "://" not in document.file
        ]
    reasons = context.hooks.batches.reasons_to_skip(context.vault, unnamed)
    for origin, reason in reasons.items():
        result.take(Skipped(origin, reason))
    return [document for document in batch if document.origin not in reasons]


def _remember_parts(vault: Vault, batch: list[IncomingDocument], result: Ingested) -> None:
    if not result.dry_run and any(arrival.document.part for arrival in batch):
        landed = {own.origin for own in result.sources if own.state not in ("failed", "pending")}
        with reading(vault) as view:
            write_receipts(vault, view, batch, landed)


def _embed(vault: Vault, runner: TaskRunner, executor: JobExecutor) -> list[str]:
    """On one machine this would take many times as long as the ingest, so it is left to searches."""
    if not (executor.cluster and encoders.is_installed()):
        return []
    with reading(vault) as view:
        report = partial(runner.report.progress, "Embedding")
        return search.embed_on(executor.cluster, vault, view, runner.outbound.is_private, report)


def _missing(vault: Vault) -> list[str]:
    with reading(vault) as view:
        return [
            f"{source.origin} is gone. The source stays, and its copy is {source.versions[-1].path}."
            for source in view.sources()
            if vault.layout.is_source(source.origin) and vault.has_lost(source.origin)
            if not has_withheld_original(source)
        ]


def _batches(
    context: RunContext,
    runner: TaskRunner,
    converter: Converter,
    found: Found,
    steering: IngestOptions,
    result: Ingested,
    takes_back: bool,
) -> Iterator[list[IncomingDocument]]:
    done = 0
    parked = parked_restrictions(context.vault)
    while done < len(found):
        batch: list[IncomingDocument] = []
        size = sentences = 0
        with reading(context.vault) as view:
            loader = Loader(context.vault, view, steering, takes_back=takes_back)
            earlier = Restrictions(context.vault, view, parked)
            is_private = privacy_test(context, runner.outbound, converter, view, steering, earlier.is_marked)
            loaded = converter.load(loader, found[done:], is_private)
            most = _batch_size(view, len(found) - done)
            while (
                done < len(found)
                and len(batch) < most
                and size < _BATCH_BYTES
                and sentences < _BATCH_SENTENCES
            ):
                runner.report.progress("Converting", done, len(found))
                arrivals = _arrivals(next(loaded), result)
                batch += map(earlier.apply, arrivals)
                size += sum({own.sha256: len(own.data) for own in arrivals}.values())
                size += sum(len(image.data) for own in arrivals for image in own.document.images)
                sentences += sum(len(block.sentences) for own in arrivals for block in own.document.blocks)
                done += 1
        if not result.dry_run:
            dequeue_outdated(context.vault, loader.digests)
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
