"""`refresh`: redo what the current model, prompts and schema would do differently, and nothing else."""

from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Source
from citewiki.core.records.statements import BY_PERSON
from citewiki.llm.backends import builtin
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.rejudge import judge_unread
from citewiki.pipeline.file.add_source import put_extraction
from citewiki.pipeline.file.run import assign_pages, index_sources
from citewiki.pipeline.link.run import link_names
from citewiki.pipeline.read.run import read_sources
from citewiki.pipeline.read.task import read_tasks
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.input.updates import brief_for, without_models_prose
from citewiki.pipeline.write.run import waiting_warnings, write_pages
from citewiki.store import ledger
from citewiki.store.queries import conflicts
from citewiki.store.queries.pages import all_page_ids
from citewiki.store.schema import Schema
from citewiki.store.view import View

_ROUNDS = 4
"""A busy page takes in a capped number of claims in each."""


def refresh(transaction: Transaction, runner: TaskRunner) -> None:
    stale = [source for source in transaction.view.sources() if _needs_reading(transaction, runner, source)]
    texts = {source.id: ledger.blocks(transaction.vault, source.id) for source in stale}
    readings = read_sources(runner, transaction.schema, [(source, texts[source.id]) for source in stale])
    for source, result in zip(stale, readings, strict=True):
        if isinstance(result, TaskFailedError):
            transaction.note_failure(source.page_path, result)
            del texts[source.id]
            continue
        put_extraction(transaction, source, texts[source.id], result.extraction)
        transaction.report.warnings.extend(result.warnings)
    index_sources(transaction, list(texts))
    link_names(transaction, runner, list(texts))
    assign_pages(transaction, list(texts))
    reconcile(transaction, runner, list(texts), capped=False)
    if runner.has_model("reconcile"):
        guessed = (own for own in conflicts.find_all(transaction.view) if own.by == builtin.NAME)
        reconcile(transaction, runner, sorted({own.sides[-1].source for own in guessed} - texts.keys()))

    judge_unread(transaction, runner)
    pages = [page for page in transaction.view.pages() if page.type != QUERY]
    outdated = [
        transaction.files.with_user_edits(page)
        for page in pages
        if _is_outdated(transaction.schema, transaction.view, runner, page)
    ]
    for page in outdated:
        transaction.put_page(without_models_prose(page))
    waiting = write_pages(transaction, runner, (page.id for page in pages))
    for _ in range(_ROUNDS - 1):
        waiting = waiting and write_pages(transaction, runner, waiting)
    transaction.report.warnings.extend(waiting_warnings(waiting))
    for page in outdated:
        if (now := transaction.view.page(page.id)) and now.statements == without_models_prose(
            page
        ).statements:
            transaction.put_page(page)
    transaction.mark_dirty(all_page_ids(transaction.index))


def _needs_reading(transaction: Transaction, runner: TaskRunner, source: Source) -> bool:
    """`builtin` never replaces a model's reading."""
    reading = transaction.source_record(source.id).reading
    if runner.has_model("read") and builtin.NAME in reading.by.split(", "):
        return True
    if not runner.has_model("read") and reading.by != builtin.NAME:
        return False
    tasks = read_tasks(runner, transaction.schema, source, ledger.blocks(transaction.vault, source.id))
    return reading.replies != tuple(runner.reply_id(task) for task, _ in tasks)


def _is_outdated(schema: Schema, view: View, runner: TaskRunner, page: Page) -> bool:
    has_prose = any(statement.by != BY_PERSON for statement in page.statements)
    is_theirs = bool(page.statements) and not has_prose
    return (
        runner.has_model("write")
        and bool(page.offered)
        and not is_theirs
        and page.brief != brief_for(view, schema, page, runner.routing.model_name("write"))
    )
