"""How a closed source is hidden.

A restricted view shows the wiki as if the hidden sources had never been ingested. It leaves out:

- the sources themselves, with their sentences and filings;
- each statement, conflict and decision whose provenance (the field `saw`) includes one of them;
- each name that only they give, also in the titles of pages (`visible_identity.py`), in the numbers of
  file names (`visible_paths.py`) and in what people wrote (`page_projection.py`).

It wraps the full view and forwards nothing by itself, so a method that is added there is missing here
until somebody decides what it may show.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from citewiki.core.records.conflicts import Answer, Conflict
from citewiki.core.records.decisions import AnyDecision
from citewiki.core.records.pages import INDEX, OVERVIEW, SOURCE, Card, Filing, Page
from citewiki.core.records.sources import Quote, Source
from citewiki.store.index.index_rows import index_row
from citewiki.store.queries import filings as filing_queries
from citewiki.store.queries import names as name_queries
from citewiki.store.queries import pages as page_queries
from citewiki.store.queries import sources as source_queries
from citewiki.store.queries.decisions import decisions_giving_name
from citewiki.store.queries.names import Spelling
from citewiki.store.queries.pages import PageRow
from citewiki.store.queries.sources import SourceField
from citewiki.store.view.caching import cached_per_commit
from citewiki.store.view.file_names import stem_of, without_number
from citewiki.store.view.full_view import FullView, rows_known_by_title
from citewiki.store.view.interface import View, stored_page_id
from citewiki.store.view.page_projection import may_hold_hidden_content, project_page, reads_hidden_conflict
from citewiki.store.view.source_relations import find_successors
from citewiki.store.view.subjects import Subject, build_subject
from citewiki.store.view.visible_identity import VisibleIdentity
from citewiki.store.view.visible_paths import find_identity_at, identities_with_paths, with_visible_slug


class Outline(NamedTuple):
    """What only a page's layout can tell."""

    summary: str = ""
    links: tuple[str, ...] = ()


Outliner = Callable[[View, Page], Outline]


