"""What the wiki's pages have filed about the subjects that a question names."""

from collections.abc import Iterable

import regex

from citewiki.pages.weighing import best_definition, by_source, in_turns
from citewiki.records.pages import Card
from citewiki.records.sources import Quote
from citewiki.search import Question, Scope
from citewiki.store.view import Subject, View
from citewiki.text.names import folded_words, name_key

_LONGEST_QUESTION = 2_000
_FILLER = 0.15
_ASKS_FOR_DETAIL = regex.compile(
    r"\b(?:when|where|why|how|did|wann|wo|warum|wie|quand|où|pourquoi|comment|cuándo|dónde|когда|где|почему|как)\b",
    regex.IGNORECASE,
)
_FRAMING = frozenset(
    name_key(word)
    for word in [
        "about",
        "define",
        "definition",
        "describe",
        "different",
        "exist",
        "explain",
        "kinds",
        "know",
        "me",
        "mean",
        "overview",
        "sorts",
        "summarise",
        "summarize",
        "tell",
        "there",
        "types",
        "various",
    ]
)


def named_subjects(view: View, question: Question) -> dict[str, Card]:
    """By key, longest name first."""
    words = folded_words(question.text[:_LONGEST_QUESTION])
    rest, found = f" {' '.join(words)} ", {}
    for key in sorted(view.keys_starting(words), key=lambda key: (-len(key), key)):
        if f" {key} " in rest and _telling(question) & set(key.split()) and (card := view.card(key)):
            found[key], rest = card, rest.replace(f" {key} ", " | ")
    return found


def sole_subject(view: View, question: Question, named: Iterable[str]) -> Subject | None:
    """The subject of a broad question, which names it and asks nothing more: "What kinds of X are there?"."""
    if _ASKS_FOR_DETAIL.search(question.text):
        return None
    content = {own for word in question.words if word.content > _FILLER for own in folded_words(word.text)}
    return next((view.subject(key) for key in named if content - _FRAMING <= set(key.split())), None)


def _telling(question: Question) -> set[str]:
    return {own for word in question.words if word.is_telling for own in folded_words(word.text)}


def overview(view: View, subject: Subject, scope: Scope) -> list[Quote]:
    """Its definition, and then each source's best quote, as on its page."""
    if scope.type or scope.tag:
        return []
    filings = [own for own in view.filings(subject.keys) if scope.admits(view, own.quote.source)]
    quotes = by_source(view, filings, subject.main_in)
    if not quotes:
        return []
    return list(dict.fromkeys([best_definition(quotes, subject.keys, subject.main_in), *in_turns(quotes)]))
