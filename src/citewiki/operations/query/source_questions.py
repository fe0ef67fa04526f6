"""Answers questions about a source itself: what it is, or its author, date or status."""

from citewiki.core.records.sources import Quote
from citewiki.operations.query.subjects import is_broad
from citewiki.search import Question, SearchResult
from citewiki.search.terms import terms
from citewiki.store.view import View

_QUESTION_WORDS_BY_FIELD = {
    "author": "who wrote written authored proposed",
    "created": "when written published proposed date",
    "date": "when written published created sent",
    "from": "who sent wrote",
    "status": "state accepted rejected withdrawn final",
}
_OPENING_SENTENCES = 3
_MAX_CONTENT_OF_FILLER = 0.1
_MIN_SHARE = 0.9
"""The share of the question that the title and the field must explain. If less, it asks about the content."""


def quotes_about_source(view: View, found: SearchResult) -> list[Quote]:
    """Return the fields that are asked for, or the source's opening if the question is just its name."""
    named_hit = next((hit for hit in found.hits if hit.ranked.naming == 1), None)
    if named_hit is None:
        return []
    question = found.question
    passage = named_hit.ranked.passage
    title_terms = set(passage.title.split())
    sentences = view.sentences(named_hit.quote.source)
    content_words = [word for word in question.words if word.content > _MAX_CONTENT_OF_FILLER]
    if is_broad(question) and all(word.stems & title_terms for word in content_words):
        return [quote for quote in sentences if quote.kind == "paragraph"][:_OPENING_SENTENCES]
    fields = [quote for quote in sentences if quote.kind == "field"]
    return _fields_asked_for(question, fields, title_terms, passage.language)


def _fields_asked_for(
    question: Question, fields: list[Quote], title_terms: set[str], language: str
) -> list[Quote]:
    """Return the fields whose names match the question best."""
    matches = []
    for field in fields:
        name = field.text.partition(":")[0]
        synonyms = _QUESTION_WORDS_BY_FIELD.get(name.lower(), "")
        field_terms = set(terms(f"{name} {synonyms}", language)) - title_terms
        share = question.share(field_terms)
        if share and question.share(title_terms | field_terms) >= _MIN_SHARE:
            matches.append((share, field))
    best_share = max((share for share, _ in matches), default=0)
    return [field for share, field in matches if share == best_share]
