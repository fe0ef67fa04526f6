"""`lint --deep`: a model looks at a few pages, and at none twice unless its quotes have changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import PageReview
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.operations.lint.review.reply import REVIEW, ReviewReply
from citewiki.operations.lint.review.task import review_task
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.reconcile.groups import choose, outside
from citewiki.pipeline.reconcile.neighbours import Neighbours, Pair
from citewiki.pipeline.reconcile.record_conflicts import record_all
from citewiki.pipeline.reconcile.task import hear, quote_length
from citewiki.pipeline.transaction import Transaction
from citewiki.render.quote_ranking import by_source, in_turns
from citewiki.store.history import log
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import quote_ids_by_page
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten, visible
from citewiki.text.stems import rough_stems

_PAGES, _QUOTES = 12, 24
_HITS, _ALIKE = 4, 0.3
_MOST_QUOTES, _MOST_LENGTH = 160, 48_000
_ADVICE, _ADVICE_LENGTH = 2, 300


class NoModelError(CitewikiError):
    code = "needs-model"

    def __init__(self) -> None:
        super().__init__("`lint --deep` needs a model. Name one with --model, such as `agent`.")


@dataclass(frozen=True)
class _Case:
    page: Page
    state: str
    quotes: list[Quote]
    view: View


def review(transaction: Transaction, runner: TaskRunner) -> None:
    if not runner.has_model(REVIEW):
        raise NoModelError
    due = _due(transaction.view, runner.withheld(REVIEW))
    taken = dict(islice(due.items(), _PAGES))
    seen = [(own, _cases(own.view, taken)) for own in audiences(transaction.view, runner)]
    # A page gets its advice for the widest audience that sees it.
    cases = list({case.page.id: case for _, own in reversed(seen) for case in own}.values())
    steps = [
        partial(_compare, transaction.with_view(audience.view), runner, audience, own)
        for audience, own in seen
    ]
    runner.each(lambda step: step(), [*steps, partial(_advise, transaction, runner, cases)])
    left = len(due) - len(taken)
    transaction.report.warnings.append(
        f"Pages reviewed: {len(cases)}."
        + (
            f" {left:,} more wait for the next `citewiki lint --deep`."
            if left
            else " No other has new quotes."
        )
    )


def _due(view: View, withheld: set[str]) -> dict[str, str]:
    """The state of each page that was not reviewed in it. New pages come first, and of those the largest."""
    done = {review.page: review.quotes_hash for review in view.decisions(PageReview)}
    quotes = quote_ids_by_page(view.index, excluding=withheld)
    order = sorted(quotes, key=lambda page: (page in done, -len(quotes[page]), page))
    states = {page: derive_id(*sorted(quotes[page])) for page in order}
    return {page: state for page, state in states.items() if done.get(page) != state}


def _cases(view: View, states: dict[str, str]) -> list[_Case]:
    pages = filter(None, map(view.page, states))
    return [_Case(page, states[page.id], _main_quotes(view, page), view) for page in pages]


def _main_quotes(view: View, page: Page) -> list[Quote]:
    subject = view.subject(page.of)
    return in_turns(by_source(view, view.filings(page.keys), subject.main_in if subject else ()))[:_QUOTES]


def _compare(transaction: Transaction, runner: TaskRunner, audience: Audience, cases: list[_Case]) -> None:
    view, neighbours = transaction.view, Neighbours(transaction.view, ())
    pairs = sorted((pair for case in cases for pair in _pairs(neighbours, case)), key=lambda own: -own.score)
    pairs = [pair for pair in pairs if audience.is_concerned(pair.new.source, pair.other.source)]
    known = conflicts.touching(view, [quote for case in cases for quote in case.quotes])
    pairs = outside(pairs, (own for own in known if own.by != builtin.NAME))
    chosen = choose(pairs, _MOST_QUOTES, _MOST_LENGTH, quote_length)
    record_all(transaction, hear(transaction, runner, chosen.groups))
    if chosen.left:
        transaction.report.warnings.append(
            f"To bound the cost, {chosen.left:,} less close pairs of quotes were not compared."
        )


def _pairs(neighbours: Neighbours, case: _Case) -> Iterator[Pair]:
    """Like sentences of other sources. Those that this page does not hold come first: no writer saw both."""
    blocks = {quote.block for quote in case.quotes}
    for quote in case.quotes:
        ours = rough_stems(quote.text)
        for other in neighbours.search(quote.text, _HITS + 1):
            theirs = rough_stems(other.text)
            likeness = 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
            if other.source != quote.source and likeness >= _ALIKE and other.text not in quote.text:
                yield Pair(quote, other, likeness + (other.block not in blocks) / 4)


def _advise(transaction: Transaction, runner: TaskRunner, cases: list[_Case]) -> None:
    tasks = [review_task(case.view, transaction.schema, case.page, case.quotes) for case in cases]
    answers = runner.each(runner.ask_or_error, tasks)
    for case, task, answer in zip(cases, tasks, answers, strict=True):
        if isinstance(answer, TaskFailedError):
            transaction.note_failure(case.page.path, answer)
            continue
        reply = ReviewReply(**{kind: _tidy(texts) for kind, texts in answer.content})
        transaction.put_decision(
            PageReview(
                page=case.page.id,
                quotes_hash=case.state,
                reply_json=reply.model_dump_json(exclude_defaults=True),
                by=answer.by,
                date=log.today(),
                saw=task.saw,
            )
        )


def _tidy(texts: list[str]) -> list[str]:
    lines = filter(None, (one_line(visible(text)) for text in texts))
    return [shorten(line, _ADVICE_LENGTH) for line in lines][:_ADVICE]
