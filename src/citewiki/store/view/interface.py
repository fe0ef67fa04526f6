"""What can be asked of a view.

A method that reads the index is abstract, so `RestrictedView` cannot be made until it says what it shows of
the answer. The other methods never touch the index. They build on the abstract ones, and so are safe in
any view.

Each read leaves tags in `read_tags`, which name the changes that would alter its answer.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import AnyDecision
from citewiki.core.records.pages import SOURCE, Card, Filing, Page
from citewiki.core.records.sources import Evidence, Quote, Source
from citewiki.store.index import Index
from citewiki.store.queries import names as name_queries
from citewiki.store.queries.names import NamedSubject, Spelling
from citewiki.store.queries.sources import SourceField
from citewiki.store.view import source_relations, subjects
from citewiki.store.view.caching import ViewCaches, cached_per_view
from citewiki.store.view.source_relations import ALL_RELATIONS
from citewiki.store.view.subjects import Subject
from citewiki.text.names import name_key
from citewiki.text.subject_keys import possible_keys

ID_SUFFIX_MARK = "~"
"""A restricted view may show one stored page as several. Their ids are the stored id, this and a hash."""


def stored_page_id(page_id: str) -> str:
    return page_id.partition(ID_SUFFIX_MARK)[0]


class View(ABC):
    """The ledger's sources, subjects and pages, as one audience may see them."""

    def __init__(self, index: Index, audience: Hashable) -> None:
        self.index = index
        """It holds all sources. Only pass it to a query whose result no user sees unfiltered."""
        self.read_tags: set[str] = set()
        self.caches = ViewCaches(index, audience)
        self._temporary_sources: dict[str, Source] = {}
        self._sentence_positions: dict[str, dict[tuple[str, str], int]] = {}

    # What is hidden.

    @property
    @abstractmethod
    def hidden_sources(self) -> frozenset[str]:
        """The ids of the sources that this view hides."""

    @property
    def is_restricted(self) -> bool:
        return bool(self.hidden_sources)

    @property
    def can_show_files(self) -> bool:
        """Whether files may be shown as they are on disk. Nobody knows whose words a file holds."""
        return not self.is_restricted

    def hides(self, source_id: str) -> bool:
        return source_id in self.hidden_sources

    def hides_any(self, source_ids: Iterable[str]) -> bool:
        """Return whether one of the sources is hidden. A record with such provenance is hidden too."""
        return not self.hidden_sources.isdisjoint(source_ids)

    @abstractmethod
    def visible_rows(self, sql: str, *arguments: object) -> Iterator[tuple[Any, ...]]:
        """Run a query of `store/queries/` whose first column is a source, and yield the rows in view."""

    @abstractmethod
    def visible_conflict(self, conflict: Conflict) -> Conflict | None:
        """Return what this view shows of a stored conflict."""

    @abstractmethod
    def decisions(self, kind: type[AnyDecision], about: Collection[str] | None = None) -> list[AnyDecision]:
        """Return the decisions of a class, by id. `about` limits them to those on these ids or keys."""

    # Sources.

    @abstractmethod
    def find_source(self, source_id: str) -> Source | None:
        """Find a source as it is stored, without a person's marks."""

    @abstractmethod
    def sources(self) -> list[Source]:
        """Return all sources, by origin."""

    @abstractmethod
    def source_at(self, origin: str) -> Source | None: ...

    @abstractmethod
    def source_with_text(self, path: str) -> Source | None:
        """Find the source whose text is at this path."""

    @abstractmethod
    def sources_with_hash(self, sha256: str) -> list[Source]: ...

    @abstractmethod
    def sources_with_numbering(self, numbering_hash: str) -> list[Source]:
        """Return the sources whose citation key ends in this hash."""

    @abstractmethod
    def source_slugs(self, source_ids: Collection[str]) -> dict[str, str]:
        """Return their file names. It leaves no tag, since a source keeps its name as long as its filings."""

    @abstractmethod
    def latest_sources(self, limit: int) -> list[Source]:
        """Return the sources that were added last. Among those of one day, the newest come first."""

    @abstractmethod
    def count_sources_by(self, field: SourceField) -> Counter[str]:
        """Return how many sources have each value. It is far quicker than `sources`."""

    @abstractmethod
    def sentences(self, source_id: str) -> list[Quote]: ...

    @cached_per_view
    def source(self, source_id: str) -> Source:
        """Return a source with a person's marks in its standing. It is for showing, and never for storing."""
        self.read_tags.add(f"source:{source_id}")
        source = self._temporary_sources.get(source_id) or self.find_source(source_id)
        if source is None:
            raise KeyError(source_id)
        return source_relations.with_marks(self, source)

    def add_temporary_source(self, source: Source) -> None:
        """Let `source` and `evidence` know a source that is not in the ledger, such as a text to check."""
        self._temporary_sources[source.id] = source

    def evidence(self, quote: Quote) -> Evidence:
        successor_titles = tuple(source.metadata.short_title for source in self.successors(quote.source))
        return Evidence(quote, self.source(quote.source).metadata, successor_titles)

    def position(self, quote: Quote) -> int:
        """Return where a quote starts in its source. One of several sentences is known by its context."""
        positions = self._positions_in(quote.source)
        if (quote.block, quote.id) in positions:
            return positions[quote.block, quote.id]
        return positions.get((quote.block, quote.before), 0)

    def has_block(self, source_id: str, block_id: str) -> bool:
        return any(block == block_id for block, _ in self._positions_in(source_id))

    def _positions_in(self, source_id: str) -> dict[tuple[str, str], int]:
        """Return each sentence's position, by its block with its id, and by its block with its context.

        The result is never renewed, so ask only once the source is entered.
        """
        if source_id not in self._sentence_positions:
            positions = {}
            for position, sentence in enumerate(self.sentences(source_id)):
                positions[sentence.block, sentence.id] = position
                positions[sentence.block, sentence.before] = position
            self._sentence_positions[source_id] = positions
        return self._sentence_positions[source_id]

    # How sources refer to each other.

    def source_known_as(self, key: str) -> str | None:
        """Return the id of the one source that has this name."""
        return source_relations.resolve_reference(self, key)

    def referenced_sources(self, source_id: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        return source_relations.referenced_sources(self, source_id, relations)

    def referring_sources(self, source_id: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        return source_relations.referring_sources(self, source_id, relations)

    @abstractmethod
    def successors(self, source_id: str) -> list[Source]:
        """Return the sources that supersede this one, whether a source or a person says so."""

    def predecessors(self, source_id: str) -> list[Source]:
        return source_relations.find_predecessors(self, source_id)

    # Subjects and their names.

    @abstractmethod
    def subject(self, key: str) -> Subject | None:
        """Find the subject that has this name."""

    @abstractmethod
    def has_name(self, key: str) -> bool:
        """Return False for a name that only hidden sources give."""

    @abstractmethod
    def spelling_counts(self, keys: Collection[str]) -> list[Spelling]: ...

    @abstractmethod
    def subject_names(self) -> dict[str, str]:
        """Return a spelling for each key that `read` has named. Those in most sources come first."""

    @abstractmethod
    def keys_starting_with(self, words: list[str]) -> set[str]:
        """Return the keys of pages and sources that a text of these folded words may hold.

        They are only candidates. Look each one up with `card` or `source_known_as`, and show none.
        """

    def key_of(self, name: str, subject_type: str = "concept") -> str:
        """Return a name's key. A spelling that a person has split from its look-alikes has its own.

        The type matters for a new name that ends in "s", which an entity's name keeps.
        """
        return subjects.key_of(self, name, subject_type)

    def key_meant_in(self, key: str, quotes: Collection[Quote]) -> str:
        """Return what a name stands for among these quotes, where a person has split it."""
        return subjects.key_meant_in(self, key, quotes)

    def spellings(self, keys: Collection[str]) -> set[str]:
        return {spelling.name for spelling in self.spelling_counts(keys)}

    def is_alias_only_in(self, key: str, source_ids: Collection[str]) -> bool:
        """Return whether no other source has this name, and these give it only as an alias."""
        uses = name_queries.uses_of_name(self, key)
        return bool(uses) and all(source_id in source_ids and not count for source_id, count in uses)

    def subjects_named_by(self, source_id: str) -> list[NamedSubject]:
        """Return the subjects that `read` found in a source. The main and most used ones come first."""
        self.read_tags.add(f"source:{source_id}")
        return name_queries.subjects_named_by(self, source_id)

    def sources_naming(self, name: str) -> list[str]:
        """Return the sources in which `read` found this very spelling."""
        source_ids: set[str] = set()
        for key in possible_keys(name):
            source_ids.update(name_queries.sources_with_spelling(self, key, name))
        return sorted(source_ids)

    def member_title(self, member: str) -> str:
        """Return the title of a page's member, which is a name key, or `source:` and an id."""
        if member.startswith("source:"):
            return self.source(member.removeprefix("source:")).metadata.short_title
        subject = self.subject(member)
        return subject.title if subject else member

    # Filings.

    @abstractmethod
    def filings(self, keys: Collection[str]) -> list[Filing]: ...

    @abstractmethod
    def filings_in(self, keys: Collection[str], source_ids: Collection[str]) -> list[Filing]:
        """Return these sources' filings under the keys. No tag tells the caller of a change in filing."""

    @abstractmethod
    def filings_from(self, source_id: str) -> list[Filing]: ...

    @abstractmethod
    def keys_of_quotes(self, quote_ids: Collection[str]) -> list[str]:
        """Return a key for each filing of these quotes, in order."""

    @abstractmethod
    def count_claims(self) -> int:
        """Return how many different quotes are filed."""

    def filings_of_member(self, member: str) -> list[Filing]:
        """Return all that is filed under a subject, or all that `read` filed from a source."""
        if member.startswith("source:"):
            filings = self.filings_from(member.removeprefix("source:"))
            return [filing for filing in filings if not filing.mention]
        subject = self.subject(member)
        return self.filings(subject.keys) if subject else []

    # Pages.

    @abstractmethod
    def page(self, page_id: str) -> Page | None: ...

    @abstractmethod
    def page_at(self, path: str) -> Page | None: ...

    @abstractmethod
    def pages(self) -> list[Page]:
        """Return the listed pages by path. The index, parts and redirects are not listed."""

    @abstractmethod
    def pages_of(self, owner: str, page_type: str) -> list[Page]:
        """Return the pages of a type that belong to another, such as its redirects."""

    @abstractmethod
    def pages_citing(self, source_id: str) -> list[Page]: ...

    @abstractmethod
    def pages_of_type(self, page_type: str) -> list[Page]: ...

    @abstractmethod
    def pages_about(self, members: Collection[str]) -> list[Page]:
        """Return the comparisons, themes and answers that have one of these as a member."""

    # Cards, which are quicker to read than pages.

    @abstractmethod
    def card(self, key: str) -> Card | None:
        """Find the page of the subject that has this name."""

    @abstractmethod
    def cards(self) -> list[Card]:
        """Return a card for each listed page."""

    @abstractmethod
    def cards_of(self, stored_path: str) -> list[Card]:
        """Return how this view knows the page that is stored at a path: not at all, as one, or as several."""

    @abstractmethod
    def cards_with_id(self, stored_id: str) -> list[Card]:
        """Return how this view knows the page that is stored under an id."""

    @abstractmethod
    def cards_with_title(self, title: str) -> list[Card]:
        """Return the listed pages that have this title, and a theme that was started under it."""

    @abstractmethod
    def busiest_subjects(self, limit: int) -> list[Card]:
        """Return the subjects that `read` named most often, and in more than one source."""

    def title_of(self, page_id: str) -> str:
        """Return a page's title, or "" if the view lacks the page."""
        cards = self.cards_with_id(page_id)
        return cards[0].title if cards else ""

    def card_titled(self, title: str) -> Card | None:
        """Find the page that a writer's `[[Title]]` means. A subject comes first, and a source last."""
        subject_card = self.card(self.key_of(title))
        if subject_card:
            return subject_card
        cards = self.cards_with_title(title)
        source_id = self.source_known_as(name_key(title))
        if source_id:
            cards += self.cards_with_id(source_id)
        self.read_tags |= {f"page:{card.id}" for card in cards}
        return min(cards, key=lambda card: (card.type == SOURCE, card.path), default=None)

    # Summaries and links.

    @abstractmethod
    def catalog(self) -> list[tuple[Card, str]]:
        """Return each listed page with its one-line summary."""

    @abstractmethod
    def summaries(self, page_ids: Collection[str]) -> dict[str, tuple[Card, str]]:
        """Return a few rows of the `catalog`, by id."""

    @abstractmethod
    def index_sections(self) -> dict[str, list[tuple[str, int, int]]]:
        """Return, by page type, the id, size and line hash of each listed page, in `index.md`'s order."""

    @abstractmethod
    def links(self, page_id: str) -> list[str]:
        """Return the paths to which a page links."""

    @abstractmethod
    def all_links(self) -> Iterator[tuple[str, str]]:
        """Yield the path of the linking page and the path of the target, for each link."""

    @abstractmethod
    def linking_to(self, page: Page) -> Iterator[Card]:
        """Yield the listed pages that link here. A restricted view may lay each one out, so take only few."""
