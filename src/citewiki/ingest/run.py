"""`ingest`: files, folders, addresses, or what changed in `raw/`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike

from citewiki import encoders, search
from citewiki.compile.desk import Desk, PausedError
from citewiki.compile.opening import reading
from citewiki.ingest.converting import Converter, privacy_test
from citewiki.ingest.following import list_inboxes, record_named
from citewiki.ingest.gather import Arrival, Steering, Upload
from citewiki.ingest.inputs import Input, LocalFile
from citewiki.ingest.land import land
from citewiki.ingest.listing import list_inputs
from citewiki.ingest.loading import Loader
from citewiki.ingest.parking import release_outdated, waiting
from citewiki.ingest.proposing import without_rejected
from citewiki.ingest.receipts import write_receipts
from citewiki.ingest.rehearsal import Rehearsal
from citewiki.ingest.restricting import Restrictions, note_restrictions, parked_restrictions
from citewiki.ingest.results import Ingested, Report
from citewiki.schema import load_schema
from citewiki.store.view import View
from citewiki.store.withheld import has_withheld_original
from citewiki.workers import open_crew, scheduler_host

_BATCH_BYTES, _BATCH_SENTENCES = 150 << 20, 100_000
"""A larger ingest makes several commits, which bounds its memory."""
_SMALLEST_BATCH, _LARGEST_BATCH = 2_000, 8_000

Target = str | PathLike[str] | Upload
Found = Sequence[Input | Upload | Report]


def ingest(desk: Desk, paths: Sequence[Target], steering: Steering, scheduler: str | None = None) -> Ingested:
    """With no path: what changed in `raw/`, and what an earlier run left waiting."""
    load_schema(desk.vault.root)
    result = Ingested(dry_run=isinstance(desk, Rehearsal))
    if scheduler is not None:
        desk.outbound.check(scheduler_host(scheduler))
    with open_crew(scheduler) as desk.crew:
        found = list_inputs(desk.vault, paths) if paths else list_inboxes(desk.vault)
        if not result.dry_run:
            found += record_named(desk.vault, paths, found)
        take_in(desk, found, steering, result, takes_back=bool(paths))
        if not paths:
            seen = {outcome.origin for outcome in result.sources}
            with suppress(PausedError):
                land(desk, [own for own in waiting(desk.vault).all() if own.origin not in seen], result)
            result.warnings += _missing(desk)
        result.warnings += _embed(desk)
    result.sources.sort(key=lambda outcome: outcome.origin)
    result.close(desk)
    return result


def take_in(desk: Desk, found: Found, steering: Steering, result: Ingested, *, takes_back: bool) -> None:
    named = _named(desk, found) if takes_back else None
    if not result.dry_run:
        note_restrictions(desk.vault, found, steering)
    for batch in _batches(desk, found, steering, result, takes_back):
        with suppress(PausedError):
            land(desk, without_rejected(desk.vault, batch, named, result), result)
        _remember_parts(desk, batch, result)
        desk.forget_rulings()


def _named(desk: Desk, found: Found) -> set[str]:
    """The files that the user named one by one."""
    return {desk.vault.origin(own.path) for own in found if isinstance(own, LocalFile) and own.named}


def _batches(
    desk: Desk, found: Found, steering: Steering, result: Ingested, takes_back: bool
) -> Iterator[list[Arrival]]:
    done, converter, parked = 0, Converter(desk.crew, steering), parked_restrictions(desk.vault)
    while done < len(found):
        batch: list[Arrival] = []
        size = sentences = 0
        with reading(desk.vault) as view:
            loader = Loader(desk.vault, view, steering, takes_back=takes_back)
            earlier = Restrictions(desk.vault, view, parked)
            is_private = privacy_test(desk, view, steering, earlier.is_marked)
            loaded = converter.load(loader, found[done:], is_private)
            most = _batch_size(view, len(found) - done)
            while (
                done < len(found)
                and len(batch) < most
                and size < _BATCH_BYTES
                and sentences < _BATCH_SENTENCES
            ):
                desk.report("Converting", done, len(found))
                arrivals = _arrivals(next(loaded), result)
                batch += map(earlier.apply, arrivals)
                size += sum({own.sha256: len(own.data) for own in arrivals}.values())
                size += sum(len(image.data) for own in arrivals for image in own.document.images)
                sentences += sum(len(block.sentences) for own in arrivals for block in own.document.blocks)
                done += 1
        if not result.dry_run:
            release_outdated(desk.vault, loader.digests)
        yield batch


def _batch_size(view: View, left: int) -> int:
    """A batch renders most pages of a wiki's common subjects again, so it grows, and leaves no small rest."""
    size = max(view.tally("language").total() // 4, _SMALLEST_BATCH)
    return min(left if size < left < 1.5 * size else size, _LARGEST_BATCH)


def _arrivals(of_item: list[Arrival | Report], result: Ingested) -> list[Arrival]:
    arrivals = []
    for loaded in of_item:
        if isinstance(loaded, Arrival):
            arrivals.append(loaded)
        else:
            result.take(loaded)
    return arrivals


def _remember_parts(desk: Desk, batch: list[Arrival], result: Ingested) -> None:
    if not result.dry_run and any(arrival.document.part for arrival in batch):
        landed = {own.origin for own in result.sources if own.state not in ("failed", "pending")}
        with reading(desk.vault) as view:
            write_receipts(desk.vault, view, batch, landed)


def _embed(desk: Desk) -> list[str]:
    """On one machine this would take many times as long as the ingest, so it is left to searches."""
    if not (desk.crew.cluster and encoders.is_installed()):
        return []
    with reading(desk.vault) as view:
        report = partial(desk.report, "Embedding")
        return search.embed_on(desk.crew.cluster, desk.vault, view, desk.outbound.is_private, report)


def _missing(desk: Desk) -> list[str]:
    with reading(desk.vault) as view:
        return [
            f"{source.origin} is gone. The source stays, and its copy is {source.versions[-1].path}."
            for source in view.sources()
            if desk.vault.layout.is_source(source.origin) and desk.vault.has_lost(source.origin)
            if not has_withheld_original(source)
        ]
