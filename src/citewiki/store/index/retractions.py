"""Keeping the sentences that a person has retracted out of the index."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from citewiki.core.records.decisions import Retraction
from citewiki.core.records.sources import Claim, Quote
from citewiki.store.index.database import Index
from citewiki.store.queries.decisions import find_decisions
from citewiki.text.quotes import join_quotes


class RetractionFilter:
    """It gives what is left of one source's sentences and claims."""

    def __init__(self, index: Index, source_id: str, sentences: Iterable[Quote]) -> None:
        self._sentences = list(sentences)
        self._retracted_ids: set[str] = set()
        for retraction in find_decisions(index, Retraction, about=[source_id]):
            self._retracted_ids.update(retraction.sentences)
        self._retracted_texts = [quote.text for quote in self._sentences if self._is_retracted(quote)]

    def remaining_sentences(self) -> list[Quote]:
        return [self._clear_context(quote) for quote in self._sentences if not self._is_retracted(quote)]

    def remaining_claims(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        """Yield the claims. If one of a claim's sentences is retracted, its other sentences stay."""
        for claim in claims:
            if not self._retracted_texts:
                yield claim
            elif any(text in claim.quote.text for text in self._retracted_texts):
                yield from self._remaining_parts(claim)
            else:
                yield replace(claim, quote=self._clear_context(claim.quote))

    def _remaining_parts(self, claim: Claim) -> Iterator[Claim]:
        sentences = sentences_of(claim.quote, self._sentences)
        for is_retracted, run in groupby(sentences, key=self._is_retracted):
            if not is_retracted:
                quote = replace(join_quotes(list(run)), mark=claim.quote.mark)
                yield replace(claim, quote=self._clear_context(quote))

    def _is_retracted(self, sentence: Quote) -> bool:
        return sentence.id in self._retracted_ids

    def _clear_context(self, quote: Quote) -> Quote:
        """Drop a retracted sentence from the quote's context, where it may have been cut short."""
        start = quote.before.removesuffix("…")
        if start and any(text.startswith(start) for text in self._retracted_texts):
            return replace(quote, before="")
        return quote


def sentences_of(quote: Quote, sentences: Iterable[Quote]) -> list[Quote]:
    """Return the adjacent sentences of which a quote is made."""
    candidates = []
    for sentence in sentences:
        if sentence.block == quote.block and sentence.text in quote.text:
            candidates.append(sentence)
    for start in range(len(candidates)):
        for end in range(start + 1, len(candidates) + 1):
            if join_quotes(candidates[start:end]).id == quote.id:
                return candidates[start:end]
    return candidates
