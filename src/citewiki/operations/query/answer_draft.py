"""An answer in the form that the ledger stores, and how one is made from quotes with no model."""

from dataclasses import dataclass, field

from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.operations.query.gather import Gathered, without_repeats
from citewiki.operations.query.pick_quotes import pick_quotes
from citewiki.operations.query.results import AnswerStatement
from citewiki.render.losing_quotes import replace_losing_quotes
from citewiki.render.overruled import quote_statement
from citewiki.search import Meaning
from citewiki.store.view import View


@dataclass
class Draft:
    """The statements of an answer, with the quotes that they cite."""

    statements: list[Statement] = field(default_factory=list)
    quotes: dict[str, Quote] = field(default_factory=dict)
    """The quotes by id."""
    warnings: list[str] = field(default_factory=list)
    saw: frozenset[str] = frozenset()
    """Its provenance: the sources that its writer saw."""
    missing: list[str] = field(default_factory=list)
    """What the sources lack, according to the writer."""
    records: list[AnswerStatement] = field(default_factory=list)
    """The facts about the collection that follow its statements. A saved answer does not keep them."""

    @property
    def cited(self) -> list[Quote]:
        """The quotes in the order in which they are first cited."""
        quote_ids: list[str] = []
        for statement in self.statements:
            quote_ids += statement.cites
        return [self.quotes[quote_id] for quote_id in dict.fromkeys(quote_ids)]

    @property
    def has_citations(self) -> bool:
        """A draft that cites nothing is no answer."""
        return any(statement.cites for statement in self.statements)


def draft_from_quotes(view: View, gathered: Gathered, meaning: Meaning, limit: int) -> Draft:
    """Return the `limit` passages that match best, as quotes. A quote that has lost a conflict goes last."""
    best = [*gathered.overview, *pick_quotes(view, gathered, meaning)]
    matches = list(without_repeats([*replace_losing_quotes(view, best), *best]))[:limit]
    quotes = []
    for match in matches:
        quotes += [match, *_what_follows(view, gathered, match)]
    draft = Draft()
    for quote in without_repeats(quotes):
        draft.quotes[quote.id] = quote
        draft.statements.append(quote_statement(quote))
    draft.saw = frozenset(quote.source for quote in draft.quotes.values())
    return draft


def _what_follows(view: View, gathered: Gathered, match: Quote) -> list[Quote]:
    """Return the rest of the match's passage, such as its reason or the code that it introduces."""
    excerpts = gathered.found.passages_around(view, [match])
    sentences = excerpts[0].sentences if excerpts else {}
    following = []
    is_after_match = False
    for _, sentence in sorted(sentences.items()):
        if sentence.block == match.block and sentence.text in match.text:
            is_after_match = True
        elif is_after_match:
            following.append(sentence)
    if not match.text.endswith((":", "：")):
        following = following[:1]
    holding = replace_losing_quotes(view, following)
    return [quote for quote in following if quote in holding]
