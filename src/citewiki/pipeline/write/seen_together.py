"""Which quotes a `write` task will see together. Its writer then looks for their conflicts."""

from collections.abc import Callable, Sequence

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.input.excerpts import Excerpts
from citewiki.pipeline.write.input.groups import group_updates
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.input.updates import PageUpdate
from citewiki.pipeline.write.writer import AudienceWriter

_Sentence = tuple[str, int]
"""A source's id, and a sentence's number."""


def seen_together(
    transaction: Transaction, runner: TaskRunner, pages: Sequence[Page]
) -> Callable[[Quote, Quote], bool]:
    """Return a function that says whether one of the tasks for these pages sees both quotes."""
    writer = AudienceWriter(transaction, runner, audience(transaction.view, runner))
    citations = writer.citations
    groups = group_updates(citations, writer.find_updates(pages, catches_up=False))
    sentences_by_task = [_seen_sentences(citations, group) for group in groups]

    def are_seen_together(first: Quote, second: Quote) -> bool:
        if not sentences_by_task or citations.view.hides_any((first.source, second.source)):
            return False
        sentences = _flatten(citations.numbers([first, second]))
        return any(sentences <= seen for seen in sentences_by_task)

    return are_seen_together


def _seen_sentences(citations: Citations, group: Sequence[PageUpdate]) -> set[_Sentence]:
    """A task sees its excerpts, and what the passages of its pages say of the sentences that they cite."""
    excerpts = WriteRequest(citations, group).excerpts
    cited_quotes: list[Quote] = []
    for update in group:
        for candidate in update.revision.old:
            cited_quotes += candidate.quotes
    return _flatten(excerpts) | _flatten(citations.numbers(cited_quotes))


def _flatten(excerpts: Excerpts) -> set[_Sentence]:
    sentences: set[_Sentence] = set()
    for source_id, numbers in excerpts.items():
        sentences.update((source_id, number) for number in numbers)
    return sentences
