"""The pipeline for a batch of converted documents, as one commit."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.compile.change import Change, changing
from citewiki.compile.desk import Desk, UnansweredError
from citewiki.compile.link import link_names
from citewiki.compile.publish import PageChanges, publish
from citewiki.compile.reconcile import reconcile
from citewiki.compile.retract import follow_source
from citewiki.compile.settle import settle_subjects
from citewiki.compile.write import write_pages
from citewiki.ingest.admit import Admitted, admit
from citewiki.ingest.gather import Arrival
from citewiki.ingest.read import read_source
from citewiki.ingest.results import Ingested, SourceOutcome
from citewiki.pages.links import full_title
from citewiki.records.pages import SOURCE, Page
from citewiki.records.sources import Dossier, Reading
from citewiki.store import log


def land(desk: Desk, arrivals: list[Arrival], result: Ingested) -> None:
    """Plan until no reply is missing. A task that fails takes out the arrivals that it saw."""
    while arrivals:
        try:
            with changing(desk) as change:
                admitted = admit(change, arrivals)
                outcomes, pages = _compile(change, admitted)
        except UnansweredError as unanswered:
            for failure in desk.fetch(unanswered.tasks):
                struck = [own for own in admitted if own.source.id in failure.task.saw] or admitted
                for own in struck:
                    if own.arrival in arrivals:
                        arrivals = [arrival for arrival in arrivals if arrival is not own.arrival]
                        error = f"{own.arrival.name}: {failure.message}"
                        result.sources.append(
                            SourceOutcome(own.source.origin, "failed", own.source.id, error=error)
                        )
        else:
            result.sources += outcomes
            result.add_pages(pages)
            result.left_out += change.left_out
            result.warnings += change.warnings
            return


def _compile(change: Change, admitted: list[Admitted]) -> tuple[list[SourceOutcome], PageChanges]:
    fresh = [own for own in admitted if own.state != "unchanged"]
    if not fresh:
        return [_outcome(change, own, []) for own in admitted], PageChanges()
    ids = [own.source.id for own in fresh]
    readings = change.desk.each(lambda item: _read(change, *item, len(fresh)), enumerate(fresh))
    for done, (own, (reading, _)) in enumerate(zip(fresh, readings, strict=True)):
        change.desk.report("Filing", done, len(fresh))
        _enter(change, own, reading)
    change.filer.finish()
    link_names(change, ids)
    for source in ids:
        follow_source(change, source)
    subjects = settle_subjects(change)
    reconcile(change, ids)
    write_pages(change, [*subjects, *ids])

    flaws = {source: own for source, (_, own) in zip(ids, readings, strict=True)}
    outcomes = [_outcome(change, own, flaws.get(own.source.id, [])) for own in admitted]
    for own in fresh:
        _keep_original(change, own)
    entries = "".join(_log_entry(change, outcome) for outcome in outcomes if outcome.state != "unchanged")
    title = fresh[0].source.metadata.title if len(fresh) == 1 else f"{len(fresh)} sources"
    return outcomes, publish(change, "ingest", title, entries)


def _read(change: Change, done: int, own: Admitted, total: int) -> tuple[Reading, list[str]]:
    change.desk.report("Reading", done, total)
    if not own.needs_reading:
        return change.dossier(own.source.id).reading, []
    return read_source(change.desk, change.schema, own.source, own.blocks)


def _enter(change: Change, own: Admitted, reading: Reading) -> None:
    source, about = own.source, own.source.metadata
    if own.old is None:
        is_file = not own.arrival.document.part and "://" not in source.origin
        name = PurePosixPath(own.arrival.name).stem if is_file else about.title
        source = replace(source, slug=change.free_name(name, "wiki/sources", "text"))
    named = {naming.name for naming in reading.subjects}
    joins = tuple(join for join in change.dossier(source.id).joins if join.name in named) if own.old else ()
    change.put_source(Dossier(source, reading, joins), own.blocks)
    page = change.view.page(source.id) or Page(source.id, SOURCE, source.page_path, "", of=source.id)
    change.put_page(
        replace(page, title=about.title, aliases=tuple(filter(None, (about.label, *about.aliases))))
    )


def _keep_original(change: Change, own: Admitted) -> None:
    version = own.source.versions[-1]
    is_kept = version.path in change.journal.digests or change.vault.file(version.path).exists()
    if version.sha256 == own.arrival.sha256 and not is_kept:
        change.journal.write(version.path, own.arrival.data, expected="")
    if own.source.origin.startswith("raw/") and (change.vault.root / own.source.origin).is_file():
        change.journal.originals.append(own.source.origin)


def _outcome(change: Change, own: Admitted, flaws: list[str]) -> SourceOutcome:
    source = change.view.source(own.source.id)
    filed: dict[str, list[str]] = {}
    for filing in change.view.filed_from(source.id):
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
        warnings=(*own.arrival.document.warnings, *flaws),
        sentences=len(sentences),
        filed=sum(any(text in quote for quote in filed.get(block, ())) for block, text in sentences),
    )


def _log_entry(change: Change, outcome: SourceOutcome) -> str:
    source = change.view.source(outcome.id or "")
    reader = change.dossier(source.id).reading.by
    detail = f"{outcome.state.capitalize()}. {reader} filed {outcome.filed} of {outcome.sentences} sentences."
    return log.entry("ingest", full_title(source), [detail, *outcome.warnings])
