"""Finding the claim that a user means, and `retract`."""

from collections.abc import Iterable

import regex

from citewiki import search
from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Retraction
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.operations.curate.decisions import Step, clean_argument, enact, new_decision
from citewiki.pipeline.transaction import Transaction
from citewiki.store.index.retractions import sentences_of
from citewiki.store.queries.lookup import find_source
from citewiki.store.queries.sentences import find_quote, sentences_with_phrase
from citewiki.store.view import View
from citewiki.text.names import folded_words
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import shorten

_ID = regex.compile(r"[a-z2-7]{10}")
_LISTED, _SHOWN = 5, 120
_FIRST_WORDS = 3


class UnknownClaimError(CitewikiError):
    code = "not-found"

    def __init__(self, view: View, name: str, near: list[Quote]) -> None:
        way_out = f"Near it:{_listing(view, near)}" if near else "`citewiki claims` lists what there is."
        super().__init__(f"No standing claim has the id or the words '{shorten(name, _SHOWN)}'. {way_out}")


class AmbiguousClaimError(CitewikiError):
    code = "ambiguous"

    def __init__(self, view: View, name: str, found: list[Quote]) -> None:
        super().__init__(
            f"{len(found)} sentences hold '{shorten(name, _SHOWN)}', so give an id or more words:"
            f"{_listing(view, found)}"
        )


def retract(transaction: Transaction, claim: str, source: str | None, note: str) -> Step:
    view = transaction.users_view()
    quote = find_claim(view, claim, find_source(transaction.vault, view, source).id if source else "")
    sentences = sentences_of(quote, view.sentences(quote.source))
    retraction = Retraction(
        source=quote.source, sentences=tuple(sentence.id for sentence in sentences), text=quote.text
    )
    summary = (
        f"Retracted “{shorten(clean_argument(quote.text), 2 * _SHOWN)}” of {view.source(quote.source).origin}"
    )
    decision = new_decision(transaction.vault, retraction, summary=summary, note=note, saw=[quote.source])
    citing = view.pages_citing(quote.source)
    enact(transaction, decision)
    lost = _statements(citing) - _statements(
        filter(None, (transaction.users_view().page(own.id) for own in citing))
    )
    transaction.report.warnings.extend(
        f"This rested on it, and has left {path}: “{text}”" for path, text in sorted(lost)
    )
    if twins := [own for own in _holding(view, quote.text) if own.source != quote.source]:
        transaction.report.warnings.append(
            f"Other sources say the same, and still stand:{_listing(view, twins)}"
        )
    return Step(decision)


def find_claim(view: View, name: str, source: str = "") -> Quote:
    """By its id, or by words that stand in one place only."""
    name = clean_argument(name)
    found = (_with_id(view, name) if _ID.fullmatch(name) else []) or _holding(view, name)
    found = [own for own in found if source in ("", own.source)]
    found = [own for own in found if folded_words(own.text) == folded_words(name)] or found
    if len(found) > 1:
        raise AmbiguousClaimError(view, name, found)
    if not found:
        raise UnknownClaimError(view, name, [hit.quote for hit in search.search(view, name, _LISTED)])
    return found[0]


def _with_id(view: View, claim: str) -> list[Quote]:
    quote = find_quote(view, claim)
    return [quote] if quote else []


def _holding(view: View, text: str) -> list[Quote]:
    words = folded_words(text)
    found = sentences_with_phrase(view, words) or [
        passage
        for first in sentences_with_phrase(view, words[:_FIRST_WORDS])
        if (passage := _run_on(view, first, words))
    ]
    return list({quote.id: quote for quote in found}.values())


def _run_on(view: View, first: Quote, words: list[str]) -> Quote | None:
    """The sentences from this one on, if the words run across them."""
    block = [own for own in view.sentences(first.source) if own.block == first.block]
    start = block.index(first)
    runs = (join_quotes(block[start:end]) for end in range(start + 2, len(block) + 1))
    return next(
        (run for run in runs if f" {' '.join(words)} " in f" {' '.join(folded_words(run.text))} "), None
    )


def _statements(pages: Iterable[Page]) -> set[tuple[str, str]]:
    return {(page.path, own.text) for page in pages for own in page.statements}


def _listing(view: View, quotes: list[Quote]) -> str:
    lines = (
        f"\n  {own.id}  “{shorten(clean_argument(own.text), _SHOWN)}”  {view.source(own.source).origin}"
        for own in quotes[:_LISTED]
    )
    return "".join(lines) + f"\n  and {len(quotes) - _LISTED:,} more" * (len(quotes) > _LISTED)
