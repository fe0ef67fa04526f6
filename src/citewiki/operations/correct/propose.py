"""`correct`: a model changes a page as a person instructs, and the change is kept in force."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from citewiki import search
from citewiki.core.errors import CitewikiError
from citewiki.core.records.corrections import Correction
from citewiki.core.records.decisions import PageCorrection
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.core.records.sources import Quote
from citewiki.grounding.markdown.code import block_lines
from citewiki.llm.runner import TaskRunner
from citewiki.operations.curate.decisions import (
    CannotDecideError,
    clean_argument,
    new_decision,
    seen_page,
    whole_page,
)
from citewiki.pipeline.access.audiences import Audience, audience
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.check.run import check_and_repair
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.corrections import restore_statements
from citewiki.pipeline.pages.prune import omit_statements, with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.pipeline.write.input.new_claims import NewClaims, find_new_claims
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.input.updates import new_update, page_for_audience
from citewiki.pipeline.write.process_reply import ask_writer
from citewiki.pipeline.write.store_pages import revised_page
from citewiki.store.codec import encode
from citewiki.store.queries.corrections import correction_of
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten
from citewiki.text.stems import rough_stems

_MOST_CLAIMS, _HITS = 24, 8
_LONGEST_INSTRUCTION, _SHOWN_QUOTE = 2_000, 200


class NeedsModelError(CitewikiError):
    code = "needs-model"

    def __init__(self) -> None:
        super().__init__(
            "`correct` needs a language model, and `builtin` writes no prose. Add --model agent, or a "
            "provider's model. Without one, `citewiki retract` takes a claim out, and a line that you edit "
            "in the page stays as you wrote it."
        )


class OvertakenError(CitewikiError):
    code = "overtaken"

    def __init__(self, page: Page) -> None:
        super().__init__(
            f"{page.path} has changed since you saw the diff, so it is not corrected. Ask again."
        )


@dataclass(frozen=True)
class Proposal:
    page: Page
    """As it would be."""
    seen: Page
    """As the user sees it now."""
    correction: Correction
    diff: str


def propose(transaction: Transaction, runner: TaskRunner, name: str, instruction: str) -> Proposal:
    seen, instruction = seen_page(transaction, name), clean_argument(instruction)
    page = transaction.files.with_user_edits(whole_page(transaction.view, seen))
    if not 0 < len(instruction) <= _LONGEST_INSTRUCTION:
        raise CannotDecideError(
            f"Say what is wrong with the page, in up to {_LONGEST_INSTRUCTION:,} characters."
        )
    if not runner.has_model("write"):
        raise NeedsModelError
    new = _corrected(transaction, runner, seen, page, instruction)
    correction = _correction(instruction, page, new)
    return Proposal(new, seen, correction, "\n".join(_diff(transaction.view, seen, correction)))


def preview(transaction: Transaction, runner: TaskRunner, name: str, instruction: str) -> None:
    """Has the tasks answered, and changes nothing. Their replies wait for the run that applies them."""
    propose(transaction, runner, name, instruction)


def correct(
    transaction: Transaction, runner: TaskRunner, name: str, instruction: str, approved: str = ""
) -> Page:
    """`approved` is the id of the diff that the person saw."""
    proposal = propose(transaction, runner, name, instruction)
    page, correction = proposal.page, proposal.correction
    if approved not in ("", derive_id(proposal.diff)):
        raise OvertakenError(proposal.seen)
    if proposal.diff:
        changed = (*correction.struck, *correction.added)
        saw = {source for own in changed for source in own.saw}
        summary = f"Corrected “{proposal.seen.title}”: {correction.instruction}"
        decision = PageCorrection(
            page=page.id, diff_id=derive_id(proposal.diff), correction_json=encode(correction).decode()
        )
        transaction.put_decision(new_decision(transaction.vault, decision, summary=summary, note="", saw=saw))
        transaction.put_page(page)
    return page


def take_back(transaction: Transaction, decision: PageCorrection) -> None:
    transaction.drop_decision(decision)
    page = transaction.view.page(decision.page)
    page = transaction.view.page(page.of) if page and page.type == REDIRECT else page
    if page:
        own = correction_of(decision)
        page = omit_statements(transaction.files.with_user_edits(page), {added.id for added in own.added})
        page = restore_statements(transaction.view, page, own.struck, own)
        transaction.put_page(with_statements(page, page.statements))


def _corrected(
    transaction: Transaction, runner: TaskRunner, seen: Page, page: Page, instruction: str
) -> Page:
    """The writer sees the page, and the claims and sentences that share most words with the instruction."""
    readers = audience(transaction.view, runner)
    shown = page_for_audience(transaction, readers, page)
    citations = Citations(readers.view, runner.outbound.masks)
    quotes = _evidence_for(transaction.changes, readers, shown, instruction) if shown else []
    if shown is None or not quotes:
        raise CannotDecideError(f"{seen.path} has no claims that a correction could rest on.")
    update = new_update(transaction.schema, readers, citations, shown, NewClaims(quotes), focus=instruction)
    update.details = {name: value for name, value in update.details.items() if name != "locked"}
    update.details["correction"] = instruction
    update.may_shrink = True
    revision = update.revision
    revision.locked = frozenset(shown.personal.deleted) & revision.locked
    result = ask_writer(runner, WriteRequest(citations, [update], ("correct",)))
    if result is None:
        return page
    check_and_repair(runner, result)
    if revision.failure:
        raise revision.failure
    transaction.report.left_out.extend(
        LeftOut(seen.path, item.statement.text, item.problem or "") for item in revision.failed
    )
    return page if revision.is_skipped else revised_page(readers, page, revision)


def _evidence_for(changes: Changes, readers: Audience, page: Page, instruction: str) -> list[Quote]:
    words = rough_stems(instruction)
    claims = [
        *find_new_claims(changes, readers, replace(page, offered=()), catches_up=True).quotes,
        *page.quotes,
    ]
    nearest = sorted(dict.fromkeys(claims), key=lambda quote: -len(words & rough_stems(quote.text)))
    found = [hit.quote for hit in search.search(readers.view, instruction, _HITS) if not hit.is_label]
    return [*nearest[:_MOST_CLAIMS], *found] if claims else []


def _correction(instruction: str, old: Page, new: Page) -> Correction:
    before, after = ({own.id for own in page.statements} for page in (old, new))
    struck = tuple(item for item in old.statements if item.id not in after and item.kind != "quote")
    added = tuple(item for item in new.statements if item.id not in before)
    changed = {statement.id for statement in (*struck, *added)}
    neighbours = (*pairwise(old.statements), *pairwise(new.statements))
    cites = {quote for statement in (*struck, *added) for quote in statement.cites}
    quotes = {quote.id: quote for quote in (*old.quotes, *new.quotes) if quote.id in cites}
    shared = {quote for own in old.statements if own.id in after for quote in own.cites}
    settled = {quote for statement in struck for quote in statement.cites} - shared
    return Correction(
        instruction,
        struck,
        added,
        tuple(quotes.values()),
        tuple(sorted(settled)),
        tuple(sorted(before & after)),
        {statement.id: earlier.id for earlier, statement in neighbours if statement.id in changed},
    )


def _diff(view: View, page: Page, correction: Correction) -> Iterator[str]:
    """By statements, and with the quotes behind each new one, since those are what a reader must judge."""
    for name in dict.fromkeys(statement.section for statement in (*correction.struck, *correction.added)):
        yield f"@@ {page.path}: {name or 'lead'}"
        for sign, statements in (("-", correction.struck), ("+", correction.added)):
            for statement in (statement for statement in statements if statement.section == name):
                yield f"{sign} {statement.text}"
                yield from (f"{sign} {line}" for block in statement.code for line in block_lines(block))
                for quote in (own for own in correction.quotes if sign == "+" and own.id in statement.cites):
                    title = view.source(quote.source).metadata.short_title
                    yield f"    “{shorten(one_line(quote.text), _SHOWN_QUOTE)}” ({title})"
