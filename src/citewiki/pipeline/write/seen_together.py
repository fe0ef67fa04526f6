"""Which quotes a `write` task will see together. Its writer then looks for their conflicts."""

from collections.abc import Callable, Sequence

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import audience
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.groups import group_updates
from citewiki.pipeline.write.request import WriteRequest
from citewiki.pipeline.write.run import PageWriter

_Sentence = tuple[str, int]


def seen_together(
    transaction: Transaction, runner: TaskRunner, pages: Sequence[Page]
) -> Callable[[Quote, Quote], bool]:
    """A task sees the sentences of its sources, and what its pages' passages say of those that they cite."""
    writer = PageWriter(transaction, runner, audience(transaction.view, runner))
    citations = writer.citations
    sights: list[set[_Sentence]] = []
    for group in group_updates(citations, writer.updates(pages, catches_up=False)):
        shown = WriteRequest(citations, group).excerpts
        cited = [quote for update in group for candidate in update.revision.old for quote in candidate.quotes]
        sights.append(_sentences(shown) | _sentences(citations.numbers(cited)))

    def are_seen_together(first: Quote, second: Quote) -> bool:
        if not sights or citations.view.hides_any((first.source, second.source)):
            return False
        sentences = _sentences(citations.numbers([first, second]))
        return any(sentences <= sight for sight in sights)

    return are_seen_together


def _sentences(numbers: dict[str, set[int]]) -> set[_Sentence]:
    return {(source, number) for source in numbers for number in numbers[source]}
