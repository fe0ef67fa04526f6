"""Which pages one `write` task covers. A batch is grouped by page, so that each page has one writer."""

from collections import Counter
from collections.abc import Iterable

from citewiki.core.records.pages import SOURCE
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.updates import PageUpdate, word_count

TASK_CHARACTERS = 160_000
"""Of the pages and sources in one task: about 40,000 tokens."""
LONGEST_WHOLE_SOURCE = 100_000
_TASK_WORDS = 6_000
"""That a writer is expected to give back."""
_WORDS_FOR_PAGE, _WORDS_FOR_CLAIM, _MOST_WORDS, _SOURCE_PAGE_WORDS = 40, 25, 900, 200
_PARAGRAPH_FOR_CLAIM = 2.5


def group_updates(citations: Citations, updates: Iterable[PageUpdate]) -> list[list[PageUpdate]]:
    """Pages go with the source that brings them most, behind that source's own page."""
    clusters: dict[tuple[str, tuple[str, ...]], list[PageUpdate]] = {}
    for update in sorted(updates, key=_order):
        clusters.setdefault((_main_source(citations, update), update.schema.applies_to), []).append(update)

    groups: list[list[PageUpdate]] = []
    for key in sorted(clusters, key=lambda key: (key[1], citations.age(key[0]))):
        cluster = clusters[key]
        if groups and _fits(citations, [*groups[-1], *cluster]):
            groups[-1] += cluster
            continue
        groups.append([])
        for update in cluster:
            if groups[-1] and not _fits(citations, [*groups[-1], update]):
                groups.append([])
            groups[-1].append(update)
    return groups


def page_characters(update: PageUpdate) -> int:
    return sum(len(statement.markdown) + 30 for statement in update.revision.shown)


def _order(update: PageUpdate) -> tuple[bool, int, str]:
    return update.page.type != SOURCE, -len(update.news.quotes), update.page.title


def _main_source(citations: Citations, update: PageUpdate) -> str:
    """Of two sources that bring as much, the later one."""
    if update.page.type == SOURCE:
        return update.page.of
    counts = Counter(quote.source for quote in update.news.quotes)
    return max(counts, key=lambda source: (counts[source], citations.age(source)), default="")


def _fits(citations: Citations, group: list[PageUpdate]) -> bool:
    if group[0].schema.applies_to != group[-1].schema.applies_to:
        return False
    whole = {update.whole_source for update in group} - {""}
    characters = sum(map(page_characters, group))
    for source in whole:
        numbered = citations.numbered(source)
        characters += min(numbered.size(numbered.numbers), LONGEST_WHOLE_SOURCE)
    claims = {quote for update in group for quote in update.news.quotes if quote.source not in whole}
    characters += round(_PARAGRAPH_FOR_CLAIM * sum(len(quote.text) for quote in claims))
    return characters <= TASK_CHARACTERS and sum(map(_expected_words, group)) <= _TASK_WORDS


def _expected_words(update: PageUpdate) -> int:
    """A writer gives back about half of an old page, and more for each new claim."""
    words = (
        _WORDS_FOR_PAGE + _WORDS_FOR_CLAIM * len(update.news.quotes) + word_count(update.revision.shown) // 2
    )
    return min(words, _SOURCE_PAGE_WORDS if update.page.type == SOURCE else _MOST_WORDS)
