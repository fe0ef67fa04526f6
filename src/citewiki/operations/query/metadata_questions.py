"""Questions about a source itself: what it is, or its author, date or status."""

from citewiki.core.records.sources import Quote
from citewiki.operations.query.subjects import is_broad
from citewiki.search import Found
from citewiki.search.terms import terms
from citewiki.store.view import View

_ASKED_AS = {
    "author": "who wrote written authored proposed",
    "created": "when written published proposed date",
    "date": "when written published created sent",
    "from": "who sent wrote",
    "status": "state accepted rejected withdrawn final",
}
_OPENING, _FILLER = 3, 0.1
_LEAST_SHARE = 0.9
"""Of the question, in the source's title and the field's name. More than that asks about the content."""


def about_a_source(view: View, found: Found) -> list[Quote]:
    """The fields that are asked for, or its opening where the question is no more than its name."""
    named = next((hit for hit in found.hits if hit.ranked.naming == 1), None)
    if named is None:
        return []
    question, passage = found.question, named.ranked.passage
    title = set(passage.title.split())
    sentences = view.sentences(named.quote.source)
    if is_broad(question) and all(word.stems & title for word in question.words if word.content > _FILLER):
        return [quote for quote in sentences if quote.kind == "paragraph"][:_OPENING]
    fields = []
    for quote in (quote for quote in sentences if quote.kind == "field"):
        name = quote.text.partition(":")[0]
        asked = set(terms(f"{name} {_ASKED_AS.get(name.lower(), '')}", passage.language)) - title
        if question.share(title | asked) >= _LEAST_SHARE and question.share(asked):
            fields.append((question.share(asked), quote))
    return [quote for share, quote in fields if share == max(own for own, _ in fields)]
