"""Storing a new conversion of a source whose words have stayed the same."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.sources import Claim, Quote
from citewiki.pipeline.documents import ClassifiedDocument
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.retract import update_citations
from citewiki.pipeline.transaction import Transaction
from citewiki.text.quotes import relocate, sentence_quotes


def record_conversions(transaction: Transaction, documents: Sequence[ClassifiedDocument]) -> None:
    """Store new conversions whose words are the same as before. This asks no model."""
    for document in documents:
        record = transaction.source_record(document.source.id)
        reading = replace(record.reading, claims=_relocated(record.reading.claims, document))
        record = replace(record, source=document.source, reading=reading)
        transaction.put_searchable_source(record, document.blocks)
    transaction.filer.finish()
    for document in documents:
        update_citations(transaction, document.source.id)
    update_subject_pages(transaction)


def _relocated(claims: Sequence[Claim], document: ClassifiedDocument) -> tuple[Claim, ...]:
    sentences: dict[str, list[Quote]] = defaultdict(list)
    for sentence in sentence_quotes(document.source.id, document.blocks):
        sentences[sentence.block].append(sentence)
    relocated = []
    for claim in claims:
        quote = relocate(claim.quote, sentences[claim.quote.block]) or claim.quote
        relocated.append(replace(claim, quote=quote))
    return tuple(relocated)
