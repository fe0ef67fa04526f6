"""A note that replaces another comes before it, even where only the older one has the query's words."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.notes import is_note
from citewiki.core.records.sources import Source
from citewiki.search.excerpts import ExcerptBuilder
from citewiki.search.hits import Hit
from citewiki.search.passage_reader import PassageReader
from citewiki.store.queries.sentences import first_sentence, sentence_numbers_of
from citewiki.store.view import View

_REPLACED_WEIGHT = 0.5


def is_replaced_note(view: View, source: str) -> bool:
    return is_note(view.source(source)) and bool(view.successors(source))


def latest_first(reader: PassageReader, hits: list[Hit]) -> list[Hit]:
    """Demote the hits of each replaced note, and give its place to the latest notes that replace it."""
    view = reader.view
    reordered = list(hits)
    best_hits = {hit.quote.source: hit for hit in reversed(hits)}
    for source_id, best_hit in best_hits.items():
        if not is_replaced_note(view, source_id):
            continue
        note = view.source(source_id)
        reordered = [_demoted(hit) if hit.quote.source == source_id else hit for hit in reordered]
        for latest in _latest_successors(view, note):
            if reader.scope.includes(view, latest.id):
                hit = best_hits.get(latest.id) or _opening_hit(view, latest, best_hit)
                if hit:
                    why = (f"replaces {note.metadata.title}",)
                    reordered.append(
                        replace(best_hit, quote=hit.quote, number=hit.number, excerpt=hit.excerpt, why=why)
                    )
    return sorted(reordered, key=lambda hit: -hit.score)


def _opening_hit(view: View, note: Source, replaced_hit: Hit) -> Hit | None:
    """Return a hit on the note's first sentence, or None if all its sentences are retracted."""
    quote = first_sentence(view, note.id)
    if quote is None:
        return None
    number = sentence_numbers_of(view.index, note.id).start
    excerpt = ExcerptBuilder.for_view(view).add(quote, number)
    return replace(replaced_hit, quote=quote, number=number, excerpt=excerpt)


def _demoted(hit: Hit) -> Hit:
    return replace(hit, score=hit.score * _REPLACED_WEIGHT, why=(*hit.why, "superseded by a later note"))


def _latest_successors(view: View, note: Source) -> Iterator[Source]:
    """Yield the end of each chain of replacements that starts at the note."""
    seen_ids = {note.id}
    unvisited = [note]
    while unvisited:
        source = unvisited.pop()
        successors = view.successors(source.id)
        unvisited += [successor for successor in successors if successor.id not in seen_ids]
        seen_ids.update(successor.id for successor in successors)
        if not successors:
            yield source
