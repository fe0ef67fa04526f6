"""Entering sources in the index, and filing by name.

A source's sentences are searched for all known names, and older sources for the names that are new.
Both ways use one rule, so the filing depends on the set of sources and not on their order. For that
reason mentions are derived here, and are not stored in the ledger.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Claim, Join, Quote, SourceRecord
from citewiki.store.codec import decode, encode
from citewiki.store.index import Index
from citewiki.store.index.mentions import KnownNames, Names
from citewiki.store.index.retractions import Standing
from citewiki.store.index.senses import Senses, Use
from citewiki.store.queries import fingerprints
from citewiki.text.mentions import find_mentions, head, heads
from citewiki.text.names import folded_words, name_key, spelling_at
from citewiki.text.quotes import numbering_hash, sentence_quotes
from citewiki.text.references import link_keys, names_a_source, source_keys
from citewiki.text.secrets.columns import cued_cells
from citewiki.text.shingles import digest_of, words_of
from citewiki.text.unasserted import asserted_text

MENTIONS_PER_SOURCE = 3
_TABLES_BY_SOURCE = (
    "sentences",
    "numberings",
    "source_keys",
    "namings",
    "joins",
    "fingerprints",
    "cued_cells",
)
_QUOTABLE = ("paragraph", "item", "quote", "table")
_SHORTEST_MENTION = 4
_NAMED = "((key = ?1 AND named = key) OR (named = ?1 AND named != key))"


class Filer:
    """Call `put` for each new or changed source, then `finish` once."""

    def __init__(self, index: Index) -> None:
        self._index, self._db = index, index.db
        self._entered: dict[str, None] = {}
        self._subjects: dict[str, bool] = {}
        self._titles: dict[str, bool] = {}
        """Each key that was touched, and whether it was known before."""
        self._senses = Senses(index)

    def put(self, dossier: SourceRecord, blocks: Iterable[Block]) -> None:
        source, blocks = dossier.source, tuple(blocks)
        self.drop(source.id)
        self._entered[source.id] = None
        row = (source.id, source.origin, source.versions[-1].sha256, source.access, encode(source))
        self._db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", row)
        standing = Standing(self._index, source.id, sentence_quotes(source.id, blocks))
        sentences = standing.sentences()
        self._db.execute("INSERT INTO numberings VALUES (?, ?)", (source.id, numbering_hash(sentences)))
        for quote in sentences:
            sentence = (source.id, encode(quote), digest_of(words_of(quote)))
            added = self._db.execute("INSERT INTO sentences VALUES (NULL, ?, ?, ?)", sentence)
            self._db.execute(
                "INSERT INTO sentence_words (rowid, words) VALUES (?, ?)",
                (added.lastrowid, " ".join(folded_words(quote.text))),
            )
        fingerprints.put(self._index, source)
        cells = [(source.id, kind, value) for kind, value in cued_cells(blocks)]
        self._db.executemany("INSERT INTO cued_cells VALUES (?, ?, ?)", cells)
        for key in source_keys(source):
            self._note_title(key)
            self._db.execute("INSERT INTO source_keys VALUES (?, ?, ?)", (key, source.id, head(key)))
        self._put_pointers(dossier, blocks)
        self._put_reading(dossier, standing.claims(dossier.reading.claims))
        self.join(source.id, dossier.joins)

    def join(self, source: str, joins: Iterable[Join]) -> None:
        for join in joins:
            self._join(self._meant(join.name, source).key, name_key(join.subject), source)

    def follow_decisions(self, keys: Iterable[str]) -> None:
        """Decisions have changed. The mentions of these names are gathered anew by `finish`."""
        self._senses = Senses(self._index)
        for key in keys:
            self._delete_mentions(key)
            self._subjects[key] = False

    def drop(self, source: str) -> None:
        column = self._index.column
        self._index.touched |= {f"source:{source}", f"filed:{source}", f"points:{source}"}
        for key in column("SELECT key FROM namings WHERE source = ?", source):
            self._note_subject(key)
        for key in column("SELECT key FROM source_keys WHERE source = ?", source):
            self._note_title(key)
        for key in column("SELECT key FROM joins WHERE source = ?", source):
            self._index.touched.add(f"about:{key}")
        self._delete_filings("source = ?", source)
        self._delete_pointers("source = ?", source)
        numbers = column("SELECT number FROM sentences WHERE source = ?", source)
        self._db.executemany("DELETE FROM sentence_words WHERE rowid = ?", [(n,) for n in numbers])
        for table in _TABLES_BY_SOURCE:
            self._db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
        self._db.execute("DELETE FROM sources WHERE id = ?", (source,))

    def finish(self) -> None:
        for key, known in self._subjects.items():
            if known and not self._is_named(key):
                self._delete_mentions(key)
            elif not known and self._is_named(key):
                filed = set(self._index.column(f"SELECT source FROM filings WHERE {_NAMED}", key))
                for source, quotes in self._older_sentences(key).items():
                    subjects = () if source in filed else {key}
                    self._file_mentions(source, quotes, Names(subjects, (), key.split()[:1]))
        for key, known in self._titles.items():
            if known and not self._has("source_keys", key):
                self._delete_pointers("key = ? AND relation = 'names'", key)
            elif not known and ":" not in key:
                for source, quotes in self._older_sentences(key).items():
                    self._file_mentions(source, quotes, Names((), {key}, key.split()[:1]))
        names = KnownNames(self._index)
        for source in self._entered:
            self._scan(source, names)

    def _put_pointers(self, dossier: SourceRecord, blocks: Iterable[Block]) -> None:
        source = dossier.source
        targets = {target for block in blocks for target in block.links}
        relations = {
            "links": targets,
            "replaces": source.metadata.replaces,
            "replaced-by": source.metadata.replaced_by,
        }
        for relation, names in relations.items():
            for key in {key for name in names for key in link_keys(name)}:
                self._point(key, relation, source.id)

    def _put_reading(self, dossier: SourceRecord, claims: Iterable[Claim]) -> None:
        source = dossier.source.id
        uses: Counter[str] = Counter()
        for claim in claims:
            for key, name in {name_key(name): name for name in reversed(claim.about)}.items():
                self._file(Use(key, name), claim.quote, uses[key], mention=False)
                uses[key] += 1
        for subject in dossier.reading.subjects:
            key, count = self._meant(subject.name, source).key, uses[name_key(subject.name)] + 1
            for name, times in ((subject.name, count), *((alias, 0) for alias in subject.aliases)):
                use = self._meant(name, source)
                self._note_subject(use.key)
                row = (use.key, source, head(use.key), use.name, subject.type, subject.main, times)
                self._db.execute("INSERT INTO namings VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                self._join(key, use.key, source)

    def _meant(self, name: str, source: str) -> Use:
        return self._senses.meant(Use(name_key(name), name), source)

    def _scan(self, source: str, known: KnownNames) -> None:
        rows = self._db.execute(
            "SELECT record, words FROM sentences JOIN sentence_words ON sentence_words.rowid = number"
            " WHERE source = ? ORDER BY number",
            (source,),
        ).fetchall()
        names = known.with_heads({start for _, words in rows for start in heads(words.split())})
        filed = set(self._index.column("SELECT named FROM filings WHERE source = ?", source))
        self._file_mentions(source, [decode(Quote, record) for record, _ in rows], names, filed)

    def _older_sentences(self, key: str) -> dict[str, list[Quote]]:
        found: dict[str, list[Quote]] = defaultdict(list)
        if not self._has_older_sources():
            return found
        for source, record in self._db.execute(
            "SELECT source, record FROM sentence_words JOIN sentences ON number = sentence_words.rowid"
            " WHERE sentence_words MATCH ? ORDER BY number",
            (f'"{key}"',),
        ):
            if source not in self._entered:
                found[source].append(decode(Quote, record))
        return found

    def _has_older_sources(self) -> bool:
        oldest = self._index.column("SELECT source FROM sentences ORDER BY number LIMIT 1")
        return bool(oldest) and oldest[0] != next(iter(self._entered), None)

    def _file_mentions(
        self, source: str, quotes: list[Quote], names: Names, filed: Container[str] = ()
    ) -> None:
        found: dict[str, dict[str, tuple[int, Quote, str]]] = defaultdict(dict)
        for quote in quotes:
            for key, start, end in find_mentions(quote.text, names, names.starts):
                if key in names.titles and names_a_source(key, quote.text[start:end]):
                    self._point(key, "names", source)
                if key in names.subjects and key not in filed and _is_quotable(quote):
                    spelling = spelling_at(quote.text, start, end)
                    found[key].setdefault(quote.id, (_remoteness(quote, start), quote, spelling))
        for key, mentions in found.items():
            best = sorted(mentions.values(), key=lambda mention: mention[0])[:MENTIONS_PER_SOURCE]
            for rank, (_, quote, spelling) in enumerate(best):
                self._file(Use(key, spelling), quote, rank, mention=True)

    def _file(self, use: Use, quote: Quote, rank: int, *, mention: bool) -> None:
        key = self._senses.meant(use, quote.source, quote).key
        row = (key, quote.source, quote.id, rank, mention, encode(quote), use.key)
        self._db.execute("INSERT INTO filings VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._touch_filing(key, quote.source, quote.id)

    def _delete_mentions(self, key: str) -> None:
        self._delete_filings(f"mention AND {_NAMED}", key)

    def _delete_filings(self, where: str, value: str) -> None:
        for row in self._db.execute(f"SELECT key, source, quote FROM filings WHERE {where}", (value,)):
            self._touch_filing(*row)
        self._db.execute(f"DELETE FROM filings WHERE {where}", (value,))

    def _touch_filing(self, key: str, source: str, quote: str) -> None:
        self._index.touched |= {f"about:{key}", f"filed:{source}", f"quote:{quote}", f"voice:{source}:{key}"}

    def _point(self, key: str, relation: str, source: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO pointers VALUES (?, ?, ?)", (key, relation, source))
        self._index.touched |= {f"{relation}:{key}", f"points:{source}"}

    def _delete_pointers(self, where: str, value: str) -> None:
        for key, relation, source in self._db.execute(f"SELECT * FROM pointers WHERE {where}", (value,)):
            self._index.touched |= {f"{relation}:{key}", f"points:{source}"}
        self._db.execute(f"DELETE FROM pointers WHERE {where}", (value,))

    def _join(self, key: str, other: str, source: str) -> None:
        if key != other:
            self._db.execute("INSERT INTO joins VALUES (?1, ?2, ?3), (?2, ?1, ?3)", (key, other, source))
            self._index.touched |= {f"about:{key}", f"about:{other}"}

    def _note_subject(self, key: str) -> None:
        self._subjects.setdefault(key, self._is_named(key))
        self._index.touched.add(f"about:{key}")

    def _note_title(self, key: str) -> None:
        self._titles.setdefault(key, self._has("source_keys", key))
        self._index.touched.add(f"known:{key}")
        self._index.touched_names.add(key)

    def _is_named(self, key: str) -> bool:
        return self._has("namings", key) or self._has("given_names", key)

    def _has(self, table: str, key: str) -> bool:
        return bool(self._index.column(f"SELECT 1 FROM {table} WHERE key = ? LIMIT 1", key))


def _is_quotable(quote: Quote) -> bool:
    return quote.kind in _QUOTABLE and len(folded_words(asserted_text(quote.text))) >= _SHORTEST_MENTION


def _remoteness(quote: Quote, start: int) -> int:
    """Lowest for a whole sentence of prose that opens with the name, and so is likely about it."""
    fragment = not quote.text.rstrip(")\"'”’").endswith((".", "。", "!"))
    return min(start // 25, 3) + 4 * fragment + 4 * ("://" in quote.text) + (len(quote.text) > 350)
