"""The view of all sources. The files on disk are rendered from it."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import AnyDecision
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import THEME, Card, Filing, Page
from citewiki.core.records.sources import Quote, Source
from citewiki.store.index import Index
from citewiki.store.index.index_rows import read_index_sections
from citewiki.store.queries import filings as filing_queries
from citewiki.store.queries import links as link_queries
from citewiki.store.queries import names as name_queries
from citewiki.store.queries import pages as page_queries
from citewiki.store.queries import sources as source_queries
from citewiki.store.queries.decisions import find_decisions
from citewiki.store.queries.names import Spelling
from citewiki.store.queries.pages import PageRow
from citewiki.store.queries.sentences import sentences_of_source
from citewiki.store.queries.sources import SourceField
from citewiki.store.view.caching import cached_per_view
from citewiki.store.view.file_names import stem_of
from citewiki.store.view.interface import View, stored_page_id
from citewiki.store.view.source_relations import find_successors
from citewiki.store.view.subjects import Subject, build_subject
from citewiki.text.mentions import heads
from citewiki.text.names import name_key


class FullView(View):
    """It answers from the index and hides nothing. `View` documents the methods."""

    hidden_sources: frozenset[str] = frozenset()

    def __init__(self, index: Index) -> None:
        super().__init__(index, audience="everything")

    def visible_rows(self, sql: str, *arguments: object) -> Iterator[tuple[Any, ...]]:
        return self.index.rows(sql, *arguments)

    def visible_conflict(self, conflict: Conflict) -> Conflict:
        return conflict

    def decisions(self, kind: type[AnyDecision], about: Collection[str] | None = None) -> list[AnyDecision]:
        for key in about or ():
            self.read_tags.add(f"decided:{key}")
        return find_decisions(self.index, kind, about)

    # Sources.

    def find_source(self, source_id: str) -> Source | None:
        return source_queries.find_source(self.index, source_id)

    def sources(self) -> list[Source]:
        return source_queries.all_sources(self.index)

    def source_at(self, origin: str) -> Source | None:
        sources = source_queries.sources_at(self.index, origin)
        return sources[0] if sources else None

    def source_with_text(self, path: str) -> Source | None:
        for source in source_queries.sources_with_slug_or_numbered(self.index, stem_of(path)):
            if source.text_path == path:
                return source
        return None

    def sources_with_hash(self, sha256: str) -> list[Source]:
        return source_queries.sources_with_hash(self.index, sha256)

    def sources_with_numbering(self, numbering_hash: str) -> list[Source]:
        return source_queries.sources_with_numbering(self.index, numbering_hash)

    def source_slugs(self, source_ids: Collection[str]) -> dict[str, str]:
        return {source.id: source.slug for source in source_queries.sources_with_ids(self.index, source_ids)}

    def latest_sources(self, limit: int) -> list[Source]:
        return source_queries.latest_sources(self.index, limit)

    def count_sources_by(self, field: SourceField) -> Counter[str]:
        return source_queries.count_sources_by(self.index, field)

    def sentences(self, source_id: str) -> list[Quote]:
        self.read_tags.add(f"source:{source_id}")
        return sentences_of_source(self.index, source_id)

    @cached_per_view
    def successors(self, source_id: str) -> list[Source]:
        return find_successors(self, source_id)

    # Subjects and their names.

    def subject(self, key: str) -> Subject | None:
        return build_subject(self, key)

    def has_name(self, key: str) -> bool:
        return True

    def spelling_counts(self, keys: Collection[str]) -> list[Spelling]:
        return name_queries.spellings_of(self.index, keys)

    def subject_names(self) -> dict[str, str]:
        return name_queries.subject_names(self.index)

    def keys_starting_with(self, words: list[str]) -> set[str]:
        self.read_tags |= {f"word:{word}" for word in words}
        return name_queries.keys_with_heads(self.index, heads(words))

    # Filings.

    def filings(self, keys: Collection[str]) -> list[Filing]:
        self.read_tags |= {f"about:{key}" for key in keys}
        return filing_queries.filings_under(self.index, keys)

    def filings_in(self, keys: Collection[str], source_ids: Collection[str]) -> list[Filing]:
        self.read_tags |= {f"source:{source_id}" for source_id in source_ids}
        return filing_queries.filings_under_in(self.index, keys, source_ids)

    def filings_from(self, source_id: str) -> list[Filing]:
        self.read_tags.add(f"filed:{source_id}")
        return filing_queries.filings_from(self.index, source_id)

    def keys_of_quotes(self, quote_ids: Collection[str]) -> list[str]:
        self.read_tags |= {f"quote:{quote_id}" for quote_id in quote_ids}
        return sorted(filing.key for filing in filing_queries.filing_refs_of_quotes(self.index, quote_ids))

    def count_claims(self) -> int:
        return filing_queries.count_filed_quotes(self.index)

    # Pages.

    def page(self, page_id: str) -> Page | None:
        """Find a stored page. The id of any page that a restricted view shows for it will do."""
        self.read_tags.add(f"page:{page_id}")
        return page_queries.find_page(self.index, stored_page_id(page_id))

    def page_at(self, path: str) -> Page | None:
        return page_queries.find_page_at(self.index, path)

    def pages(self) -> list[Page]:
        return page_queries.listed_pages(self.index)

    def pages_of(self, owner: str, page_type: str) -> list[Page]:
        return page_queries.owned_pages(self.index, owner, page_type)

    def pages_citing(self, source_id: str) -> list[Page]:
        self.read_tags.add(f"cited:{source_id}")
        return page_queries.pages_citing(self.index, source_id)

    def pages_of_type(self, page_type: str) -> list[Page]:
        return page_queries.pages_of_type(self.index, page_type)

    def pages_about(self, members: Collection[str]) -> list[Page]:
        self.read_tags |= {f"member:{member}" for member in members}
        pages = page_queries.pages_with_members(self.index, members)
        self.read_tags |= {f"page:{page.id}" for page in pages}
        return pages

    # Cards.

    def card(self, key: str) -> Card | None:
        self.read_tags.add(f"card:{key}")
        row = page_queries.find_subject_row(self.index, key)
        return row.card if row else None

    def cards(self) -> list[Card]:
        return [row.card for row in page_queries.listed_rows(self.index)]

    def cards_of(self, stored_path: str) -> list[Card]:
        return [row.card for row in page_queries.rows_at(self.index, stored_path)]

    def cards_with_id(self, stored_id: str) -> list[Card]:
        row = page_queries.find_row(self.index, stored_id)
        return [row.card] if row else []

    def cards_with_title(self, title: str) -> list[Card]:
        self.read_tags.add(f"title:{title.casefold()}")
        return [row.card for row in rows_known_by_title(self.index, title)]

    def busiest_subjects(self, limit: int) -> list[Card]:
        name_counts = name_queries.name_counts_by_page(self.index)
        page_ids: list[str] = []
        for page_id in name_counts:
            if len(page_ids) == limit:
                break
            if name_queries.is_named_by_several_sources(self.index, page_id):
                page_ids.append(page_id)
        cards = [row.card for row in page_queries.rows_with_ids(self.index, page_ids)]
        return sorted(cards, key=lambda card: (-name_counts[card.id], card.path))

    # Summaries and links.

    def catalog(self) -> list[tuple[Card, str]]:
        return page_queries.listed_summaries(self.index)

    def summaries(self, page_ids: Collection[str]) -> dict[str, tuple[Card, str]]:
        return {card.id: (card, summary) for card, summary in page_queries.summaries_of(self.index, page_ids)}

    def index_sections(self) -> dict[str, list[tuple[str, int, int]]]:
        return read_index_sections(self.index)

    def links(self, page_id: str) -> list[str]:
        return link_queries.links_of_page(self.index, page_id)

    def all_links(self) -> Iterator[tuple[str, str]]:
        return link_queries.all_links(self.index)

    def linking_to(self, page: Page) -> Iterator[Card]:
        for row in page_queries.rows_linking_to(self.index, stored_page_id(page.id)):
            if row.id != page.id:
                yield row.card


def rows_known_by_title(index: Index, title: str) -> list[PageRow]:
    """Return the stored pages that have this title, and a theme that was started under it."""
    rows = page_queries.rows_with_title(index, title)
    theme = page_queries.find_row(index, derive_id(THEME, name_key(title)))
    if theme:
        rows.append(theme)
    return rows
