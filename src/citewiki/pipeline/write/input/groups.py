"""Which pages one `write` task covers. A batch is grouped by page, so that each page has one writer."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.input.updates import PageUpdate
from citewiki.pipeline.write.revisions.revision import word_count

TASK_CHARACTERS = 160_000
"""The pages and sources of one task may have this many, which is about 40,000 tokens."""
_LONGEST_WHOLE_SOURCE = 100_000
_MARK_CHARACTERS = 30
_PARAGRAPH_TO_CLAIM_RATIO = 2.5
"""A claim is shown with its paragraph, which is about this many times as long."""

_TASK_WORDS = 6_000
"""A writer is expected to give back no more than this many words."""
_WORDS_PER_PAGE = 40
_WORDS_PER_CLAIM = 25
_MOST_PAGE_WORDS = 900
_MOST_SOURCE_PAGE_WORDS = 200


class _ClusterKey(NamedTuple):
    schema_scope: tuple[str, ...]
    source_id: str


def group_updates(citations: Citations, updates: Iterable[PageUpdate]) -> list[list[PageUpdate]]:
    """Group each page with the source that brings it most claims, behind that source's own page."""
    clusters: dict[_ClusterKey, list[PageUpdate]] = {}
    for update in sorted(updates, key=_page_order):
        key = _ClusterKey(update.schema.applies_to, _main_source(citations, update))
        clusters.setdefault(key, []).append(update)

    groups: list[list[PageUpdate]] = []
    for key in sorted(clusters, key=lambda key: (key.schema_scope, citations.age(key.source_id))):
        cluster = clusters[key]
        if groups and _fits_one_task(citations, [*groups[-1], *cluster]):
            groups[-1] += cluster
            continue
        groups.append([])
        for update in cluster:
            if groups[-1] and not _fits_one_task(citations, [*groups[-1], update]):
                groups.append([])
            groups[-1].append(update)
    return groups


def page_characters(update: PageUpdate) -> int:
    return sum(len(statement.markdown) + _MARK_CHARACTERS for statement in update.revision.shown)


def _page_order(update: PageUpdate) -> tuple[bool, int, str]:
    return update.page.type != SOURCE, -len(update.new_claims.quotes), update.page.title


def _main_source(citations: Citations, update: PageUpdate) -> str:
    """Return the source that brings the page most claims, and of two that bring as many, the later one."""
    if update.page.type == SOURCE:
        return update.page.of
    counts = Counter(quote.source for quote in update.new_claims.quotes)
    return max(counts, key=lambda source_id: (counts[source_id], citations.age(source_id)), default="")


def _fits_one_task(citations: Citations, group: list[PageUpdate]) -> bool:
    if group[0].schema.applies_to != group[-1].schema.applies_to:
        return False
    expected_words = sum(map(_expected_words, group))
    return _input_characters(citations, group) <= TASK_CHARACTERS and expected_words <= _TASK_WORDS


def _input_characters(citations: Citations, group: list[PageUpdate]) -> int:
    """Estimate the length of the group's pages and excerpts."""
    characters = sum(map(page_characters, group))
    whole_sources = {update.whole_source for update in group if update.whole_source}
    for source_id in whole_sources:
        numbered = citations.numbered(source_id)
        characters += min(numbered.size(numbered.numbers), _LONGEST_WHOLE_SOURCE)
    claims: set[Quote] = set()
    for update in group:
        claims.update(quote for quote in update.new_claims.quotes if quote.source not in whole_sources)
    claim_characters = sum(len(quote.text) for quote in claims)
    return characters + round(_PARAGRAPH_TO_CLAIM_RATIO * claim_characters)


def _expected_words(update: PageUpdate) -> int:
    """A writer gives back about half of an old page, and more for each new claim."""
    old_words = word_count(update.revision.shown) // 2
    new_words = _WORDS_PER_CLAIM * len(update.new_claims.quotes)
    limit = _MOST_SOURCE_PAGE_WORDS if update.page.type == SOURCE else _MOST_PAGE_WORDS
    return min(_WORDS_PER_PAGE + old_words + new_words, limit)
