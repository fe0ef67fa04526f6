"""Themes: subjects that no source names. A writer or the user starts one, and search fills it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from citewiki import search
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import THEME, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.pages.prune import cited_quotes
from citewiki.pipeline.transaction import Transaction
from citewiki.store.view import View
from citewiki.text.names import name_key
from citewiki.text.sentences import one_line, shorten
from citewiki.text.stems import rough_stems

_SEARCHES, _HITS, _PER_SOURCE, _MOST_QUOTES, _MOST_MEMBERS = 4, 12, 8, 40, 4


def new_theme(transaction: Transaction, title: str, searches: Iterable[str]) -> Page:
    title = shorten(one_line(title), 100)
    path = transaction.paths.free_path(title, THEME)
    searches = tuple(filter(None, map(one_line, searches)))[:_SEARCHES] or (title,)
    return gathered(
        transaction.view, Page(derive_id(THEME, name_key(title)), THEME, path, title, searches=searches)
    )


def regather_themes(transaction: Transaction) -> list[str]:
    """Let each theme take in what search now finds for it."""
    grown = []
    for page in transaction.view.pages_of_type(THEME):
        if (now := gathered(transaction.view, page)) != page:
            transaction.put_page(now)
            grown.append(page.id)
    return grown


def gathered(view: View, page: Page) -> Page:
    """The page with the quotes that it cites, and the best that its searches find."""
    ranked = [
        (rank, hit.quote)
        for words in page.searches
        for rank, hit in enumerate(search.search(view, words, _HITS))
    ]
    found: dict[str, Quote] = {}
    for _, quote in sorted(ranked, key=lambda pair: pair[0]):
        from_source = sum(own.source == quote.source for own in found.values())
        if quote.kind not in ("heading", "field") and from_source < _PER_SOURCE and len(found) < _MOST_QUOTES:
            found[quote.id] = quote
    cited = cited_quotes(page)
    found |= {quote.id: quote for quote in page.quotes if quote.id in cited}
    members = Counter(view.keys_of_quotes(found)).most_common(_MOST_MEMBERS)
    return replace(
        page, quotes=tuple(found[own] for own in sorted(found)), members=tuple(key for key, _ in members)
    )


def with_title_provenance(view: View, theme: Page) -> Page:
    """A person may take a theme's title from a closed source. `view` is theirs, and search has filled it."""
    quotes = [(own, source) for own in theme.quotes if (source := view.find_source(own.source))]
    open_words = rough_stems(" ".join(quote.text for quote, source in quotes if not source.access))
    lacking = rough_stems(theme.title) - open_words
    grounds = {quote.source for quote, _ in quotes if lacking & rough_stems(quote.text)}
    return replace(theme, saw=tuple(sorted(grounds.union(theme.saw)))) if grounds else theme
