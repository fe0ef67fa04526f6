"""The pipeline for a batch of converted documents, as one commit."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Extraction, SourceRecord
from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.ingest.approval_queue import Queue, announced, as_before, restrict_at_once
from citewiki.operations.ingest.classify import classify
from citewiki.operations.ingest.credentials import without_credentials
from citewiki.operations.ingest.inheritance import with_inherited_restrictions
from citewiki.operations.ingest.reconversion import record_conversions
from citewiki.operations.ingest.restrictions import forget_contents, note_contents
from citewiki.operations.ingest.results import Ingested, SourceOutcome
from citewiki.pipeline.approval.hook import MixedSourcesError
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.commit.run import commit
from citewiki.pipeline.commit.summary import DROPPED, Learned, learned
from citewiki.pipeline.commit.version_diff import edits
from citewiki.pipeline.describe.run import describe
from citewiki.pipeline.documents import ClassifiedDocument, IncomingDocument
from citewiki.pipeline.file.add_source import add_source, keep_original
from citewiki.pipeline.pending_documents import dequeue, enqueue
from citewiki.pipeline.read.run import read_sources
from citewiki.pipeline.run import compile_sources
from citewiki.pipeline.task_runner import PausedError, TaskFailedError, TaskRunner, UnansweredError
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.links import full_title
from citewiki.store import ledger
from citewiki.store.history import log
from citewiki.store.removals import removed_from
from citewiki.store.view import View, view_for_user
from citewiki.store.withheld import note_files
from citewiki.text.plurals import counted

_LONGEST_LOG_LIST = 12


def commit_batch(runner: TaskRunner, arrivals: list[IncomingDocument], result: Ingested) -> None:
    """Plan until no reply is missing. A source that cannot be read fails, and the others go on."""
    runner.work = "ingest"
    arrivals = without_credentials(runner.vault, arrivals)
    arrivals = with_inherited_restrictions(runner.vault, as_before(runner.vault, arrivals))
    queue = Queue(runner)
    if not result.dry_run:
        note_files(runner.vault, {arrival.file: bool(arrival.withheld) for arrival in arrivals})
        note_contents(runner.vault, arrivals)
        restrict_at_once(runner, arrivals, result)
    left = {arrival.origin: arrival for arrival in arrivals}
    refusals: dict[str, str] = {}
    try:
        while left:
            outcomes = _attempt(runner, queue, queue.next(left.values()), result, refusals)
            result.sources += outcomes
            for outcome in outcomes:
                del left[outcome.origin]
            if outcomes and not result.dry_run:
                dequeue(runner.vault, (outcome.origin for outcome in outcomes))
    except PausedError as pause:
        result.pending = pause.reason
        parked = (replace(own, is_agents=own.is_agents or runner.choice.names_agent) for own in left.values())
        enqueue(runner.vault, parked, pause.tasks)
        for origin, arrival in left.items():
            title = arrival.document.metadata.title
            result.sources.append(SourceOutcome(origin, "pending", title=title, warnings=arrival.notes))
        raise


def _attempt(
    runner: TaskRunner,
    queue: Queue,
    arrivals: list[IncomingDocument],
    result: Ingested,
    refusals: dict[str, str],
) -> list[SourceOutcome]:
    """The arrivals whose fate is now known: all of them, or those that failed."""
    try:
        with open_transaction(runner, may_upgrade=not result.dry_run) as transaction:
            admitted = classify(transaction, arrivals)
            runner.attempt = announced(runner.vault, () if result.dry_run else admitted)
            admitted = runner.each(lambda own: describe(transaction, own, refusals), admitted)
            outcomes = _compile(transaction, admitted)
            news = [] if result.dry_run else learned(transaction)
            pages = PageChanges() if result.dry_run else _publish(transaction, admitted, outcomes, news)
    except MixedSourcesError as mixed:
        queue.put_back(own.incoming.origin for own in admitted if own.source.id in mixed.waiting)
        return []
    except AwaitsApprovalError as held:
        result.hold(held.proposal)
        return list(map(_held, outcomes))
    except UnansweredError as unanswered:
        failed: dict[str, SourceOutcome] = {}
        for failure in runner.fetch(unanswered.tasks):
            if failure.task.kind == "describe":
                refusals[failure.task.id] = failure.message
            elif failure.task.kind == "read":
                failed |= _failed(admitted, failure.task.saw, failure.message)
        return list(failed.values())
    except TaskFailedError as error:
        return list(_failed(admitted, error.task.saw, error.reason).values())
    if not result.dry_run:
        forget_contents(runner.vault, arrivals)
        result.add(transaction, pages, news)
    return outcomes


def _failed(
    admitted: list[ClassifiedDocument], saw: tuple[str, ...], reason: str
) -> dict[str, SourceOutcome]:
    """By id, the sources that a failed task saw, or all if it saw none of them."""
    outcomes = {}
    for item in [item for item in admitted if item.source.id in saw] or admitted:
        error = f"{item.incoming.name}: {reason}"
        outcomes[item.source.id] = SourceOutcome(item.incoming.origin, "failed", item.source.id, error=error)
    return outcomes


def _held(outcome: SourceOutcome) -> SourceOutcome:
    return outcome if outcome.state == "unchanged" else replace(outcome, state="pending", text_path=None)


def _compile(transaction: Transaction, admitted: list[ClassifiedDocument]) -> list[SourceOutcome]:
    fresh = [own for own in admitted if own.state != "unchanged"]
    readings = _read(transaction, fresh)
    if reconverted := [document for document in admitted if document.has_only_new_conversion]:
        record_conversions(transaction, reconverted)
    flaws: dict[str, list[str]] = {}
    for own, (reading, own_flaws) in zip(fresh, readings, strict=True):
        flaws[own.source.id] = own_flaws
        transaction.report.progress("Filing", len(flaws), len(fresh))
        _enter(transaction, own, reading)
    if fresh:
        compile_sources(transaction, list(flaws))
    seen = view_for_user(transaction.index, transaction.vault.actor)
    return [_outcome(transaction, seen, own, flaws.get(own.source.id, [])) for own in admitted]


def _enter(transaction: Transaction, own: ClassifiedDocument, reading: Extraction) -> None:
    """A source that was removed comes back to the page in which a person's text stayed."""
    arrival = own.incoming
    if removal := removed_from(transaction.vault, transaction.view, arrival.file, arrival.sha256).get(
        arrival.origin
    ):
        transaction.drop_decision(removal)
    if own.old is None and (left := transaction.view.page(own.source.id)):
        slug = transaction.paths.free_name(PurePosixPath(left.path).stem, "text")
        source = replace(own.source, slug=slug, page=left.path)
        transaction.put_source(SourceRecord(source, reading), own.blocks)
        transaction.put_page(replace(transaction.files.with_user_edits(left), type=SOURCE, of=source.id))
        own = replace(own, source=source, old=source)
    add_source(transaction, own, reading)


