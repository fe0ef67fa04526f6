"""`lint --deep` has a model look for contradictions and gaps in a few pages.

A page is reviewed again only after its quotes have changed.
"""

from collections.abc import Callable, Iterator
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
from citewiki.pipeline.reconcile.compare import compare_groups
from citewiki.pipeline.reconcile.groups import choose_groups, without_known_pairs
from citewiki.pipeline.reconcile.neighbours import Neighbours, Pair
from citewiki.pipeline.reconcile.record_conflicts import record_results
from citewiki.pipeline.reconcile.task import quote_length
from citewiki.pipeline.transaction import Transaction
from citewiki.render.quote_ranking import interleave_quotes, rank_by_source
from citewiki.store.history import log
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import quote_ids_by_page
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten, visible
from citewiki.text.stems import rough_stems

_PAGES_PER_RUN = 12
_QUOTES_PER_PAGE = 24
_NEIGHBOURS_PER_QUOTE = 4
_MIN_SIMILARITY = 0.3
_OFF_PAGE_BONUS = 0.25
"""A sentence that the page does not hold is compared first, because no writer has seen both."""
_MAX_COMPARED_QUOTES = 160
_MAX_COMPARED_LENGTH = 48_000
_MAX_ADVICE_PER_KIND = 2
_MAX_ADVICE_LENGTH = 300


class NoModelError(CitewikiError):
    code = "needs-model"

    def __init__(self) -> None:
        super().__init__("`lint --deep` needs a model. Name one with --model, such as `agent`.")


@dataclass(frozen=True)
class _PageToReview:
    """A page with its main quotes, as one audience sees them."""

    page: Page
    quotes_hash: str
    quotes: list[Quote]
    view: View


def review(transaction: Transaction, runner: TaskRunner) -> None:
    """Record conflicts and advice for the next pages that are due."""
    if not runner.has_model(REVIEW):
        raise NoModelError
    due = _pages_due(transaction.view, runner.local_only_sources(REVIEW))
    batch = dict(islice(due.items(), _PAGES_PER_RUN))

    steps: list[Callable[[], None]] = []
    pages_per_audience = []
    for audience in audiences(transaction.view, runner):
        pages = _load_pages(audience.view, batch)
        pages_per_audience.append(pages)
        steps.append(partial(_find_conflicts, transaction.with_view(audience.view), runner, audience, pages))
    # A page gets its advice for the widest audience that sees it, and that audience comes first.
    advised: dict[str, _PageToReview] = {}
    for pages in reversed(pages_per_audience):
        for reviewed in pages:
            advised[reviewed.page.id] = reviewed
    steps.append(partial(_record_advice, transaction, runner, list(advised.values())))
    runner.map(lambda step: step(), steps)

    remaining = len(due) - len(batch)
    if remaining:
        outlook = f"{remaining:,} more wait for the next `citewiki lint --deep`."
    else:
        outlook = "No other has new quotes."
    transaction.report.warnings.append(f"Pages reviewed: {len(advised)}. {outlook}")


def _pages_due(view: View, local_only_sources: set[str]) -> dict[str, str]:
    """Return the hash of the quotes, by page id, of each page that was not reviewed with those quotes.

    Pages that were never reviewed come first, and larger pages before smaller ones.
    """
    reviewed_hashes = {decision.page: decision.quotes_hash for decision in view.decisions(PageReview)}
    quote_ids = quote_ids_by_page(view.index, excluding=local_only_sources)

    def priority(page_id: str) -> tuple[bool, int, str]:
        return page_id in reviewed_hashes, -len(quote_ids[page_id]), page_id

    due = {}
    for page_id in sorted(quote_ids, key=priority):
        quotes_hash = derive_id(*sorted(quote_ids[page_id]))
        if reviewed_hashes.get(page_id) != quotes_hash:
            due[page_id] = quotes_hash
    return due


