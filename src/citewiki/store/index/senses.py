"""One name can mean two things. This applies the decisions that give some of its uses to another subject."""

from dataclasses import dataclass

from citewiki.core.records.decisions import Sense, oldest_first
from citewiki.core.records.sources import Quote
from citewiki.store.index.database import Index
from citewiki.store.queries.decisions import find_decisions


@dataclass(frozen=True, slots=True)
class NameUse:
    """A name as a source spells it, with the key under which it is filed."""

    key: str
    name: str


class Senses:
    """The `Sense` decisions, as they were when this was made."""

    def __init__(self, index: Index) -> None:
        self._senses = oldest_first(find_decisions(index, Sense))
        self._affected_keys: set[str] = set()
        for sense in self._senses:
            self._affected_keys.update(sense.from_keys)

    def resolve(self, use: NameUse, source_id: str, quote: Quote | None = None) -> NameUse:
        """Return what a name stands for in this source, or in this quote of it."""
        if use.key not in self._affected_keys:
            return use
        for sense in self._senses:
            if use.key in sense.from_keys and _selects(sense, use.name, source_id, quote):
                use = NameUse(sense.other_key, sense.name)
        return use


def _selects(sense: Sense, spelling: str, source_id: str, quote: Quote | None) -> bool:
    if source_id in sense.sources or spelling in sense.spellings:
        return True
    if quote is None:
        return False
    for claim in sense.claims:
        if claim.source == source_id and (claim.text in quote.text or quote.text in claim.text):
            return True
    return False
