"""An answer as the ledger would hold it, from quotes alone or in a model's words."""

from dataclasses import dataclass, field

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.llm.backends import builtin
from citewiki.operations.query.gather import Gathered, without_repeats
from citewiki.operations.query.pick_quotes import pick
from citewiki.render.disagreements import without_losing
from citewiki.render.overruled import quote_statement
from citewiki.search import Meaning
from citewiki.store.view import View
from citewiki.text.escaping import escape


@dataclass
class Draft:
    statements: list[Statement] = field(default_factory=list)
    quotes: dict[str, Quote] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    saw: frozenset[str] = frozenset()
    """The sources that its writer saw."""
    missing: list[str] = field(default_factory=list)
    """What the writer found that the sources lack."""

    @property
    def cited(self) -> list[Quote]:
        ids = dict.fromkeys(quote for statement in self.statements for quote in statement.cites)
        return [self.quotes[quote] for quote in ids]

    @property
    def answers(self) -> bool:
        return any(statement.cites for statement in self.statements)

    def add(self, text: str, quotes: tuple[Quote, ...]) -> None:
        """A statement that code made."""
        self.quotes |= {quote.id: quote for quote in quotes}
        cites, saw = tuple(quote.id for quote in quotes), tuple(sorted({quote.source for quote in quotes}))
        self.statements.append(
            Statement(derive_id(text, *cites), text, escape(text), cites, builtin.NAME, saw)
        )


def from_quotes(view: View, gathered: Gathered, meaning: Meaning, limit: int) -> Draft:
    draft = Draft()
    for succession in gathered.successions:
        if succession.quotes:
            draft.add(succession.text, succession.quotes)
    is_sure = bool(draft.statements or gathered.overview)
    picked = pick(view, gathered, meaning, limit + len(draft.quotes), is_sure=is_sure)
    if draft.statements:
        # The successor's "Status: In force" would read as said of the source that it replaces.
        picked = [quote for quote in picked if quote.kind != "field"]
    best = [*gathered.overview, *picked]
    # A question about one source is answered with what that source says. Otherwise a losing quote goes last.
    ordered = gathered.particulars or [*without_losing(view, best), *best]
    quotes = [quote for quote in without_repeats(ordered) if quote.id not in draft.quotes]
    for quote in quotes[: max(limit - len(draft.statements), 1)]:
        draft.quotes[quote.id] = quote
        draft.statements.append(quote_statement(quote))
    draft.saw = frozenset(quote.source for quote in draft.quotes.values())
    return draft
