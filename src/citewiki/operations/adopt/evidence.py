"""Searches the sources for quotes that support or contradict a statement of an adopted page."""

from collections.abc import Collection, Iterator
from functools import cached_property

from citewiki import search
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.passage import read
from citewiki.operations.adopt.contradictions import Contradiction, find_contradiction
from citewiki.operations.adopt.statements import AdoptedStatement, content_stems
from citewiki.pipeline.check.judge import apply_rules
from citewiki.pipeline.check.task import Case
from citewiki.store.view import View

_HITS_PER_SEARCH = 8
_MAX_QUOTES = 3
_MIN_NEW_WORDS = 2
"""A further quote must add this many of the statement's words, since any one word can be found somewhere."""


class EvidenceSearch:
    """The evidence for one statement. The search runs on first use."""

    def __init__(self, view: View, statement: AdoptedStatement) -> None:
        self._view = view
        self.statement = statement
        self._stems = content_stems(statement.labelled_text, statement.language)

    def cases_covering(self, min_coverage: float) -> Iterator[Case]:
        """Yield the statement with each choice of quotes that holds this share of its words, best first."""
        for quotes in self._quote_choices:
            if self._coverage(quotes) >= min_coverage:
                yield Case(self.statement.labelled_text, quotes, is_attributed=True)

    def first_passing_case(self, min_coverage: float) -> Case | None:
        """Return the first such case that the gate's rules accept, and none of whose quotes contradicts it.

        The second test is needed because the rules know no opposites, and let one quote lend its figure to
        another.
        """
        for case in self.cases_covering(min_coverage):
            if apply_rules(self._view, case):
                continue
            if not any(self._contradiction_in(quote) for quote in case.quotes):
                return case
        return None

    def find_contradiction(self, *, except_sources: Collection[str]) -> Contradiction | None:
        for quote in self._stems_by_quote:
            if quote.source not in except_sources and (contradiction := self._contradiction_in(quote)):
                return contradiction
        return None

    def _contradiction_in(self, quote: Quote) -> Contradiction | None:
        return find_contradiction(self._view, self.statement, quote, self._stems_by_quote[quote])

    def _coverage(self, quotes: tuple[Quote, ...]) -> float:
        """Return the share of the statement's words that these quotes hold, with their context."""
        return self._count_covered(quotes) / max(len(self._stems), 1)

    def _count_covered(self, quotes: tuple[Quote, ...]) -> int:
        quote_stems: set[str] = set()
        for quote in quotes:
            quote_stems |= self._stems_by_quote[quote]
        return len(self._stems & quote_stems)

    @cached_property
    def _quote_choices(self) -> list[tuple[Quote, ...]]:
        """Single quotes, the closest first, and then several that together hold more of the words."""
        quotes = sorted(self._stems_by_quote, key=lambda quote: -self._count_covered((quote,)))
        if not quotes:
            return []
        choices: list[tuple[Quote, ...]] = [(quote,) for quote in quotes]
        chosen = choices[0]
        while len(chosen) < _MAX_QUOTES:
            extended = max([(*chosen, quote) for quote in quotes], key=self._count_covered)
            new_words = self._count_covered(extended) - self._count_covered(chosen)
            needed_words = 1 if extended[-1].kind == "field" else _MIN_NEW_WORDS
            if new_words < needed_words:
                break
            choices.append(extended)
            chosen = extended
        return choices

    @cached_property
    def _stems_by_quote(self) -> dict[Quote, set[str]]:
        """The quotes that the search finds, each with the stems of its words and its context."""
        stems_by_quote = {}
        for scope in self._scopes():
            found = search.explore(self._view, self.statement.labelled_text, _HITS_PER_SEARCH, scope=scope)
            for hit in found.hits[:_HITS_PER_SEARCH]:
                if hit.quote.kind != "heading":
                    stems_by_quote[hit.quote] = self._stems_with_context(hit.quote)
        return stems_by_quote

    def _scopes(self) -> list[search.Scope]:
        """Search the statement's own sources, and then all. A page about a source is held to that alone."""
        all_sources = search.Scope(prose=False)
        if not self.statement.sources:
            return [all_sources]
        cited_sources = search.Scope(self.statement.sources, prose=False)
        if self.statement.page.type == SOURCE:
            return [cited_sources]
        return [cited_sources, all_sources]

    def _stems_with_context(self, quote: Quote) -> set[str]:
        language = self.statement.language
        before = quote.before
        if quote.kind == "paragraph":
            # The sentence before lends only its names. What it asserts is a quote of its own.
            before = " ".join(name.text for name in names_in(read(quote.before, language)))
        metadata = self._view.source(quote.source).metadata
        stems: set[str] = set()
        for text in (quote.text, before, *quote.headings, metadata.title, metadata.label):
            stems |= content_stems(text, language)
        return stems
