"""A note that replaces another comes before it, even where only the older one has the query's words."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.notes import is_note
from citewiki.core.records.sources import Source
from citewiki.search.hits import Hit
from citewiki.search.passage_reader import PassageReader
from citewiki.store.view import View

_OF_REPLACED = 0.5


def is_replaced_note(view: View, source: str) -> bool:
    return is_note(view.source(source)) and bool(view.successors(source))


def latest_first(shelf: PassageReader, hits: list[Hit]) -> list[Hit]:
    view, ranked = shelf.view, list(hits)
    best = {hit.quote.source: hit for hit in reversed(hits)}
    for source, old in best.items():
        if is_replaced_note(view, source):
            note = view.source(source)
            ranked = [_demoted(hit) if hit.quote.source == source else hit for hit in ranked]
            for latest in (own for own in _latest(view, note) if shelf.scope.admits(view, own.id)):
                quote = best[latest.id].quote if latest.id in best else view.sentences(latest.id)[0]
                ranked.append(replace(old, quote=quote, why=(f"replaces {note.metadata.title}",)))
    return sorted(ranked, key=lambda hit: -hit.score)


def _demoted(hit: Hit) -> Hit:
    return replace(hit, score=hit.score * _OF_REPLACED, why=(*hit.why, "superseded by a later note"))


def _latest(view: View, note: Source) -> Iterator[Source]:
    seen, waiting = {note.id}, [note]
    while waiting:
        later = view.successors((own := waiting.pop()).id)
        waiting += [other for other in later if other.id not in seen]
        seen |= {other.id for other in later}
        if not later:
            yield own
