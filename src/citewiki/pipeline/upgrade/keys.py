"""Translating the name keys in the records of format 1.

A key cannot be translated by itself: "andrea keller" stood for Andreas Keller too. So each stored key is
traced to the names that the sources wrote, and takes the keys that those have.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from citewiki.core.records.decisions import Decision, Merge, NameDecision, NewName, Sense, Split
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Join, SourceRecord
from citewiki.store import ledger
from citewiki.store.format1.name_keys import format1_key
from citewiki.store.index.source_names import keys_by_name
from citewiki.store.vault import Vault
from citewiki.text.names import name_key
from citewiki.text.subject_keys import NameUsage


class _Spelling(NamedTuple):
    name: str
    key: str
    """Its key in format 2."""


class KeyUpgrade:
    """Gives records of format 1 their keys of format 2. The ledger is read when the first is asked for."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def page(self, page: Page) -> Page:
        """A page that held two subjects has the keys of both, and belongs to the one that its file names."""
        members = [self._keys.main_key(member) for member in page.members]
        page = replace(page, members=tuple(dict.fromkeys(members)))
        if not page.keys:
            return page
        for name in (page.title, *page.aliases):
            self._keys.add_if_unknown(name, page.type)
        keys: set[str] = set()
        for old_key in page.keys:
            keys.update(self._keys.all_keys(old_key))
        owner_key = self._keys.main_key(page.of, named_in=f"“{PurePosixPath(page.path).stem}”")
        return replace(page, of=owner_key, keys=tuple(sorted(keys)))

    def source_record(self, record: SourceRecord) -> SourceRecord:
        return replace(record, joins=tuple(map(self._join, record.joins)))

    def decision(self, decision: Decision) -> Decision:
        """The decision keeps its id. It stays with the names that its summary quotes."""
        if not isinstance(decision, NameDecision):
            return decision
        decision = self._keys.replacements.get(decision.id, decision)
        key = self._keys.main_key(decision.key, named_in=decision.summary)
        other_key = self._keys.main_key(decision.other_key, named_in=decision.summary)
        if isinstance(decision, Merge):
            decision = replace(decision, title_key=self._keys.main_key(decision.title_key, decision.summary))
        if isinstance(decision, Sense):
            from_keys: list[str] = []
            for old_key in decision.from_keys:
                from_keys += self._keys.all_keys(old_key)
            decision = replace(decision, from_keys=tuple(dict.fromkeys(from_keys)))
        return replace(decision, key=key, other_key=other_key)

    def _join(self, join: Join) -> Join:
        key = self._keys.main_key(format1_key(join.name), named_in=f"“{join.name}”")
        subject_key = self._keys.main_key(format1_key(join.subject), named_in=f"“{join.subject}”")
        if (key, subject_key) == (name_key(join.name), name_key(join.subject)):
            return join
        return replace(join, keys=(key, subject_key))

    @cached_property
    def _keys(self) -> "_KeyTable":
        table = _KeyTable()
        for record in ledger.source_records(self._vault):
            for name, key in keys_by_name(record, ledger.blocks(self._vault, record.source.id)).items():
                table.add(name, key)
        decisions = list(ledger.decisions(self._vault))
        for decision in decisions:
            if isinstance(decision, NewName):
                table.add_if_unknown(decision.name, "concept" if decision.name.islower() else "entity")
        for decision in decisions:
            if isinstance(decision, Split):
                table.keep_apart(decision)
            elif isinstance(decision, Sense) and decision.spellings:
                table.simplify(decision)
        return table


class _KeyTable:
    """The spellings that each key of format 1 stood for, with the number of sources that have each."""

    def __init__(self) -> None:
        self._spellings: dict[str, Counter[_Spelling]] = defaultdict(Counter)
        self.replacements: dict[str, NameDecision] = {}
        """By id, the decisions that take another kind. They still hold keys of format 1."""

    def add(self, name: str, key: str) -> None:
        self._spellings[format1_key(name)][_Spelling(name, key)] += 1

    def add_if_unknown(self, name: str, subject_type: str) -> None:
        """Add a name that a person or a writer gave, unless a source has it too."""
        if not self._spellings[format1_key(name)]:
            self.add(name, NameUsage().subject_key(name, subject_type))

    def all_keys(self, old_key: str) -> list[str]:
        return sorted({spelling.key for spelling in self._spellings[old_key]}) or [old_key]

    def main_key(self, old_key: str, named_in: str = "") -> str:
        """Return the key of the spelling that a text has in quotation marks, or else of the usual one."""
        counts = self._spellings[old_key]

        def rank(spelling: _Spelling) -> tuple[bool, int, int, _Spelling]:
            return f"“{spelling.name}”" not in named_in, -counts[spelling], len(spelling.name), spelling

        return min(counts, key=rank).key if counts else old_key

    def keep_apart(self, split: Split) -> None:
        """Where two names that a person split have come to share a key, split them by their spelling."""
        shared_key = self.main_key(split.key, split.summary)
        if shared_key != self.main_key(split.other_key, split.summary):
            return
        names = [spelling.name for spelling, _ in self._spellings[split.other_key].most_common()]
        sense_key = f"{shared_key} ~{derive_id(names[0], length=6)}"
        self._spellings[split.other_key] = Counter(_Spelling(name, sense_key) for name in names)
        self.replacements[split.id] = Sense(
            key=split.key,
            other_key=split.other_key,
            name=names[0],
            from_keys=(split.key,),
            spellings=tuple(names),
            id=split.id,
            note=split.note,
            by=split.by,
            date=split.date,
            saw=split.saw,
            summary=split.summary,
        )

    def simplify(self, sense: Sense) -> None:
        """Where a spelling that a person split off has a key to itself, split the two keys.

        The name's passing mentions are then found under its key.
        """
        counts = self._spellings[sense.key]
        moved = Counter(
            {spelling: counts[spelling] for spelling in counts if spelling.name in sense.spellings}
        )
        staying = counts - moved
        moved_keys = {spelling.key for spelling in moved}
        if len(moved_keys) != 1 or not staying or any(spelling.key in moved_keys for spelling in staying):
            return
        self._spellings[sense.key] = staying
        self._spellings[sense.other_key] = moved
        self.replacements[sense.id] = Split(
            key=sense.key,
            other_key=sense.other_key,
            id=sense.id,
            note=sense.note,
            by=sense.by,
            date=sense.date,
            saw=sense.saw,
            summary=sense.summary,
        )
