"""The pipeline for a batch of converted documents, as one commit."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.access import AwaitsApprovalError
from citewiki.compile.approval.holding import MixedSourcesError
from citewiki.compile.change import Change, changing
from citewiki.compile.desk import Desk, PausedError, TaskFailedError, UnansweredError
from citewiki.compile.learned import DROPPED, Learned, learned
from citewiki.compile.press import PageChanges
from citewiki.compile.publish import publish
from citewiki.ingest.admit import Admitted, admit
from citewiki.ingest.describe import describe
from citewiki.ingest.edits import edits
from citewiki.ingest.enter import enter, keep_original
from citewiki.ingest.gather import Arrival
from citewiki.ingest.inheritance import with_inherited_restrictions
from citewiki.ingest.parking import park, release
from citewiki.ingest.proposing import Queue, announced, as_before, restrict_at_once
from citewiki.ingest.read import read_sources
from citewiki.ingest.restricting import forget_contents, note_contents
from citewiki.ingest.results import Ingested, SourceOutcome
from citewiki.ingest.withholding import without_credentials
from citewiki.pages.links import full_title
from citewiki.pipeline.run import compile_sources
from citewiki.records.pages import SOURCE
from citewiki.records.sources import Dossier, Reading
from citewiki.store import ledger, log
from citewiki.store.removals import removed_from
from citewiki.store.view import View, restricted
from citewiki.store.withheld import note_files

_LONGEST_LOG_LIST = 12


def land(desk: Desk, arrivals: list[Arrival], result: Ingested) -> None:
    """Plan until no reply is missing. A source that cannot be read fails, and the others go on."""
    desk.work = "ingest"
    arrivals = without_credentials(desk.vault, arrivals)
    arrivals = with_inherited_restrictions(desk.vault, as_before(desk.vault, arrivals))
    queue = Queue(desk)
    if not result.dry_run:
        note_files(desk.vault, {arrival.file: bool(arrival.withheld) for arrival in arrivals})
        note_contents(desk.vault, arrivals)
        restrict_at_once(desk, arrivals, result)
    left = {arrival.origin: arrival for arrival in arrivals}
    refusals: dict[str, str] = {}
    try:
        while left:
            outcomes = _attempt(desk, queue, queue.next(left.values()), result, refusals)
            result.sources += outcomes
            for outcome in outcomes:
                del left[outcome.origin]
            if outcomes and not result.dry_run:
                release(desk.vault, (outcome.origin for outcome in outcomes))
    except PausedError as pause:
        result.pending = pause.reason
        parked = (replace(own, is_agents=own.is_agents or desk.choice.names_agent) for own in left.values())
        park(desk.vault, parked, pause.tasks)
        for origin, arrival in left.items():
            title = arrival.document.metadata.title
            result.sources.append(SourceOutcome(origin, "pending", title=title, warnings=arrival.notes))
        raise


def _attempt(
    desk: Desk, queue: Queue, arrivals: list[Arrival], result: Ingested, refusals: dict[str, str]
) -> list[SourceOutcome]:
    """The arrivals whose fate is now known: all of them, or those that failed."""
    try:
        with changing(desk, may_upgrade=not result.dry_run) as change:
            admitted = admit(change, arrivals)
            desk.attempt = announced(desk.vault, () if result.dry_run else admitted)
            admitted = desk.each(lambda own: describe(change, own, refusals), admitted)
            outcomes = _compile(change, admitted)
            news = [] if result.dry_run else learned(change)
            pages = PageChanges() if result.dry_run else _publish(change, admitted, outcomes, news)
    except MixedSourcesError as mixed:
        queue.put_back(own.arrival.origin for own in admitted if own.source.id in mixed.waiting)
        return []
    except AwaitsApprovalError as held:
        result.hold(held.proposal)
        return list(map(_held, outcomes))
    except UnansweredError as unanswered:
        failed: dict[str, SourceOutcome] = {}
        for failure in desk.fetch(unanswered.tasks):
            if failure.task.kind == "describe":
                refusals[failure.task.id] = failure.message
            elif failure.task.kind == "read":
                failed |= _failed(admitted, failure.task.saw, failure.message)
        return list(failed.values())
    except TaskFailedError as error:
        return list(_failed(admitted, error.task.saw, error.reason).values())
    if not result.dry_run:
        forget_contents(desk.vault, arrivals)
        result.add(change, pages, news)
    return outcomes


def _failed(admitted: list[Admitted], saw: tuple[str, ...], reason: str) -> dict[str, SourceOutcome]:
    """By id, the sources that a failed task saw, or all if it saw none of them."""
    outcomes = {}
    for item in [item for item in admitted if item.source.id in saw] or admitted:
        error = f"{item.arrival.name}: {reason}"
        outcomes[item.source.id] = SourceOutcome(item.source.origin, "failed", item.source.id, error=error)
    return outcomes


def _held(outcome: SourceOutcome) -> SourceOutcome:
    return outcome if outcome.state == "unchanged" else replace(outcome, state="pending", text_path=None)


def _compile(change: Change, admitted: list[Admitted]) -> list[SourceOutcome]:
    fresh = [own for own in admitted if own.state != "unchanged"]
    readings = _read(change, fresh)
    flaws: dict[str, list[str]] = {}
    for own, (reading, own_flaws) in zip(fresh, readings, strict=True):
        flaws[own.source.id] = own_flaws
        change.desk.report("Filing", len(flaws), len(fresh))
        _enter(change, own, reading)
    if fresh:
        compile_sources(change, list(flaws))
    seen = restricted(change.index, change.vault.actor)
    return [_outcome(change, seen, own, flaws.get(own.source.id, [])) for own in admitted]


def _enter(change: Change, own: Admitted, reading: Reading) -> None:
    """A source that was removed comes back to the page in which a person's text stayed."""
    arrival = own.arrival
    if removal := removed_from(change.vault, change.view, arrival.file, arrival.sha256).get(arrival.origin):
        change.drop_decision(removal)
    if own.old is None and (left := change.view.page(own.source.id)):
        slug = change.free_name(PurePosixPath(left.path).stem, "text")
        source = replace(own.source, slug=slug, page=left.path)
        change.put_source(Dossier(source, reading), own.blocks)
        change.put_page(replace(change.with_personal(left), type=SOURCE, of=source.id))
        own = replace(own, source=source, old=source)
    enter(change, own, reading)


