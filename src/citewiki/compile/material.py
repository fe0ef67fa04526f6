"""Quotes as a task sees them: each with its context, and each source described once."""

from collections.abc import Container, Iterable, Sequence

from citewiki import search
from citewiki.records.replies import More
from citewiki.records.sources import Quote, Source
from citewiki.records.tasks import Json
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_MARKS = {"model": "a model's words", "code": "code"}
_LONGEST_NAME = 32
_LONGEST_BEFORE = 110
_MOST_AUTHORS = 3
_MORE_SEARCHES, _MORE_HITS, _MORE_SECTIONS, _MORE_SENTENCES = 5, 8, 3, 20


class Material:
    def __init__(self, view: View, quotes: Iterable[Quote]) -> None:
        self._view = view
        self.quotes = {quote.id: quote for quote in quotes}
        self._names: dict[str, str] = {}
        for quote in self.quotes.values():
            if quote.source not in self._names:
                self._names[quote.source] = self._free_name(view.source(quote.source))

    @property
    def saw(self) -> set[str]:
        return {
            *self._names,
            *(other.id for source in self._names for other in self._view.successors(source)),
        }

    def as_input(
        self, *, new: Iterable[str] = (), cut_to: int = 0, alone: Container[str] | None = None
    ) -> Json:
        """`cut_to` shortens the quotes, for a task that only sorts them.

        `before` is left out where the last claim ends with it, or else for just the quotes in `alone`.
        """
        marked, claims, last_text, last_place = set(new), [], "", ""
        for quote in self.quotes.values():
            place = " > ".join([self._names[quote.source], *quote.headings[-2:]])
            is_clear = last_text.endswith(quote.before) if alone is None else quote.id in alone
            claim = {
                "id": quote.id,
                "in": "" if place == last_place else place,
                "before": "" if cut_to or is_clear else _tail(quote),
                "quote": shorten(quote.text, cut_to) if cut_to else quote.text,
                "speaker": quote.place.speaker,
                "mark": quote.mark or _MARKS.get(quote.voice) or _MARKS.get(quote.kind),
                "new": quote.id in marked,
            }
            claims.append(given(claim))
            last_text, last_place = quote.text, place
        return {"sources": {name: self._about(own) for own, name in self._names.items()}, "claims": claims}

    def _free_name(self, source: Source) -> str:
        name = source.metadata.short_title
        name = name if len(name) <= _LONGEST_NAME else shorten(source.slug, _LONGEST_NAME)
        return f"{name} ({len(self._names) + 1})" if name in self._names.values() else name

    def _about(self, source: str) -> Json:
        about = self._view.source(source).metadata
        successors = ", ".join(
            [other.metadata.short_title for other in self._view.successors(source)] or about.replaced_by
        )
        return given(
            {
                "title": "" if about.title == self._names[source] else about.title,
                "by": ", ".join(about.authors[:_MOST_AUTHORS])
                + " et al." * (len(about.authors) > _MOST_AUTHORS),
                "date": about.date,
                "standing": f"superseded by {successors}" if successors else about.standing,
            }
        )


def given(values: Json) -> Json:
    """Without the keys that have no value, which would only cost tokens."""
    return {key: value for key, value in values.items() if value}


def in_reading_order(view: View, quotes: Iterable[Quote]) -> list[Quote]:
    """Oldest source first, and each as it runs."""
    quotes = list({quote.id: quote for quote in quotes}.values())

    def position(quote: Quote) -> tuple[str, str, int, str]:
        source = view.source(quote.source)
        return source.metadata.date, source.origin, view.position(quote), quote.id

    return sorted(quotes, key=position)


def section_around(view: View, quote: Quote) -> list[Quote]:
    return [
        own
        for own in view.sentences(quote.source)
        if own.headings == quote.headings and own.kind != "heading"
    ]


def fetch_more(view: View, more: More, quotes: Sequence[Quote]) -> list[Quote]:
    found = [
        hit.quote for words in more.search[:_MORE_SEARCHES] for hit in search.search(view, words, _MORE_HITS)
    ]
    for quote in [quote for quote in quotes if quote.id in more.around][:_MORE_SECTIONS]:
        section = section_around(view, quote)
        middle = next((n for n, own in enumerate(section) if own.block == quote.block), 0)
        start = max(middle - _MORE_SENTENCES // 2, 0)
        found += section[start : start + _MORE_SENTENCES]
    return [quote for quote in found if quote.kind != "heading"]


def _tail(quote: Quote) -> str:
    """A table's header counts whole. Of a sentence, the end is what the quote leans on."""
    before = quote.before
    if quote.kind == "table" or len(before) <= _LONGEST_BEFORE:
        return before
    return "…" + before[-_LONGEST_BEFORE:].partition(" ")[2]
