"""The quotes that may bear a statement out, and one that says otherwise."""

from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise, product

import regex

from citewiki import search
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.amounts import is_rival, is_same
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.rules.dates import unfounded_date
from citewiki.grounding.rules.names import unfounded_name
from citewiki.grounding.rules.negation import added_negation, dropped_negation
from citewiki.grounding.rules.trial import Trial
from citewiki.llm.backends.builtin.differences import difference
from citewiki.llm.backends.builtin.sameness import Said, shared_subject, stands_alone
from citewiki.operations.adopt.credit import credit_in
from citewiki.operations.adopt.statements import Assertion
from citewiki.pipeline.check.judge import apply_rules
from citewiki.pipeline.check.task import Case
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in

_HITS, _MOST_QUOTES = 8, 3
_LEAST_GAIN = 2
"""The words that a further quote must add. Any one word can be found somewhere."""
_SAME_MATTER = 0.65
"""The share of a statement's words, figures aside, that a quote must hold to contradict it."""
_OPENING_PRONOUN = regex.compile(r"^(?:It|He|She)\b(?!')")
_RUN_IN_HEADING = regex.compile(r"^(?:\p{L}+ ){0,2}\p{L}+: (?=\S+ \S+ \S+ \S)")


class Search:
    """For one statement."""

    def __init__(self, view: View, assertion: Assertion) -> None:
        self._view, self._assertion = view, assertion
        page, sentence = assertion.page, assertion.sentence
        text = _RUN_IN_HEADING.sub("", sentence.text)
        if page.type != SOURCE:
            text = _OPENING_PRONOUN.sub(lambda _: page.title, text)
        self._draft = Case(f"{sentence.label}: {text}" if sentence.label else text, (), is_attributed=True)
        self._text = text
        self.language = read(text).language
        self._stems = _stems(self._draft.text, self.language)

    @cached_property
    def drafts(self) -> list[Case]:
        """Single quotes, the fullest first, and then several that together hold more of its words."""
        singles = sorted(self._quotes, key=lambda quote: -self.cover((quote,)))
        sets: list[tuple[Quote, ...]] = [(quote,) for quote in singles]
        chosen = sets[0] if sets else ()
        while 0 < len(chosen) < _MOST_QUOTES:
            fuller = max(((*chosen, quote) for quote in singles), key=self.cover)
            gain = round((self.cover(fuller) - self.cover(chosen)) * len(self._stems))
            if gain < (1 if fuller[-1].kind == "field" else _LEAST_GAIN):
                break
            sets.append(chosen := fuller)
        return [replace(self._draft, quotes=quotes) for quotes in sets]

    def cover(self, quotes: tuple[Quote, ...]) -> float:
        """The share of the statement's words that these hold, with their context."""
        held = set[str]().union(*(self._quotes[quote] for quote in quotes))
        return len(self._stems & held) / max(len(self._stems), 1)

    def passing(self, least_cover: float) -> Case | None:
        """The first that the gate's rules let through."""
        drafts = (draft for draft in self.drafts if self.cover(draft.quotes) >= least_cover)
        return next(
            (draft for draft in drafts if not apply_rules(self._view, draft) and not self._is_denied(draft)),
            None,
        )

    def rival(self, *, apart_from: tuple[Quote, ...]) -> tuple[Quote, str] | None:
        """A quote of another source than these that says otherwise, and what differs."""
        sources = {quote.source for quote in apart_from}
        others = (quote for quote in self._quotes if quote.source not in sources)
        return next(((quote, kind) for quote in others if (kind := self._difference(quote))), None)

    @cached_property
    def _quotes(self) -> dict[Quote, set[str]]:
        """Each with the stems that it holds. A page on a source is held to that source alone."""
        assertion, view = self._assertion, self._view
        is_summary = assertion.page.type == SOURCE and assertion.sources
        scopes = [*([assertion.sources] if assertion.sources else []), *([] if is_summary else [()])]
        found = (
            search.explore(view, self._draft.text, _HITS, scope=search.Scope(own, prose=False))
            for own in scopes
        )
        quotes = (hit.quote for own in found for hit in own.hits[:_HITS])
        return {quote: self._held(quote) for quote in quotes if quote.kind != "heading"}

    def _held(self, quote: Quote) -> set[str]:
        """The sentence before lends only its names: what it asserts is a quote of its own."""
        about = self._view.source(quote.source).metadata
        names = (name.text for name in names_in(read(quote.before, self.language)))
        before = " ".join(names) if quote.kind == "paragraph" else quote.before
        context = (before, *quote.headings, about.title, about.label)
        return set[str]().union(*(_stems(own, self.language) for own in (quote.text, *context)))

    def _is_denied(self, draft: Case) -> bool:
        """The gate's rules know no opposites, and let one quote lend its figure to another."""
        return any(map(self._difference, draft.quotes))

    def _difference(self, quote: Quote) -> str | None:
        page, held = self._assertion.page, self._quotes[quote]
        if quote.mark in ("example", "rejected") or quote.kind == "code":
            return None
        is_cited = quote.source in self._assertion.sources
        ours = Said({"text": self._draft.text}, {"title": page.title})
        if not is_cited and _may_be_of_a_sibling(ours, page.title, held):
            return None
        if self._credits_another(quote):
            return "name"
        share = len(ours.wording & held) / max(len(ours.wording), 1)
        if share < _SAME_MATTER:
            return None
        title = self._view.source(quote.source).metadata.title
        theirs = Said({"text": quote.text, "before": quote.before}, {"title": title})
        is_same_thing = shared_subject(ours, theirs) is not None or (
            ours.wording == theirs.wording and self._is_about_page(quote) and not ours.labels
        )
        if is_same_thing and (kind := difference(ours, theirs)):
            return kind
        trial = Trial(self._draft.text, [self._view.evidence(quote)])
        return _by_gate(trial, holds_all_words=share == 1) if is_same_thing or is_cited else None

    def _credits_another(self, quote: Quote) -> bool:
        """Not under another of their names, and not at another time or place."""
        ours, theirs = credit_in(self._text), credit_in(quote.text)
        if not (ours and theirs and ours.deed == theirs.deed):
            return False
        subject = self._view.subject(ours.who)
        names = " ".join(subject.keys) if subject else ours.who
        return (
            set(names.split()).isdisjoint(theirs.who.split())
            and _stems(ours.rest, self.language) <= self._quotes[quote]
            and bool(unfounded_name(Trial(self._text, [self._view.evidence(quote)])))
        )

    def _is_about_page(self, quote: Quote) -> bool:
        """Whether its source treats the page's subject, under whatever title."""
        keys = self._assertion.page.keys
        return any(own.key in keys and not own.mention for own in self._view.filings_from(quote.source))


