"""All that the wiki has for one question, best first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from citewiki import search
from citewiki.core.records.pages import Card
from citewiki.core.records.sources import Quote
from citewiki.operations.query.metadata_questions import about_a_source
from citewiki.operations.query.quotes import candidates
from citewiki.operations.query.standing import Succession, asks_about_replacing, successions
from citewiki.operations.query.subjects import named_subjects, overview, sole_subject
from citewiki.render.quote_ranking import in_turns
from citewiki.render.shown_statements import as_shown
from citewiki.search import Found, Hit, Meaning, ProseHit, Scope
from citewiki.search.notes import is_replaced_note
from citewiki.store.view import View

_PASSAGES = 12
_LEADING_PROSE = 0.7
"""A statement that scores this share of the best hit brings its quotes along."""
_FROM_EACH_PASSAGE = 3


@dataclass(frozen=True)
class Gathered:
    found: Found
    hits: list[Hit]
    successions: list[Succession]
    particulars: list[Quote]
    """Of the source that the question is about."""
    overview: list[Quote]
    """From the page of a broad question's subject."""
    behind_prose: list[Quote]
    subjects: dict[str, Card]
    """Those that the question names, by key."""

    @property
    def quotes(self) -> list[Quote]:
        """For a reader with room for many: every lead gets a turn before any gets a second."""
        by_passage: dict[str, list[Quote]] = {}
        for hit in self.hits:
            by_passage.setdefault(hit.ranked.passage.digest, []).append(hit.quote)
        leading = in_turns({key: own[:_FROM_EACH_PASSAGE] for key, own in list(by_passage.items())[:6]})
        matching = [*leading, *(hit.quote for hit in self.hits)]
        standing = [*self.particulars, *(quote for own in self.successions for quote in own.quotes)]
        return list(without_repeats([*standing, *_interleaved(self.overview, matching, self.behind_prose)]))


def gather(view: View, question: str, scope: Scope, meaning: Meaning, passages: int = _PASSAGES) -> Gathered:
    found = search.explore(view, question, passages, scope=scope, meaning=meaning)
    found = replace(found, prose=[hit for hit in found.prose if is_on_its_page(view, hit)])
    named = named_subjects(view, found.question)
    subject = sole_subject(view, found.question, named)
    best = max((hit.score for hit in found.hits), default=0)
    cited = (quote for own in found.prose if own.score >= _LEADING_PROSE * best for quote in own.quotes)
    return Gathered(
        found,
        candidates(view, found),
        successions(view, found) if asks_about_replacing(question) else [],
        [] if subject else about_a_source(view, found),
        [
            own
            for own in overview(view, subject, found.question, scope)
            if not is_replaced_note(view, own.source)
        ]
        if subject
        else [],
        [quote for quote in cited if scope.admits(view, quote.source)],
        named,
    )


def is_on_its_page(view: View, hit: ProseHit) -> bool:
    """The search index also holds the passages that a conflict has overruled, or that a person rewrote."""
    return hit.is_note or any(hit.text == statement.text for statement in as_shown(view, hit.page).statements)


def without_repeats(quotes: Iterable[Quote]) -> Iterator[Quote]:
    """A claim of several sentences and one of those sentences say the same."""
    seen: dict[str, list[str]] = {}
    for quote in quotes:
        texts = seen.setdefault(quote.block, [])
        if not any(quote.text in text or text in quote.text for text in texts):
            texts.append(quote.text)
            yield quote


def _interleaved(*lists: list[Quote]) -> Iterator[Quote]:
    return (quote for turn in zip_longest(*lists) for quote in turn if quote)
