"""`refresh`: redo what the current model, prompts and schema would do differently, and nothing else."""

from functools import partial

from citewiki import builtin
from citewiki.compile.change import Change
from citewiki.compile.desk import TaskFailedError
from citewiki.compile.reconcile import reconcile
from citewiki.ingest.enter import enter_reading
from citewiki.ingest.read import read_sources, read_tasks
from citewiki.pipeline.run import file_sources, report_waiting
from citewiki.pipeline.write.pages import write_pages
from citewiki.pipeline.write.rejudging import judge_unread
from citewiki.pipeline.write.updates import brief_for, without_models_prose
from citewiki.records.pages import QUERY, Page
from citewiki.records.sources import Source
from citewiki.records.statements import BY_PERSON
from citewiki.store import conflicts, ledger

_ROUNDS = 4
"""A busy page takes in a capped number of claims in each."""


def refresh(change: Change) -> None:
    stale = [source for source in change.view.sources() if _needs_reading(change, source)]
    texts = {source.id: ledger.blocks(change.vault, source.id) for source in stale}
    read = partial(read_sources, change.desk, change.schema)
    readings = change.desk.isolating_failures(read, [(source, texts[source.id]) for source in stale])
    for source, result in zip(stale, readings, strict=True):
        if isinstance(result, TaskFailedError):
            change.note_failure(source.page_path, result)
            del texts[source.id]
            continue
        reading, flaws = result
        enter_reading(change, source, texts[source.id], reading)
        change.warnings += flaws
    file_sources(change, list(texts))
    reconcile(change, list(texts), capped=False)
    if change.desk.has_model("reconcile"):
        guessed = (own for own in conflicts.every(change.view) if own.by == builtin.NAME)
        reconcile(change, sorted({own.sides[-1].source for own in guessed} - texts.keys()))

    judge_unread(change)
    pages = [page for page in change.view.pages() if page.type != QUERY]
    outdated = [change.with_personal(page) for page in pages if _is_outdated(change, page)]
    for page in outdated:
        change.put_page(without_models_prose(page))
    waiting = write_pages(change, (page.id for page in pages))
    for _ in range(_ROUNDS - 1):
        waiting = waiting and write_pages(change, waiting)
    report_waiting(change, waiting)
    for page in outdated:
        if (now := change.view.page(page.id)) and now.statements == without_models_prose(page).statements:
            change.put_page(page)
    change.dirty |= set(change.index.column("SELECT id FROM pages"))


def _needs_reading(change: Change, source: Source) -> bool:
    """`builtin` never replaces a model's reading."""
    reading, desk = change.dossier(source.id).reading, change.desk
    if desk.has_model("read") and builtin.NAME in reading.by.split(", "):
        return True
    if not desk.has_model("read") and reading.by != builtin.NAME:
        return False
    tasks = read_tasks(desk, change.schema, source, ledger.blocks(change.vault, source.id))
    return reading.replies != tuple(desk.reply_id(task) for task, _ in tasks)


def _is_outdated(change: Change, page: Page) -> bool:
    has_prose = any(statement.by != BY_PERSON for statement in page.statements)
    is_theirs = bool(page.statements) and not has_prose
    return (
        change.desk.has_model("write")
        and bool(page.offered)
        and not is_theirs
        and page.brief != brief_for(change, page)
    )
