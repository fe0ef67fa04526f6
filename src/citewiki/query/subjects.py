"""What the wiki's pages have filed about the subjects that a question names."""

from citewiki.pages.weighing import best_definition, by_source, in_turns
from citewiki.records.sources import Quote
from citewiki.search import Question, Scope
from citewiki.store.view import Subject, View
from citewiki.text.names import name_key

_FRAMING = frozenset(
    name_key(word)
    for word in "about define definition describe different exist explain kinds mean overview sorts "
    "summarise summarize tell types various".split()
)


def sole_subject(view: View, question: Question) -> Subject | None:
    """The subject of a broad question, which names it and asks nothing more: "What kinds of X are there?"."""
    words = name_key(question.text).split()
    telling = {name_key(word.text) for word in question.words if word.is_telling} - _FRAMING
    padded = f" {' '.join(words)} "
    for key in sorted(view.keys_starting(words), key=lambda key: (-len(key), key)):
        if f" {key} " in padded and all(word in key for word in telling) and telling and view.card(key):
            return view.subject(key)
    return None


def overview(view: View, subject: Subject, scope: Scope) -> list[Quote]:
    """Its definition, and then each source's best quote, as on its page."""
    filings = [own for own in view.filings(subject.keys) if scope.admits(view, own.quote.source)]
    quotes = by_source(view, filings, subject.main_in)
    if not quotes:
        return []
    return list(dict.fromkeys([best_definition(quotes, subject.keys, subject.main_in), *in_turns(quotes)]))
