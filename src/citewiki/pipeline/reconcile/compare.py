"""Asking about groups of quotes, with one further round in which a model gets the text that it asked for."""

from collections.abc import Iterator, Sequence
from functools import partial

from citewiki.core.records.sources import Quote
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.reconcile.groups import Group, count_shared, oldest_first
from citewiki.pipeline.reconcile.neighbours import Neighbours
from citewiki.pipeline.reconcile.reply import MoreWanted, ReconcileReply
from citewiki.pipeline.reconcile.task import GroupResult, quote_length, reconcile_task
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import join_sentences

_TASK_CHARACTERS = 24_000
_MOST_REQUESTS = 3
_MOST_SEARCHES = 2
_HITS_PER_SEARCH = 2
_SENTENCES_AROUND = 4
_LONGEST_SECTION = 900


def compare_groups(transaction: Transaction, runner: TaskRunner, groups: list[Group]) -> list[GroupResult]:
    """Return what `reconcile` tasks find in each group. Nothing is recorded yet."""
    view = transaction.view
    groups = [oldest_first(view, group) for group in groups]
    groups.sort(key=lambda group: group[-1].source)
    if runner.has_model("reconcile"):
        groups = [_with_holding_answers(view, group) for group in groups]
    results = [GroupResult(group) for group in groups]
    runner.map(partial(_compare_batch, transaction, runner), list(_batches(results)))
    return results


def _with_holding_answers(view: View, group: Group) -> Group:
    """Add the answer that holds in a known conflict, so that a model can say which quotes agree with it."""
    quotes = list(group)
    for conflict in conflicts.touching(view, group):
        holding = conflict.holding
        if holding and not conflicts.is_given_by(holding, quotes):
            quotes.append(holding.quotes[0])
    return oldest_first(view, quotes)


def _batches(results: list[GroupResult]) -> Iterator[list[GroupResult]]:
    batch: list[GroupResult] = []
    length = 0
    for result in results:
        if length > _TASK_CHARACTERS:
            yield batch
            batch = []
            length = 0
        batch.append(result)
        length += sum(map(quote_length, result.quotes))
    if batch:
        yield batch


def _compare_batch(transaction: Transaction, runner: TaskRunner, batch: list[GroupResult]) -> None:
    reply = _ask(transaction, runner, batch, is_last=False)
    requests = {request.group: request for request in reply.more if 1 <= request.group <= len(batch)}
    if len(requests) > _MOST_REQUESTS:
        refused_count = len(requests) - _MOST_REQUESTS
        transaction.report.warnings.append(
            f"reconcile: {refused_count} of the model's requests for more text were past the limit."
        )
    extended = []
    for request in list(requests.values())[:_MOST_REQUESTS]:
        result = batch[request.group - 1]
        _add_requested_text(transaction.view, result, request)
        extended.append(result)
    if extended:
        _ask(transaction, runner, extended, is_last=True)


def _ask(
    transaction: Transaction, runner: TaskRunner, batch: Sequence[GroupResult], *, is_last: bool
) -> ReconcileReply:
    """Fill in the results from one task's reply, in place of what an earlier round found."""
    task = reconcile_task(transaction.view, transaction.schema, batch, is_last=is_last)
    answer = runner.ask_or_builtin(task)
    for result in batch:
        result.findings = []
        result.by = answer.by
        result.saw = task.saw
    for finding in answer.content.valid_conflicts(task.input):
        batch[finding.group - 1].findings.append(finding)
    for error in answer.content.validation_errors(task.input):
        transaction.report.warnings.append(f"reconcile: a finding was left out. {error}")
    return answer.content


def _add_requested_text(view: View, result: GroupResult, request: MoreWanted) -> None:
    for number, quote in enumerate(result.quotes, 1):
        if number in request.around:
            result.sections[quote.id] = _text_around(view, quote)
    for query in request.search[:_MOST_SEARCHES]:
        hits = Neighbours(view, ()).search(query, _HITS_PER_SEARCH + len(result.quotes))
        new_hits = [hit for hit in hits if not count_shared(result.quotes, [hit])]
        result.quotes += new_hits[:_HITS_PER_SEARCH]


def _text_around(view: View, quote: Quote) -> str:
    """Return as many sentences of the quote's section on both sides of it as fit, and at least one."""
    section = [sentence for sentence in view.sentences(quote.source) if sentence.headings == quote.headings]
    middle = next((index for index, sentence in enumerate(section) if conflicts.overlap(sentence, quote)), 0)
    for reach in range(_SENTENCES_AROUND, 0, -1):
        window = section[max(middle - reach, 0) : middle + reach + 1]
        text = join_sentences([sentence.text for sentence in window])
        if len(text) <= _LONGEST_SECTION:
            break
    return text