def _read(change: Change, fresh: list[Admitted]) -> list[tuple[Reading, list[str]]]:
    texts = [(own.source, own.blocks) for own in fresh if own.needs_reading]
    read = iter(read_sources(change.desk, change.schema, texts))
    return [next(read) if own.needs_reading else (change.dossier(own.source.id).reading, []) for own in fresh]


def _publish(
    change: Change, admitted: list[Admitted], outcomes: list[SourceOutcome], news: list[Learned]
) -> PageChanges:
    fresh = [
        (own, outcome) for own, outcome in zip(admitted, outcomes, strict=True) if own.state != "unchanged"
    ]
    if not fresh:
        return PageChanges()
    # Each piece of news is logged once, under the last source that it rests on.
    position = {own.source.id: number for number, (own, _) in enumerate(fresh)}
    told: list[list[Learned]] = [[] for _ in fresh]
    for item in news:
        told[max((position.get(source, -1) for source in item.sources), default=-1)].append(item)
    entries = []
    for (own, outcome), own_news in zip(fresh, told, strict=True):
        keep_original(change, own)
        left_out = len(change.left_out) if own is fresh[-1][0] else 0
        entries.append(_log_entry(change, own, outcome, own_news, left_out))
    title = fresh[0][0].source.metadata.title if len(fresh) == 1 else f"{len(fresh)} sources"
    return publish(change, "ingest", title, "".join(entries))


def _outcome(change: Change, seen: View, own: Admitted, flaws: list[str]) -> SourceOutcome:
    view = seen if seen.find_source(own.source.id) else change.view
    source = view.source(own.source.id)
    filed: dict[str, list[str]] = {}
    for filing in view.filed_from(source.id):
        filed.setdefault(filing.quote.block, []).append(filing.quote.text)
    sentences = [
        (block.id, text) for block in own.blocks if block.kind != "heading" for text in block.sentences
    ]
    return SourceOutcome(
        source.origin,
        own.state,
        source.id,
        source.metadata.title,
        source.text_path,
        warnings=(*own.arrival.notes, *own.arrival.document.warnings, *own.warnings, *flaws),
        sentences=len(sentences),
        filed=sum(any(text in quote for quote in filed.get(block, ())) for block, text in sentences),
    )


def _log_entry(
    change: Change, own: Admitted, outcome: SourceOutcome, news: list[Learned], left_out: int
) -> str:
    reader = change.dossier(own.source.id).reading.by
    sentences = f"{outcome.sentences} sentence{'s' * (outcome.sentences != 1)}"
    details = [
        f"{outcome.state.capitalize()}. {reader} filed {outcome.filed} of {sentences}.",
        *(
            f"{name}: {text}"
            for name, text in (("Focus", own.arrival.focus), ("Note", own.arrival.note))
            if text
        ),
        *(edits(ledger.blocks(change.vault, own.source.id), own.blocks) if own.old else ()),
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