def _load_pages(view: View, hashes_by_page: dict[str, str]) -> list[_PageToReview]:
    pages = []
    for page_id, quotes_hash in hashes_by_page.items():
        if page := view.page(page_id):
            quotes = _main_quotes(view, page)
            pages.append(_PageToReview(page=page, quotes_hash=quotes_hash, quotes=quotes, view=view))
    return pages


def _main_quotes(view: View, page: Page) -> list[Quote]:
    subject = view.subject(page.of)
    main_sources = subject.main_in if subject else ()
    quotes_by_source = rank_by_source(view, view.filings(page.keys), main_sources)
    return interleave_quotes(quotes_by_source)[:_QUOTES_PER_PAGE]


def _find_conflicts(
    transaction: Transaction, runner: TaskRunner, audience: Audience, pages: list[_PageToReview]
) -> None:
    """Have the model compare the pages' quotes with similar sentences, and record the conflicts."""
    view = transaction.view
    neighbours = Neighbours(view, ())
    pairs: list[Pair] = []
    quotes: list[Quote] = []
    for reviewed in pages:
        pairs += _similar_pairs(neighbours, reviewed.quotes)
        quotes += reviewed.quotes
    pairs.sort(key=lambda pair: -pair.score)
    pairs = [pair for pair in pairs if audience.is_concerned(pair.new.source, pair.other.source)]
    confirmed = [conflict for conflict in conflicts.touching(view, quotes) if conflict.by != builtin.NAME]
    pairs = without_known_pairs(pairs, confirmed)
    chosen = choose_groups(pairs, _MAX_COMPARED_QUOTES, _MAX_COMPARED_LENGTH, quote_length)
    record_results(transaction, compare_groups(transaction, runner, chosen.groups))
    if chosen.left:
        transaction.report.warnings.append(
            f"To bound the cost, {chosen.left:,} less close pairs of quotes were not compared."
        )


def _similar_pairs(neighbours: Neighbours, quotes: list[Quote]) -> Iterator[Pair]:
    """Pair each of a page's quotes with the similar sentences of other sources."""
    blocks_on_page = {quote.block for quote in quotes}
    for quote in quotes:
        stems = rough_stems(quote.text)
        # The search also finds the quote itself.
        for other in neighbours.search(quote.text, _NEIGHBOURS_PER_QUOTE + 1):
            if other.source == quote.source or other.text in quote.text:
                continue
            other_stems = rough_stems(other.text)
            similarity = 2 * len(stems & other_stems) / max(len(stems) + len(other_stems), 1)
            if similarity >= _MIN_SIMILARITY:
                bonus = 0 if other.block in blocks_on_page else _OFF_PAGE_BONUS
                yield Pair(quote, other, similarity + bonus)


def _record_advice(transaction: Transaction, runner: TaskRunner, pages: list[_PageToReview]) -> None:
    """Ask for each page's gaps, next questions and next sources, and store them as a decision."""
    schema = transaction.schema
    tasks = [review_task(reviewed.view, schema, reviewed.page, reviewed.quotes) for reviewed in pages]
    answers = runner.map(runner.ask_or_error, tasks)
    for reviewed, task, answer in zip(pages, tasks, answers, strict=True):
        if isinstance(answer, TaskFailedError):
            transaction.note_failure(reviewed.page.path, answer)
            continue
        reply = ReviewReply(
            gaps=_clean_advice(answer.content.gaps),
            questions=_clean_advice(answer.content.questions),
            sources=_clean_advice(answer.content.sources),
        )
        decision = PageReview(
            page=reviewed.page.id,
            quotes_hash=reviewed.quotes_hash,
            reply_json=reply.model_dump_json(exclude_defaults=True),
            by=answer.by,
            date=log.today(),
            saw=task.saw,
        )
        transaction.put_decision(decision)


def _clean_advice(texts: list[str]) -> list[str]:
    lines = []
    for text in texts:
        if line := one_line(visible(text)):
            lines.append(shorten(line, _MAX_ADVICE_LENGTH))
    return lines[:_MAX_ADVICE_PER_KIND]
