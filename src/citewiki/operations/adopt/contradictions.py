"""Decides, by rules alone, whether a quote contradicts a statement of an adopted page."""

from dataclasses import dataclass
from itertools import pairwise

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.amounts import is_rival, is_same
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.dates import unfounded_date
from citewiki.grounding.rules.names import unfounded_name
from citewiki.grounding.rules.negation import added_negation, dropped_negation
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.operations.adopt.credit import find_credit
from citewiki.operations.adopt.differences import difference
from citewiki.operations.adopt.sameness import have_same_subject, naming_numbers, stands_alone
from citewiki.operations.adopt.statements import AdoptedStatement, content_stems
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in

_MIN_SHARED_WORDS = 0.65
"""The share of a statement's words, figures aside, that a quote must hold to contradict it."""


@dataclass(frozen=True)
class Contradiction:
    quote: Quote
    kind: str
    """What differs, such as "name", "date" or "figure". It is "statement" where the quote is the opposite."""

    @property
    def reason(self) -> str:
        if self.kind == "statement":
            return "the source says the opposite"
        return f"the source has another {self.kind}"


def find_contradiction(
    view: View, statement: AdoptedStatement, quote: Quote, quote_stems: set[str]
) -> Contradiction | None:
    """`quote_stems` holds the stems of the quote's words and of its context."""
    if quote.mark in ("example", "rejected") or quote.kind == "code":
        return None
    page = statement.page
    is_cited = quote.source in statement.sources
    stated = SourcedQuote({"text": statement.labelled_text}, {"title": page.title})
    if not is_cited and _may_be_about_sibling(stated, page.title, quote_stems):
        return None
    if _credits_someone_else(view, statement, quote, quote_stems):
        return Contradiction(quote, "name")
    share = len(stated.wording & quote_stems) / max(len(stated.wording), 1)
    if share < _MIN_SHARED_WORDS:
        return None

    source_title = view.source(quote.source).metadata.title
    quoted = SourcedQuote({"text": quote.text, "before": quote.before}, {"title": source_title})
    has_same_subject = have_same_subject(stated, quoted)
    if not has_same_subject and stated.wording == quoted.wording and not naming_numbers(stated):
        has_same_subject = _source_treats_page(view, quote.source, statement)
    kind = difference(stated, quoted) if has_same_subject else None
    if not kind and (has_same_subject or is_cited):
        check = PassageCheck(statement.labelled_text, [view.evidence(quote)])
        kind = _difference_by_gate(check, has_all_words=share == 1)
    return Contradiction(quote, kind) if kind else None


def _credits_someone_else(
    view: View, statement: AdoptedStatement, quote: Quote, quote_stems: set[str]
) -> bool:
    """Return whether the quote credits another person with the same act, at the same time and place."""
    stated = find_credit(statement.text)
    quoted = find_credit(quote.text)
    if stated is None or quoted is None or (stated.action, stated.thing) != (quoted.action, quoted.thing):
        return False
    subject = view.subject(stated.person)
    all_names = " ".join(subject.keys) if subject else stated.person
    if not set(all_names.split()).isdisjoint(quoted.person.split()):
        return False  # It may be the same person under another name.
    if not content_stems(stated.circumstances, statement.language) <= quote_stems:
        return False
    return bool(unfounded_name(PassageCheck(statement.text, [view.evidence(quote)])))


def _source_treats_page(view: View, source_id: str, statement: AdoptedStatement) -> bool:
    """Return whether the source has claims about the page's subject, whatever its title is."""
    page_keys = statement.page.keys
    return any(filing.key in page_keys and not filing.mention for filing in view.filings_from(source_id))


def _may_be_about_sibling(stated: SourcedQuote, page_title: str, quote_stems: set[str]) -> bool:
    """Return whether the quote may be about another member of the page's numbered series.

    On the page "Orbit 2", a quote must have the 2. On the page "Notes 2024", a statement may name a subject
    of its own, and the number then does not matter.
    """
    missing_numbers = set(numbers_in(page_title)) - quote_stems
    if not missing_numbers:
        return False
    if not stands_alone(stated):
        return True
    words_at_numbers: set[str] = set()
    for pair in pairwise(folded_words(page_title)):
        if not missing_numbers.isdisjoint(pair):
            words_at_numbers.update(pair)
    subject_words = folded_words(" ".join(word.text for word in stated.subject))
    if not words_at_numbers.isdisjoint(subject_words):
        return True
    # "In 2023, Acme spent…" is about a sibling of "Budget 2024", unless the statement has a year of its own.
    # Numbers count as being of one kind if they have as many digits.
    missing_lengths = {len(number) for number in missing_numbers}
    quoted_lengths = {len(word) for word in quote_stems if word.isdigit()}
    stated_lengths = {len(word) for word in stated.spellings if word.isdigit()}
    return bool(missing_lengths & (quoted_lengths - stated_lengths))


def _difference_by_gate(check: PassageCheck, *, has_all_words: bool) -> str | None:
    """Apply those of the gate's rules which show that the quote says otherwise, and is not merely silent."""
    statement = check.statement
    quote = check.quotes[0]
    if has_all_words and quote.dates and unfounded_date(check):
        return "date"
    for stated_number in statement.numbers:
        if any(is_same(number, stated_number) for number, _ in check.given_numbers):
            continue
        for quoted_number in quote.numbers:
            same_word_before = _stem_before(statement, stated_number) & _stem_before(quote, quoted_number)
            if same_word_before and is_rival(quoted_number, stated_number):
                return "figure"
    if added_negation(check) or dropped_negation(check):
        return "statement"
    return None


def _stem_before(passage: Passage, number: Number) -> set[str]:
    """Return the stem of the word before the number, if that is a content word."""
    return {word.stem for word in passage.words_before(number.start)[:1] if word.is_content}
