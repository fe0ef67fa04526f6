"""Subjects, and what is filed under them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from citewiki.core.records.decisions import JOINING, MERGE, NAMING, RENAME, SENSE, SPLIT, Decision
from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, listed
from citewiki.store.index.senses import KEY, in_order
from citewiki.store.queries import decisions
from citewiki.store.view.grouping import group_of
from citewiki.store.view.sources import SourceView
from citewiki.text.mentions import heads
from citewiki.text.names import name_key


@dataclass(frozen=True)
class Subject:
    """All names that are joined by key, by a stated alias, by `link` or by a person."""

    keys: tuple[str, ...]
    title: str
    type: str
    aliases: tuple[str, ...]
    main_in: frozenset[str]
    earns_page: bool
    key: str
    """The title's."""


class _Spelling(NamedTuple):
    key: str
    name: str
    type: str
    used: int
    """By how many sources. Others may give it as an alias."""


class SubjectView(SourceView):
    def subject(self, key: str) -> Subject | None:
        keys, decided = self._joined(key)
        self.read_tags |= {f"about:{key}" for key in keys}
        namings = self._namings(keys)
        given = [own for own in decided if own.kind in NAMING and own.about[1] in keys]
        if not namings and not given:
            return None
        spellings = _spellings(namings) | {own.about[1]: own.value for own in given}
        chosen = [
            own.value if own.kind == MERGE else own.about[1]
            for own in decided
            if own.kind in (MERGE, RENAME, SENSE)
        ]
        title = next(own for own in (*reversed(chosen), *spellings) if own in spellings)
        aliases = sorted(name for other, name in spellings.items() if other != title)
        filed = self.index.column(
            f"SELECT DISTINCT source FROM filings WHERE key IN {JSON_LIST}"
            f" AND source NOT IN {JSON_LIST} LIMIT 2",
            listed(keys),
            listed(self.hidden_sources),
        )
        mains = self.index.column(
            f"SELECT source FROM namings WHERE key IN {JSON_LIST} AND main", listed(keys)
        )
        main_in = frozenset(mains) - self.hidden_sources
        parted = [own for own in decided if own.kind in (SPLIT, SENSE) and {*own.about[:2]} & {*keys}]
        kin = namings or self._namings([own.about[0] for own in parted if own.kind == SENSE])
        earns_page = bool(kin) and len(filed) >= (1 if main_in or parted else 2)
        return Subject(keys, spellings[title], _usual_type(kin), tuple(aliases), main_in, earns_page, title)

    def key_of(self, name: str) -> str:
        """A spelling that a person has split from its look-alikes has a key of its own."""
        key = name_key(name)
        senses = decisions.about(self, SENSE, [KEY + key])
        return next((own.about[1] for own in senses if own.value == name), key)

    def spellings(self, keys: Collection[str]) -> set[str]:
        return {own.name for own in self._namings(keys)}

    def is_alias_only_in(self, key: str, sources: Collection[str]) -> bool:
        namings = self._rows("SELECT source, uses FROM namings WHERE key = ?", key)
        return bool(namings) and all(source in sources and not uses for source, uses in namings)

    def key_meant_in(self, key: str, quotes: Collection[Quote]) -> str:
        """What a name stands for among these quotes, where a person has split it."""
        if not decisions.about(self, SENSE, [KEY + key]):
            return key
        sources, cited = {quote.source for quote in quotes}, {quote.id for quote in quotes}
        sql = f"SELECT source, quote, key FROM filings WHERE source IN {JSON_LIST} AND named = ? ORDER BY key"
        uses = self._rows(sql, listed(sources), key)
        self.read_tags |= {f"filed:{source}" for source in sources}
        votes = Counter([meant for _, quote, meant in uses if quote in cited] or [use[2] for use in uses])
        return next((meant for meant, _ in votes.most_common(1)), key)

    def filings(self, keys: Collection[str]) -> list[Filing]:
        self.read_tags |= {f"about:{key}" for key in keys}
        return self._filings(f"key IN {JSON_LIST}", listed(keys))

    def filings_in(self, keys: Collection[str], sources: Collection[str]) -> list[Filing]:
        """The caller must notice by itself that they are filed otherwise."""
        self.read_tags |= {f"source:{source}" for source in sources}
        return self._filings(f"key IN {JSON_LIST} AND source IN {JSON_LIST}", listed(keys), listed(sources))

    def filings_from(self, source: str) -> list[Filing]:
        self.read_tags.add(f"filed:{source}")
        return self._filings("source = ?", source)

    def keys_of_quotes(self, quotes: Collection[str]) -> list[str]:
        """A key for each filing of these quotes."""
        self.read_tags |= {f"quote:{quote}" for quote in quotes}
        rows = self._rows(f"SELECT source, key FROM filings WHERE quote IN {JSON_LIST}", listed(quotes))
        return sorted(key for _, key in rows)

    def filings_of_member(self, member: str) -> list[Filing]:
        """All that is filed under a subject, or that `read` filed from a source."""
        if member.startswith("source:"):
            return [own for own in self.filings_from(member.removeprefix("source:")) if not own.mention]
        subject = self.subject(member)
        return self.filings(subject.keys) if subject else []

    def subjects_named_by(self, source: str) -> list[tuple[str, str, bool]]:
        """The key and name of each subject that `read` found in a source, and whether it is main."""
        self.read_tags.add(f"source:{source}")
        rows = self._rows(
            "SELECT source, key, name, main FROM namings WHERE source = ? AND uses"
            " ORDER BY main DESC, uses DESC, key",
            source,
        )
        return [(key, name, bool(main)) for _, key, name, main in rows]

    def subject_names(self) -> dict[str, str]:
        """A spelling for each key that `read` has named, those in most sources first."""
        tally, arguments = self._tally_query("1")
        sql = f"SELECT key, min(name) FROM ({tally}) WHERE used GROUP BY key ORDER BY sum(used) DESC, key"
        return dict(self.index.db.execute(sql, arguments))

    def sources_naming(self, name: str) -> list[str]:
        """The sources in which `read` found this very name."""
        rows = self._rows("SELECT source FROM namings WHERE key = ? AND name = ?", name_key(name), name)
        return sorted(source for (source,) in rows)

    def member_title(self, member: str) -> str:
        if member.startswith("source:"):
            return self.source(member.removeprefix("source:")).metadata.short_title
        subject = self.subject(member)
        return subject.title if subject else member

    def keys_starting_with(self, words: list[str]) -> set[str]:
        """The keys of pages and sources that a text of these folded words may hold."""
        self.read_tags |= {f"word:{word}" for word in words}
        starts = listed(heads(words))
        return {
            key
            for table in ("page_keys", "source_keys")
            for key in self.index.column(f"SELECT key FROM {table} WHERE head IN {JSON_LIST}", starts)
        }

    def _joined(self, key: str) -> tuple[tuple[str, ...], list[Decision]]:
        """The subject's keys, and the decisions on these and on those that were split from them."""
        keys, frontier = {key}, {key}
        stated: list[tuple[str, str]] = []
        while frontier:
            rows = self._rows(
                f"SELECT source, key, other FROM joins WHERE key IN {JSON_LIST}", listed(frontier)
            )
            stated += [(one, other) for by, one, other in rows if not by.startswith(decisions.BY_PERSON)]
            frontier = {other for _, _, other in rows} - keys
            keys |= frontier
        self.read_tags |= {f"about:{own}" for own in keys}
        decided = [own for own in in_order(decisions.concerning(self, keys)) if _is_of_names(own)]
        if decided or self.hidden_sources:
            keys = group_of(key, stated, decided)
        return tuple(sorted(keys)), decided

    def _namings(self, keys: Collection[str]) -> list[_Spelling]:
        sql, arguments = self._tally_query(f"key IN {JSON_LIST}", listed(keys))
        return list(map(_Spelling._make, self.index.db.execute(sql, arguments)))

    def _tally_query(self, where: str, *arguments: str) -> tuple[str, tuple[str, ...]]:
        """Return the SQL and the arguments that give the spellings in this view."""
        if not self.hidden_sources:
            return f"SELECT key, name, type, used FROM spellings WHERE {where}", arguments
        sql = (
            "SELECT key, name, type, sum(uses > 0) AS used FROM namings"
            f" WHERE {where} AND source NOT IN {JSON_LIST} GROUP BY 1, 2, 3"
        )
        return sql, (*arguments, listed(self.hidden_sources))

    def _filings(self, where: str, *arguments: str) -> list[Filing]:
        rows = self._rows(
            f"SELECT source, key, rank, mention, record FROM filings WHERE {where}"
            " ORDER BY source, mention, rank, key",
            *arguments,
        )
        return [
            Filing(key, decode(Quote, record), rank, bool(mention)) for _, key, rank, mention, record in rows
        ]


def _spellings(namings: list[_Spelling]) -> dict[str, str]:
    """The usual spelling of each key, the most used first."""
    uses: Counter[tuple[str, str]] = Counter()
    for own in namings:
        uses[own.key, own.name] += own.used
    spellings: dict[str, str] = {}
    for key, name in sorted(uses, key=lambda own: (-uses[own], len(own[1]), own[1])):
        spellings.setdefault(key, name)
    return spellings


def _usual_type(namings: list[_Spelling]) -> str:
    types: Counter[str] = Counter()
    for own in namings:
        types[own.type] += own.used
    return min(types, key=lambda kind: (-types[kind], kind), default="concept")


def _is_of_names(decision: Decision) -> bool:
    return decision.kind in (*JOINING, SPLIT, SENSE) and len(decision.about) > 1
