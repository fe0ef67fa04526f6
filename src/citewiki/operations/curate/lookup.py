"""Finding the page, subject, claim or record that a user names.

Names are looked up in the user's view, so that what is closed to them seems to be missing.
"""

from collections.abc import Iterable
from typing import TypeVar

from citewiki import search
from citewiki.core.errors import CitewikiError
from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Decision
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.operations.curate.decisions import CannotDecideError, clean_argument
from citewiki.store.queries.lookup import AmbiguousNameError, find_page
from citewiki.store.queries.sentences import find_quote, sentences_with_phrase
from citewiki.store.vault import Vault
from citewiki.store.view import Subject, View
from citewiki.text.names import folded_words
from citewiki.text.patterns import lazy_compile
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import shorten

_CLAIM_ID = lazy_compile(r"[a-z2-7]{10}")
_MOST_LISTED = 5
_SHOWN_LENGTH = 120
_OPENING_WORDS = 3
"""A text that runs across sentences is looked up by this many of its first words."""

Record = TypeVar("Record", bound=Conflict | Decision)


class UnknownClaimError(CitewikiError):
    code = "not-found"

    def __init__(self, view: View, name: str, similar: list[Quote]) -> None:
        way_out = "`citewiki claims` lists what there is."
        if similar:
            way_out = f"These are similar:{list_quotes(view, similar)}"
        super().__init__(
            f"No current claim has the id or the words '{shorten(name, _SHOWN_LENGTH)}'. {way_out}"
        )


class AmbiguousClaimError(CitewikiError):
    code = "ambiguous"

    def __init__(self, view: View, name: str, matches: list[Quote]) -> None:
        super().__init__(
            f"{len(matches)} sentences hold '{shorten(name, _SHOWN_LENGTH)}', so give an id or more words:"
            f"{list_quotes(view, matches)}"
        )


def find_subject_page(vault: Vault, view: View, name: str) -> tuple[Page, Subject]:
    """Return the page with this name and its subject, or raise if it is another kind of page."""
    page = find_page(vault, view, name)
    subject = view.subject(page.of) if page.keys else None
    if subject is None:
        raise CannotDecideError(
            f"{page.path} is not the page of a subject that a source names. Name one that is."
        )
    return page, subject


def page_for_key(view: View, key: str) -> Page | None:
    """Return the page of the subject that has this name key."""
    page_ref = view.card(key)
    return view.page(page_ref.id) if page_ref else None


def stored_page(full_view: View, visible_page: Page) -> Page:
    """Return the whole record of a page from a user's view.

    Messages speak of the visible page. It may lack statements, and so must never be stored.
    """
    if visible_page.keys:
        return page_for_key(full_view, visible_page.of) or visible_page
    return full_view.page(visible_page.id) or visible_page


def find_by_id(records: Iterable[Record], name: str) -> Record | None:
    """Return the record with this id, which may be shortened to a start that no other id has."""
    prefix = name.strip().casefold()
    if not prefix:
        return None
    matches = [record for record in records if record.id.startswith(prefix)]
    if len(matches) > 1:
        raise AmbiguousNameError(name, (record.id for record in matches))
    return matches[0] if matches else None


def find_claim(view: View, name: str, source_id: str = "") -> Quote:
    """Return the quote that has this id, or the only one that has these words."""
    name = clean_argument(name)
    quote_with_id = find_quote(view, name) if _CLAIM_ID.fullmatch(name) else None
    matches = [quote_with_id] if quote_with_id else quotes_with_words(view, name)
    if source_id:
        matches = [quote for quote in matches if quote.source == source_id]
    exact_matches = [quote for quote in matches if folded_words(quote.text) == folded_words(name)]
    matches = exact_matches or matches
    if len(matches) > 1:
        raise AmbiguousClaimError(view, name, matches)
    if not matches:
        raise UnknownClaimError(view, name, [hit.quote for hit in search.search(view, name, _MOST_LISTED)])
    return matches[0]


def quotes_with_words(view: View, text: str) -> list[Quote]:
    """Return the sentences that have the text's words, or else the runs of sentences that have them."""
    words = folded_words(text)
    quotes = list(sentences_with_phrase(view, words))
    if not quotes:
        for first_sentence in sentences_with_phrase(view, words[:_OPENING_WORDS]):
            passage = _passage_with_words(view, first_sentence, words)
            if passage:
                quotes.append(passage)
    return list({quote.id: quote for quote in quotes}.values())


def list_quotes(view: View, quotes: list[Quote]) -> str:
    """Return the end of a message, with a line for each of the first quotes."""
    listing = ""
    for quote in quotes[:_MOST_LISTED]:
        text = shorten(clean_argument(quote.text), _SHOWN_LENGTH)
        listing += f"\n  {quote.id}  “{text}”  {view.source(quote.source).origin}"
    if len(quotes) > _MOST_LISTED:
        listing += f"\n  and {len(quotes) - _MOST_LISTED:,} more"
    return listing


def _passage_with_words(view: View, first_sentence: Quote, words: list[str]) -> Quote | None:
    """Return the fewest sentences, from this one on and within its block, that have the words."""
    sentences = view.sentences(first_sentence.source)
    block = [sentence for sentence in sentences if sentence.block == first_sentence.block]
    start = block.index(first_sentence)
    phrase = f" {' '.join(words)} "
    for end in range(start + 2, len(block) + 1):
        passage = join_quotes(block[start:end])
        if phrase in f" {' '.join(folded_words(passage.text))} ":
            return passage
    return None
