"""One name that means two things: which uses of it a person has given to another subject."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.core.records.decisions import SENSE, Decision
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode
from citewiki.store.index import Index

KEY, SOURCE, WORDS, SPELLING = "key:", "source:", "words:", "spelling:"
"""A decision's `about` names the keys that it takes uses from, and selects those by any of the others."""


@dataclass(frozen=True, slots=True)
class Use:
    key: str
    name: str


def selected(decision: Decision, by: str) -> list[str]:
    return [own.removeprefix(by) for own in decision.about[2:] if own.startswith(by)]


def in_order(decisions: Iterable[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda own: (own.date, own.id))


class Senses:
    def __init__(self, index: Index) -> None:
        records = index.column("SELECT record FROM decisions WHERE kind = ?", SENSE)
        self._decisions = in_order(decode(Decision, record) for record in records)
        self._keys = {key for decision in self._decisions for key in selected(decision, KEY)}

    def meant(self, use: Use, source: str, quote: Quote | None = None) -> Use:
        """What a name stands for in this source, or in this quote of it."""
        if use.key not in self._keys:
            return use
        for decision in self._decisions:
            if KEY + use.key in decision.about and _selects(decision, use.name, source, quote):
                use = Use(decision.about[1], decision.value)
        return use


def _selects(decision: Decision, spelling: str, source: str, quote: Quote | None) -> bool:
    """A claim is known by its words, since another reading may cut it longer or shorter."""
    if SOURCE + source in decision.about or SPELLING + spelling in decision.about:
        return True
    claims = selected(decision, f"{WORDS}{source}:")
    return quote is not None and any(words in quote.text or quote.text in words for words in claims)