class RestrictedView(View):
    """The full view without some sources and all that rests on them. `View` documents the methods."""

    def __init__(
        self, full_view: FullView, hidden_sources: Collection[str], outliner: Outliner | None = None
    ) -> None:
        """`outliner` lays out a page whose stored summary and links may rest on a hidden source.

        Without one, such a page has no summary and no links.
        """
        self._full = full_view
        self._hidden_sources = frozenset(hidden_sources)
        self._outliner = outliner
        super().__init__(full_view.index, audience=(self._hidden_sources, outliner is None))

    @property
    def hidden_sources(self) -> frozenset[str]:
        return self._hidden_sources

    def visible_rows(self, sql: str, *arguments: object) -> Iterator[tuple[Any, ...]]:
        rows = self._full.visible_rows(sql, *arguments)
        return (row for row in rows if row[0] not in self._hidden_sources)

    def visible_conflict(self, conflict: Conflict) -> Conflict | None:
        if self.hides_any(conflict.saw):
            return None
        answers = []
        for answer in conflict.answers:
            quotes = tuple(quote for quote in answer.quotes if not self.hides(quote.source))
            if quotes:
                answers.append(Answer(answer.id, quotes))
        conflict = replace(conflict, answers=tuple(answers))
        if conflict.holds and conflict.holding is None:  # Only hidden sources give the answer that holds.
            conflict = replace(conflict, state="open", holds="", note="")
        return conflict if conflict.is_disagreement else None

    def decisions(self, kind: type[AnyDecision], about: Collection[str] | None = None) -> list[AnyDecision]:
        return [
            decision for decision in self._full.decisions(kind, about) if not self.hides_any(decision.saw)
        ]

    # Sources.

    def find_source(self, source_id: str) -> Source | None:
        source = None if self.hides(source_id) else self._full.find_source(source_id)
        return with_visible_slug(self, source) if source else None

    def sources(self) -> list[Source]:
        return self._visible_sources(self._full.sources())

    def source_at(self, origin: str) -> Source | None:
        sources = self._visible_sources(source_queries.sources_at(self.index, origin))
        return sources[0] if sources else None

    def source_with_text(self, path: str) -> Source | None:
        candidates = source_queries.sources_with_slug_or_numbered(self.index, without_number(stem_of(path)))
        for source in self._visible_sources(candidates):
            if source.text_path == path:
                return source
        return None

    def sources_with_hash(self, sha256: str) -> list[Source]:
        return self._visible_sources(self._full.sources_with_hash(sha256))

    def sources_with_numbering(self, numbering_hash: str) -> list[Source]:
        return self._visible_sources(self._full.sources_with_numbering(numbering_hash))

    def source_slugs(self, source_ids: Collection[str]) -> dict[str, str]:
        sources = self._visible_sources(source_queries.sources_with_ids(self.index, source_ids))
        return {source.id: source.slug for source in sources}

    def latest_sources(self, limit: int) -> list[Source]:
        sources = source_queries.latest_sources(self.index, limit, excluding=self.hidden_sources)
        return self._visible_sources(sources)

    def count_sources_by(self, field: SourceField) -> Counter[str]:
        return source_queries.count_sources_by(self.index, field, excluding=self.hidden_sources)

    def sentences(self, source_id: str) -> list[Quote]:
        return [] if self.hides(source_id) else self._full.sentences(source_id)

    def successors(self, source_id: str) -> list[Source]:
        return list(self._successors(source_id))

    @cached_per_commit
    def _successors(self, source_id: str) -> tuple[Source, ...]:
        return tuple(find_successors(self, source_id))

    def _visible_sources(self, sources: Iterable[Source]) -> list[Source]:
        return [with_visible_slug(self, source) for source in sources if not self.hides(source.id)]

    # Subjects and their names.

    @cached_per_commit
    def subject(self, key: str) -> Subject | None:
        subject = build_subject(self, key) if self.has_name(key) else None
        if subject is None:
            return None
        return replace(subject, keys=tuple(filter(self.has_name, subject.keys)))

    @cached_per_commit
    def has_name(self, key: str) -> bool:
        source_ids = name_queries.sources_with_keys(self.index, [key])
        if not self.hidden_sources.issuperset(source_ids):
            return True
        decisions = decisions_giving_name(self.index, key)
        if any(not self.hides_any(decision.saw) for decision in decisions):
            return True
        # A name that nobody gave is no secret.
        return not source_ids and not decisions

    def spelling_counts(self, keys: Collection[str]) -> list[Spelling]:
        return name_queries.spellings_of(self.index, keys, excluding=self.hidden_sources)

    def subject_names(self) -> dict[str, str]:
        return name_queries.subject_names(self.index, excluding=self.hidden_sources)

    def keys_starting_with(self, words: list[str]) -> set[str]:
        """They need no filter, since `card` and `source_known_as` find nothing for a hidden one."""
        return self._full.keys_starting_with(words)

    # Filings.

    def filings(self, keys: Collection[str]) -> list[Filing]:
        return self._visible_filings(self._full.filings(keys))

    def filings_in(self, keys: Collection[str], source_ids: Collection[str]) -> list[Filing]:
        return self._visible_filings(self._full.filings_in(keys, source_ids))

    def filings_from(self, source_id: str) -> list[Filing]:
        return self._visible_filings(self._full.filings_from(source_id))

    def keys_of_quotes(self, quote_ids: Collection[str]) -> list[str]:
        filings = filing_queries.filing_refs_of_quotes(self.index, quote_ids)
        return sorted(filing.key for filing in filings if self._shows_filing(filing.source, filing.key))

    def count_claims(self) -> int:
        filings = filing_queries.all_filing_refs(self)
        return len({filing.quote_id for filing in filings if self.has_name(filing.key)})

    def _visible_filings(self, filings: Iterable[Filing]) -> list[Filing]:
        return [filing for filing in filings if self._shows_filing(filing.quote.source, filing.key)]

    def _shows_filing(self, source_id: str, key: str) -> bool:
        """Code files a visible sentence under any name that it holds, and that may be a hidden source's."""
        return not self.hides(source_id) and self.has_name(key)

    # Pages.

    def page(self, page_id: str) -> Page | None:
        stored = self._full.page(page_id)
        if stored is None:
            return None
        for page in project_page(self, stored):
            if page.id == page_id:
                return page
        return None

    def page_at(self, path: str) -> Page | None:
        identity = find_identity_at(self, path)
        return self.page(identity.id) if identity else None

    def pages(self) -> list[Page]:
        return self._visible_pages(self._full.pages())

    def pages_of(self, owner: str, page_type: str) -> list[Page]:
        pages = self._visible_pages(self._full.pages_of(stored_page_id(owner), page_type))
        return [page for page in pages if page.of == owner]

    def pages_citing(self, source_id: str) -> list[Page]:
        citing = []
        for page in self._visible_pages(self._full.pages_citing(source_id)):
            if any(quote.source == source_id for quote in page.quotes):
                citing.append(page)
        return citing

    def pages_of_type(self, page_type: str) -> list[Page]:
        pages = self._visible_pages(self._full.pages_of_type(page_type))
        return [page for page in pages if page.type == page_type]

    def pages_about(self, members: Collection[str]) -> list[Page]:
        return self._visible_pages(self._full.pages_about(members))

    def _visible_pages(self, stored_pages: Iterable[Page]) -> list[Page]:
        pages = []
        for stored in stored_pages:
            pages += project_page(self, stored)
        return sorted(pages, key=lambda page: page.path)

    # Cards.

    @cached_per_commit
    def card(self, key: str) -> Card | None:
        row = page_queries.find_subject_row(self.index, key)
        if row is None:
            return None
        for identity in identities_with_paths(self, row):
            if key in identity.keys:
                return identity.card
        return None

    def cards(self) -> list[Card]:
        return self._visible_cards(page_queries.listed_rows(self.index))

    def cards_of(self, stored_path: str) -> list[Card]:
        return self._visible_cards(page_queries.rows_at(self.index, stored_path))

    def cards_with_id(self, stored_id: str) -> list[Card]:
        row = page_queries.find_row(self.index, stored_id)
        return self._visible_cards([row]) if row else []

    def cards_with_title(self, title: str) -> list[Card]:
        cards = []
        for row in rows_known_by_title(self.index, title):
            cards += [card for card in self._visible_cards([row]) if card.title == row.title]
        return cards

    def busiest_subjects(self, limit: int) -> list[Card]:
        """A stored page may be several here, so the index cannot do the counting."""
        sources_by_card: dict[Card, set[str]] = defaultdict(set)
        name_counts: Counter[Card] = Counter()
        for source_id, key, uses in name_queries.uses_of_page_names(self):
            card = self.card(key)
            if card:
                sources_by_card[card].add(source_id)
                name_counts[card] += 1 if uses else 0
        cards = [card for card, count in name_counts.items() if count > 1 and len(sources_by_card[card]) > 1]
        busiest = sorted(cards, key=lambda card: (-name_counts[card], card.id))[:limit]
        return sorted(busiest, key=lambda card: (-name_counts[card], card.path))

    def _visible_cards(self, rows: Iterable[PageRow]) -> list[Card]:
        cards = []
        for row in rows:
            cards += [identity.card for identity in identities_with_paths(self, row)]
        return cards

    # Summaries and links. The stored ones come from the full view's render, so they may tell too much.

    def catalog(self) -> list[tuple[Card, str]]:
        return [(card, self._summary(card.id)) for card in self.cards()]

    def summaries(self, page_ids: Collection[str]) -> dict[str, tuple[Card, str]]:
        rows = page_queries.rows_with_ids(self.index, [stored_page_id(page_id) for page_id in page_ids])
        return {card.id: (card, self._summary(card.id)) for card in self._visible_cards(rows)}

    def index_sections(self) -> dict[str, list[tuple[str, int, int]]]:
        sections: dict[str, list[tuple[str, int, int]]] = {}
        for row in sorted(index_row(card, summary) for card, summary in self.catalog()):
            sections.setdefault(row.type, []).append((row.page, row.size, row.line_hash))
        return sections

    def links(self, page_id: str) -> list[str]:
        if page_id != stored_page_id(page_id) or may_hold_hidden_content(self, page_id):
            return list(self._outline(page_id).links)
        return self._full.links(page_id)

    def all_links(self) -> Iterator[tuple[str, str]]:
        for card in self.cards():
            for target in self.links(card.id):
                yield card.path, target

    def linking_to(self, page: Page) -> Iterator[Card]:
        for row in page_queries.rows_linking_to(self.index, stored_page_id(page.id)):
            for identity in identities_with_paths(self, row):
                if identity.id == page.id:
                    continue
                # A stored link tells nothing hidden if a visible quote joins the pages. That spares a layout.
                if self._share_a_quote(identity, page) or page.path in self.links(identity.id):
                    yield identity.card

    def _share_a_quote(self, identity: VisibleIdentity, page: Page) -> bool:
        if identity.type == SOURCE:
            return filing_queries.is_source_filed_under(self, page.keys, identity.of)
        if page.type == SOURCE:
            return filing_queries.is_source_filed_under(self, identity.keys, page.of)
        return filing_queries.have_common_quote(self, page.keys, identity.keys)

    @cached_per_commit
    def _summary(self, page_id: str) -> str:
        """Laying a page out costs much, so the stored summary is kept wherever it is known to be safe."""
        page = self.page(page_id)
        if page is None or page.type in (INDEX, OVERVIEW):
            return ""
        stored_id = stored_page_id(page_id)
        if reads_hidden_conflict(self, stored_id):
            return self._outline(page_id).summary
        if page.statements and not page.statements[0].section:
            return page.statements[0].summary
        summary = page_queries.stored_summary(self.index, stored_id)
        is_excerpt = page.type == SOURCE and not page_queries.stored_page(self.index, stored_id).statements
        if is_excerpt or self._is_visible_quote(summary, page):
            return summary
        return self._outline(page_id).summary

    def _is_visible_quote(self, text: str, page: Page) -> bool:
        source_ids = filing_queries.sources_filing_text(self.index, page.keys, text)
        return bool(source_ids) and not self.hides_any(source_ids)

    @cached_per_commit
    def _outline(self, page_id: str) -> Outline:
        page = self.page(page_id)
        if page is None or self._outliner is None:
            return Outline()
        return self._outliner(self, page)