def _read(transaction: Transaction, fresh: list[ClassifiedDocument]) -> list[tuple[Extraction, list[str]]]:
    texts = [(own.source, own.blocks) for own in fresh if own.needs_reading]
    read = iter(read_sources(transaction.runner, transaction.schema, texts))
    return [
        next(read) if own.needs_reading else (transaction.source_record(own.source.id).reading, [])
        for own in fresh
    ]


def _publish(
    transaction: Transaction,
    admitted: list[ClassifiedDocument],
    outcomes: list[SourceOutcome],
    news: list[Learned],
) -> PageChanges:
    fresh = [
        (own, outcome) for own, outcome in zip(admitted, outcomes, strict=True) if own.state != "unchanged"
    ]
    if not fresh:
        return _commit_conversions(transaction, admitted)
    # Each piece of news is logged once, under the last source that it rests on.
    position = {own.source.id: number for number, (own, _) in enumerate(fresh)}
    told: list[list[Learned]] = [[] for _ in fresh]
    for item in news:
        told[max((position.get(source, -1) for source in item.sources), default=-1)].append(item)
    entries = []
    for (own, outcome), own_news in zip(fresh, told, strict=True):
        keep_original(transaction, own)
        left_out = len(transaction.report.left_out) if own is fresh[-1][0] else 0
        entries.append(_log_entry(transaction, own, outcome, own_news, left_out))
    title = fresh[0][0].source.metadata.title if len(fresh) == 1 else f"{len(fresh)} sources"
    return commit(transaction, "ingest", title, "".join(entries))


def _commit_conversions(transaction: Transaction, documents: list[ClassifiedDocument]) -> PageChanges:
    count = sum(document.has_only_new_conversion for document in documents)
    if not count:
        return PageChanges()
    title = f"{counted(count, 'source')} converted again"
    return commit(transaction, "ingest", title, log.entry("ingest", title, ["The words are the same."]))


def _outcome(
    transaction: Transaction, seen: View, own: ClassifiedDocument, flaws: list[str]
) -> SourceOutcome:
    view = seen if seen.find_source(own.source.id) else transaction.view
    source = view.source(own.source.id)
    filed: dict[str, list[str]] = {}
    for filing in view.filings_from(source.id):
        filed.setdefault(filing.quote.block, []).append(filing.quote.text)
    sentences = [
        (block.id, text) for block in own.blocks if block.kind != "heading" for text in block.sentences
    ]
    return SourceOutcome(
        own.incoming.origin,
        own.state,
        source.id,
        source.metadata.title,
        source.text_path,
        warnings=(*own.incoming.notes, *own.incoming.document.warnings, *own.warnings, *flaws),
        sentences=len(sentences),
        filed=sum(any(text in quote for quote in filed.get(block, ())) for block, text in sentences),
    )


def _log_entry(
    transaction: Transaction,
    own: ClassifiedDocument,
    outcome: SourceOutcome,
    news: list[Learned],
    left_out: int,
) -> str:
    reader = transaction.source_record(own.source.id).reading.by
    sentences = f"{outcome.sentences} sentence{'s' * (outcome.sentences != 1)}"
    details = [
        f"{outcome.state.capitalize()}. {reader} filed {outcome.filed} of {sentences}.",
        *(
            f"{name}: {text}"
            for name, text in (("Focus", own.incoming.focus), ("Note", own.incoming.note))
            if text
        ),
        *(edits(ledger.blocks(transaction.vault, own.source.id), own.blocks) if own.old else ()),
        *outcome.warnings,
    ]
    # A dropped passage is on no page any more, so the log names every one.
    findings = [str(item) for item in news if item.kind != DROPPED]
    details += findings[:_LONGEST_LOG_LIST]
    if len(findings) > _LONGEST_LOG_LIST:
        details.append(f"And {len(findings) - _LONGEST_LOG_LIST} more, on the pages.")
    details += [str(item) for item in news if item.kind == DROPPED]
    if left_out:
        details.append(f"Statements that this ingest left out as unsupported: {left_out}.")
    return log.entry("ingest", full_title(own.source), details)
