"""What the wiki's pages have filed about the subjects that a question names."""

from collections.abc import Iterable

import regex

from citewiki.core.records.pages import Card
from citewiki.core.records.sources import Quote
from citewiki.render.quote_ranking import best_definition, by_source, in_turns, is_outdated
from citewiki.search import Question, Scope
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import best_filings
from citewiki.store.queries.names import page_keys_with_suffix
from citewiki.store.view import Subject, View
from citewiki.text.mentions import words_as_names
from citewiki.text.names import folded_words, name_key
from citewiki.text.subject_keys import unmarked

_LONGEST_QUESTION = 2_000
_MOST_FILINGS, _MOST_KINDS = 300, 8
_KINDS = frozenset(folded_words("kinds sorts types Arten sortes tipos виды"))
_FILLER = 0.15
_ASKS_FOR_DETAIL = regex.compile(
    r"\b(?:when|where|why|how(?! about)|did|wann|wo|warum|wie"
    r"|quand|où|pourquoi|comment|cuándo|dónde|когда|где|почему|как)\b",
    regex.IGNORECASE,
)
_FRAMING = frozenset(
    folded_words(
        "about define definition describe different exist explain know me mean overview "
        "summarise summarize tell there various"
    )
)


def named_subjects(view: View, question: Question) -> dict[str, Card]:
    """By key, longest name first."""
    words = folded_words(question.text[:_LONGEST_QUESTION])
    rest = f" {' '.join(words)} "
    as_names = f" {' '.join(words_as_names(question.text[:_LONGEST_QUESTION]))} "

    def rank(key: str) -> tuple[int, bool, str]:
        """Of a proper name and a plural, the one that is written as in the question comes first."""
        return -len(unmarked(key)), f" {key} " not in as_names, key

    cards = {}
    for key in sorted(view.keys_starting_with(words), key=rank):
        name = unmarked(key)
        if f" {name} " in rest and _telling(question) & set(name.split()) and (card := view.card(key)):
            cards[key] = card
            rest = rest.replace(f" {name} ", " | ")
    return cards


def sole_subject(view: View, question: Question, named: Iterable[str]) -> Subject | None:
    """The subject of a broad question, which names it and asks nothing more: "What kinds of X are there?"."""
    if not is_broad(question):
        return None
    content = {own for word in question.words if word.content > _FILLER for own in folded_words(word.text)}
    return next(
        (view.subject(key) for key in named if content - _FRAMING - _KINDS <= set(unmarked(key).split())),
        None,
    )


def is_broad(question: Question) -> bool:
    return not _ASKS_FOR_DETAIL.search(question.text)


def _telling(question: Question) -> set[str]:
    return {own for word in question.words if word.is_telling for own in folded_words(word.text)}


def overview(view: View, subject: Subject, question: Question, scope: Scope) -> list[Quote]:
    """Its definition, those of its kinds if they are asked for, and then each source's best quote."""
    quotes = {} if scope.type or scope.tag else _filed(view, subject, scope)
    if not quotes:
        return []
    kinds = _kinds_of(view, subject) if _KINDS.intersection(folded_words(question.text)) else []
    definitions = [
        _definition(view, own, filed) for own in (subject, *kinds) if (filed := _filed(view, own, scope))
    ]
    leading = [] if kinds else quotes[definitions[0].source][:2]
    return list(dict.fromkeys([*definitions, *leading, *in_turns(quotes)]))


def _definition(view: View, subject: Subject, filed: dict[str, list[Quote]]) -> Quote:
    """A replaced source may still define a term, but not where another contradicts it."""
    current = {source: quotes for source, quotes in filed.items() if not is_outdated(view, source)}
    best = best_definition(
        filed, subject.keys, current.keys() & subject.main_in if current else subject.main_in
    )
    if current and best.source not in current and conflicts.touching(view, [best]):
        return best_definition(current, subject.keys, subject.main_in)
    return best


def _kinds_of(view: View, subject: Subject) -> list[Subject]:
    """The subjects whose names end in its name, as "lock file" does in "file". The best known come first."""
    keys = page_keys_with_suffix(view.index, f" {name_key(subject.title)}", _MOST_KINDS)
    return [kind for key in keys if view.card(key) and (kind := view.subject(key))]


def _filed(view: View, subject: Subject, scope: Scope) -> dict[str, list[Quote]]:
    best = best_filings(view, subject.keys, subject.main_in, _MOST_FILINGS)
    filings = [filing for filing in best if scope.admits(view, filing.quote.source)]
    naming = [own for own in filings if _names(view, own.quote, subject)]
    return by_source(view, naming or filings, subject.main_in)


def _names(view: View, quote: Quote, subject: Subject) -> bool:
    """In its words or their context. A source's main subject is also given its other key sentences."""
    around = [view.source(quote.source).metadata.title, *quote.headings, quote.before, quote.text]
    text = " ".join(folded_words(" ".join(around)))
    return any(word in text for key in subject.keys for word in unmarked(key).split())