def _may_be_of_a_sibling(said: Said, title: str, held: set[str]) -> bool:
    """On the page "Orbit 2" a quote must have the 2. On "Notes 2024", a statement may name its subject."""
    lacking = set(numbers_in(title)) - held
    subject = set(folded_words(" ".join(word.text for word in said.subject)))
    if not (lacking and stands_alone(said)):
        return bool(lacking)
    beside = {word for pair in pairwise(folded_words(title)) if lacking & {*pair} for word in pair}
    # "In 2023, Acme spent…" answers to the page "Budget 2024", unless the statement has a year of its own.
    ours, theirs = ({len(own) for own in words if own.isdigit()} for words in (said.spellings, held))
    return bool(beside & subject or {*map(len, lacking)} & theirs - ours)


def _by_gate(trial: Trial, *, holds_all_words: bool) -> str | None:
    """Those of the gate's objections which show that the quote says otherwise, and is not merely silent."""
    statement, quote = trial.statement, trial.quotes[0]
    if holds_all_words and quote.dates and unfounded_date(trial):
        return "date"
    absent = (n for n in statement.numbers if not any(is_same(own, n) for own, _ in trial.given_numbers))
    for said, given in product(absent, quote.numbers):
        if is_rival(given, said) and _word_before(statement, said) & _word_before(quote, given):
            return "figure"
    return "statement" if added_negation(trial) or dropped_negation(trial) else None


def _word_before(passage: Passage, number: Number) -> set[str]:
    return {word.stem for word in passage.words_before(number.start)[:1] if word.is_content}


@lru_cache(maxsize=20_000)
def _stems(text: str, language: str) -> frozenset[str]:
    words = read(text, language).words
    return frozenset(word.stem for word in words if word.is_content or word.text[0].isdigit())
