"""A source as the index holds it: without the sentences that a person has retracted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from citewiki.core.records.decisions import RETRACT
from citewiki.core.records.sources import Claim, Quote
from citewiki.store.index import Index
from citewiki.text.quotes import join_quotes


class Standing:
    """What is left of a source's sentences and claims."""

    def __init__(self, index: Index, source: str, sentences: Iterable[Quote]) -> None:
        self._all = list(sentences)
        self._retracted = set(
            index.column(
                "SELECT about FROM decided WHERE decision IN (SELECT id FROM decided JOIN decisions"
                " ON id = decision WHERE about = ? AND kind = ?)",
                source,
                RETRACT,
            )
        )
        self._gone = [quote.text for quote in self._all if quote.id in self._retracted]

    def sentences(self) -> list[Quote]:
        return [self._cleared(quote) for quote in self._all if quote.id not in self._retracted]

    def claims(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        """Of a claim of several sentences, the others stay."""
        for claim in claims:
            if not any(text in claim.quote.text for text in self._gone):
                yield replace(claim, quote=self._cleared(claim.quote)) if self._gone else claim
                continue
            parts = sentences_of(claim.quote, self._all)
            for is_gone, run in groupby(parts, key=lambda own: own.id in self._retracted):
                if not is_gone:
                    quote = replace(join_quotes(list(run)), mark=claim.quote.mark)
                    yield replace(claim, quote=self._cleared(quote))

    def _cleared(self, quote: Quote) -> Quote:
        """The sentence before a quote counts as evidence too, and may have been cut short."""
        start = quote.before.removesuffix("…")
        is_gone = start and any(text.startswith(start) for text in self._gone)
        return replace(quote, before="") if is_gone else quote


def sentences_of(quote: Quote, sentences: Iterable[Quote]) -> list[Quote]:
    near = [own for own in sentences if own.block == quote.block and own.text in quote.text]
    runs = (near[start:end] for start in range(len(near)) for end in range(start + 1, len(near) + 1))
    return next((run for run in runs if join_quotes(run).id == quote.id), near)
