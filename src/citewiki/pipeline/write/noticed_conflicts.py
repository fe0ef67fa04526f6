"""Recording the conflicts that a writer lists in its reply."""

from citewiki.core.records.sources import Quote
from citewiki.grounding.markdown.marks import read_references
from citewiki.grounding.markdown.numbering import restore_brackets
from citewiki.pipeline.citations import CitationError, Citations
from citewiki.pipeline.reconcile.run import record_noticed
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.process_reply import WriteResult
from citewiki.pipeline.write.reply import NoticedConflict


def record_noticed_conflicts(transaction: Transaction, result: WriteResult) -> None:
    """The transaction must have the view of the writer's audience."""
    for conflict in result.reply.conflicts:
        try:
            answers = _quotes_by_answer(result.request.citations, conflict)
        except CitationError as error:
            transaction.report.warnings.append(f"A conflict that the writer noticed was left out: {error}.")
            continue
        record_noticed(
            transaction,
            question=restore_brackets(conflict.question),
            answers=answers,
            holds=conflict.holds - 1 if conflict.holds else None,
            grounds=conflict.grounds,
            by=result.author.name,
            saw=result.author.saw,
        )


def _quotes_by_answer(citations: Citations, conflict: NoticedConflict) -> list[list[Quote]]:
    answers = []
    for text in conflict.answers:
        references, _ = read_references(text.strip("[] "))
        if not references:
            raise CitationError("one of its answers is no citation")
        answers.append(citations.quotes(references))
    distinct_answers = {frozenset(quotes) for quotes in answers}
    if len(distinct_answers) < 2:
        raise CitationError("it has fewer than two answers")
    return answers
