"""An answer in the form that the ledger stores, and how one is made from quotes with no model."""

from dataclasses import dataclass, field

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.llm.backends import builtin
from citewiki.operations.query.gather import Gathered, without_repeats
from citewiki.operations.query.pick_quotes import pick_quotes
from citewiki.operations.query.results import AnswerStatement
from citewiki.operations.query.successions import Succession
from citewiki.render.losing_quotes import replace_losing_quotes
from citewiki.render.overruled import quote_statement
from citewiki.search import Meaning
from citewiki.store.view import View
from citewiki.text.escaping import escape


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
    """Answer with up to `limit` statements: which source replaces which, and then the best quotes."""
    draft = Draft()
    for succession in gathered.successions:
        if succession.quotes:
            draft.statements.append(_succession_statement(succession))
            draft.quotes.update({quote.id: quote for quote in succession.quotes})
    has_answer = bool(draft.statements or gathered.overview)
    picked = pick_quotes(view, gathered, meaning, limit + len(draft.quotes), has_answer=has_answer)
    if draft.statements:
        # The successor's "Status: In force" would read as said of the source that it replaces.
        picked = [quote for quote in picked if quote.kind != "field"]
    if gathered.about_source:
        ordered = gathered.about_source
    else:
        # A quote that has lost a conflict goes last.
        best = [*gathered.overview, *picked]
        ordered = [*replace_losing_quotes(view, best), *best]
    quotes = [quote for quote in without_repeats(ordered) if quote.id not in draft.quotes]
    room = max(limit - len(draft.statements), 1)
    for quote in quotes[:room]:
        draft.quotes[quote.id] = quote
        draft.statements.append(quote_statement(quote))
    draft.saw = frozenset(quote.source for quote in draft.quotes.values())
    return draft


def _succession_statement(succession: Succession) -> Statement:
    text = succession.text
    quote_ids = tuple(quote.id for quote in succession.quotes)
    return Statement(
        id=derive_id(text, *quote_ids),
        text=text,
        markdown=escape(text),
        cites=quote_ids,
        by=builtin.NAME,
        saw=tuple(sorted({quote.source for quote in succession.quotes})),
    )
