"""Putting sources and their readings into the transaction, and finding the pages that they bear on."""

from collections.abc import Mapping, Sequence

from citewiki import search
from citewiki.pipeline.documents import ClassifiedDocument
from citewiki.pipeline.file.add_source import add_source, keep_original
from citewiki.pipeline.file.conversions import record_conversions
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.retract import update_citations
from citewiki.pipeline.read.run import ReadResult
from citewiki.pipeline.transaction import Transaction


def file_documents(
    transaction: Transaction, documents: Sequence[ClassifiedDocument], readings: Mapping[str, ReadResult]
) -> list[str]:
    """Add each new or changed document as a source, and return the ids of those sources."""
    reconverted = [document for document in documents if document.has_only_new_conversion]
    if reconverted:
        record_conversions(transaction, reconverted)
    changed = [document for document in documents if document.is_changed]
    for number, document in enumerate(changed, 1):
        transaction.report.progress("Filing", number, len(changed))
        add_source(transaction, document, readings[document.source.id].extraction)
    source_ids = [document.source.id for document in changed]
    if source_ids:
        index_sources(transaction, source_ids)
    return source_ids


def index_sources(transaction: Transaction, source_ids: Sequence[str]) -> None:
    """Make the sources searchable, and file the sentences of all sources under the names that they hold."""
    for done, source_id in enumerate(source_ids):
        transaction.report.progress("Indexing", done, len(source_ids))
        search.enter(transaction.index, source_id)
    transaction.report.progress("Linking")
    transaction.filer.finish()


def assign_pages(transaction: Transaction, source_ids: Sequence[str]) -> list[str]:
    """Give each subject its page, once names are linked. Return the pages that the sources bear on."""
    citing_pages: list[str] = []
    for source_id in source_ids:
        citing_pages += update_citations(transaction, source_id)
    return [*update_subject_pages(transaction), *citing_pages]


def keep_originals(transaction: Transaction, documents: Sequence[ClassifiedDocument]) -> None:
    """Stage a copy of each new or changed document's file, and of its images."""
    for document in documents:
        if document.is_changed:
            keep_original(transaction.vault, transaction.journal, document)
