"""`search`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from citewiki import search
from citewiki.core.records.pages import QUERY, Page
from citewiki.operations.query.edits import unrecorded_lines, with_unrecorded_edits
from citewiki.operations.query.gather import is_on_its_page
from citewiki.operations.query.results import cite
from citewiki.search import Hit, Meaning, ProseHit, Question, Scope
from citewiki.search.free_prose import search_free_prose
from citewiki.search.terms import terms
from citewiki.store.vault import Vault
from citewiki.store.view import View

_LEAST_SHARE_IN_EDIT = 0.4


@dataclass(frozen=True)
class SearchHit:
    source: str
    origin: str
    """Of a statement: those of the first source that it cites. Of a note: none, and its page."""
    location: str
    text: str
    title: str
    section: str
    kind: Literal["sentence", "statement", "note", "adopted"]
    score: float
    why: list[str]
    voice: str = "author"
    standing: str = ""
    """Of a sentence's source, such as "Superseded by …"."""


def find(
    vault: Vault, view: View, query: str, limit: int, scope: Scope, meaning: Meaning, *, by_source: bool
) -> list[SearchHit]:
    found = search.explore(view, query, limit, by_source=by_source, scope=scope, meaning=meaning)
    hits = [_sentence(view, hit) for hit in found.hits[:limit]]
    if not by_source:
        hits += [_prose(view, hit) for hit in _saying_more(_still_shown(vault, view, found.prose), hits)]
        for more in (_edits, _adopted):
            hits += more(vault, view, found.question, scope, 1 + found.has_meaning)
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _still_shown(vault: Vault, view: View, prose: list[ProseHit]) -> list[ProseHit]:
    pages = {hit.page.id: hit.page for hit in prose if not hit.is_note}
    edited = {page.id: with_unrecorded_edits(vault, view, page) for page in pages.values()}
    return [
        hit for hit in prose if is_on_its_page(view, replace(hit, page=edited.get(hit.page.id, hit.page)))
    ]


def _saying_more(prose: list[ProseHit], sentences: list[SearchHit]) -> Iterator[ProseHit]:
    """A statement that repeats a hit word for word adds nothing, unless it leads to a saved answer.

    Even then it comes after that hit.
    """
    said = {hit.text: hit.score for hit in reversed(sentences)}
    for hit in prose:
        if hit.text not in said or hit.is_note or hit.page.type == QUERY:
            yield replace(hit, score=min(hit.score, said.setdefault(hit.text, hit.score)))


def _sentence(view: View, hit: Hit) -> SearchHit:
    own = cite(view, hit.quote)
    return SearchHit(
        own.source,
        own.origin,
        own.location,
        own.quote,
        own.title,
        own.section,
        "sentence",
        round(hit.score, 4),
        [*hit.why],
        own.voice,
        own.standing,
    )


def _prose(view: View, hit: ProseHit) -> SearchHit:
    if hit.is_note:
        return _note(hit.page, hit.text, hit.score, [*hit.why])
    source, page = view.source(hit.quotes[0].source), hit.page
    return SearchHit(
        source.id,
        source.origin,
        page.path,
        hit.text,
        page.title,
        "",
        "statement",
        round(hit.score, 4),
        [*hit.why],
    )


def _note(page: Page, text: str, score: float, why: list[str]) -> SearchHit:
    return SearchHit("", page.path, page.path, text, page.title, "", "note", round(score, 4), why)


def _edits(vault: Vault, view: View, question: Question, scope: Scope, weight: int) -> Iterator[SearchHit]:
    for page, line in unrecorded_lines(vault, view, scope):
        held = set(terms(line, question.language))
        if (share := question.share(held)) >= _LEAST_SHARE_IN_EDIT:
            yield _note(page, line, share * weight, [f"words: {', '.join(question.words_among(held))}"])


def _adopted(vault: Vault, view: View, question: Question, scope: Scope, weight: int) -> Iterator[SearchHit]:
    """An adopted wiki's own prose. Like a note, it has no source and is never evidence."""
    for hit in search_free_prose(vault, view, question, scope):
        place, why = f"{hit.path}:{hit.line}", [f"words: {', '.join(hit.words)}"]
        score = round(hit.share * weight, 4)
        yield SearchHit("", hit.path, place, hit.text, hit.title, hit.section, "adopted", score, why)
