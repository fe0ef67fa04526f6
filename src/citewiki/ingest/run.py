"""`ingest`: files, folders, or what changed in `raw/`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from citewiki.compile.desk import Desk, PausedError
from citewiki.compile.opening import reading
from citewiki.ingest.gather import Arrival, Steering, list_files, load
from citewiki.ingest.land import land, waiting
from citewiki.ingest.rehearsal import Rehearsal
from citewiki.ingest.results import Ingested, Skipped, SourceOutcome
from citewiki.schema import load_schema

_BATCH_SOURCES, _BATCH_BYTES, _BATCH_SENTENCES = 2_000, 150 << 20, 100_000
"""A larger ingest makes several commits, which bounds its memory."""


def ingest(desk: Desk, paths: Sequence[Path], steering: Steering) -> Ingested:
    """With no path: what changed in `raw/`, and what an earlier run left waiting."""
    load_schema(desk.vault.root)
    result, raw = Ingested(dry_run=isinstance(desk, Rehearsal)), desk.vault.root / "raw"
    raw.mkdir(exist_ok=True)
    for batch in _batches(desk, paths or [raw], steering, result):
        with suppress(PausedError):
            land(desk, batch, result)
    if not paths:
        seen = {outcome.origin for outcome in result.sources}
        with suppress(PausedError):
            land(desk, [own for own in waiting(desk.vault).all() if own.origin not in seen], result)
        result.warnings += _missing(desk)
    result.sources.sort(key=lambda outcome: outcome.origin)
    result.close(desk)
    return result


def _batches(
    desk: Desk, paths: Sequence[Path], steering: Steering, result: Ingested
) -> Iterator[list[Arrival]]:
    found = list(dict.fromkeys(list_files(desk.vault, paths)))
    done = 0
    while done < len(found):
        batch: list[Arrival] = []
        size = sentences = 0
        with reading(desk.vault) as view:
            while (
                done < len(found)
                and len(batch) < _BATCH_SOURCES
                and size < _BATCH_BYTES
                and sentences < _BATCH_SENTENCES
            ):
                desk.report("Converting", done, len(found))
                item = found[done]
                for loaded in load(view, desk.vault, item, steering) if isinstance(item, Path) else [item]:
                    if isinstance(loaded, Skipped):
                        result.skipped.append(loaded)
                    elif isinstance(loaded, SourceOutcome):
                        result.sources.append(loaded)
                    else:
                        batch.append(loaded)
                        size += len(loaded.data)
                        sentences += sum(len(block.sentences) for block in loaded.document.blocks)
                done += 1
        yield batch


def _missing(desk: Desk) -> list[str]:
    with reading(desk.vault) as view:
        return [
            f"{source.origin} is gone. The source stays, and its copy is {source.versions[-1].path}."
            for source in view.sources()
            if source.origin.startswith("raw/") and desk.vault.has_lost(source.origin)
        ]
