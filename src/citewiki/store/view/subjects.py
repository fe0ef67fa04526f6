"""Which names are one subject in a view, and what that subject is called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewiki.core.records.decisions import (
    JOINING,
    SEPARATING,
    Merge,
    NameDecision,
    NewName,
    Rename,
    Sense,
    Split,
    oldest_first,
)
from citewiki.core.records.sources import Quote
from citewiki.store.queries.filings import count_sources_filed_under, filing_refs_using_name
from citewiki.store.queries.names import KeyJoin, Spelling, joins_from, sources_with_main_subject
from citewiki.text.subject_keys import NameUsage, possible_keys

if TYPE_CHECKING:
    from citewiki.store.view.interface import View

KeyPair = tuple[str, str]


@dataclass(frozen=True)
class Subject:
    """All names that are joined by key, by a stated alias, by `link` or by a person."""

    keys: tuple[str, ...]
    title: str
    type: str
    aliases: tuple[str, ...]
    main_in: frozenset[str]
    """The sources that have it as a main subject."""
    earns_page: bool
    key: str
    """The key of the title."""


def build_subject(view: View, key: str) -> Subject | None:
    """Work out the subject that has this name, from the sources and the decisions in the view."""
    keys, decisions = _joined_keys(view, key)
    spellings = view.spelling_counts(keys)
    names_by_key = _usual_spellings(spellings)
    for decision in decisions:
        if isinstance(decision, NewName) and decision.other_key in keys:
            names_by_key[decision.other_key] = decision.name
    if not names_by_key:
        return None

    title_key = _title_key(names_by_key, decisions)
    aliases = sorted(name for other_key, name in names_by_key.items() if other_key != title_key)
    separations = []
    for decision in decisions:
        if isinstance(decision, SEPARATING) and not set(decision.keys).isdisjoint(keys):
            separations.append(decision)
    if not spellings:
        # No source names a subject that a person split off claim by claim. It is of its parent's type.
        parent_keys = [decision.key for decision in separations if isinstance(decision, Sense)]
        spellings = view.spelling_counts(parent_keys)

    main_in = sources_with_main_subject(view, keys)
    sources_needed = 1 if main_in or separations else 2
    has_enough_sources = count_sources_filed_under(view, keys, up_to=sources_needed) == sources_needed
    return Subject(
        keys=keys,
        title=names_by_key[title_key],
        type=_usual_type(spellings),
        aliases=tuple(aliases),
        main_in=main_in,
        earns_page=bool(spellings) and has_enough_sources,
        key=title_key,
    )


def key_of(view: View, name: str, subject_type: str) -> str:
    key = _key_of_spelling(view, name, subject_type)
    for sense in view.decisions(Sense, about=[Sense.lookup_key(key)]):
        if sense.name == name:
            return sense.other_key
    return key


def _key_of_spelling(view: View, name: str, subject_type: str) -> str:
    """Choose between a proper name and a plural, by the subjects that the view has."""
    keys = possible_keys(name)
    plain_key = keys[-1]
    if len(keys) == 1:
        return plain_key
    known_keys = [key for key in keys if view.subject(key) or view.card(key)]
    for spelling in sorted(view.spelling_counts(known_keys)):
        if spelling.name == name:
            return spelling.key
    if name.islower() and plain_key in known_keys:
        return plain_key
    if known_keys and known_keys[0] != plain_key:
        return known_keys[0]
    return NameUsage().subject_key(name, subject_type)


def key_meant_in(view: View, key: str, quotes: Collection[Quote]) -> str:
    """Return the key under which most of these quotes, or else their sources, have the name filed."""
    if not view.decisions(Sense, about=[Sense.lookup_key(key)]):
        return key
    source_ids = {quote.source for quote in quotes}
    quote_ids = {quote.id for quote in quotes}
    view.read_tags |= {f"filed:{source_id}" for source_id in source_ids}
    uses = filing_refs_using_name(view, source_ids, key)
    uses = [use for use in uses if use.quote_id in quote_ids] or uses
    if not uses:
        return key
    most_common_key, _ = Counter(use.key for use in uses).most_common(1)[0]
    return most_common_key


def _joined_keys(view: View, key: str) -> tuple[tuple[str, ...], list[NameDecision]]:
    """Return the subject's keys, and the decisions on these and on the keys that were split from them."""
    keys = {key}
    frontier = {key}
    joins: list[KeyJoin] = []
    while frontier:
        new_joins = joins_from(view, frontier)
        joins += new_joins
        frontier = {join.other_key for join in new_joins} - keys
        keys |= frontier
    view.read_tags |= {f"about:{joined_key}" for joined_key in keys}

    decisions = oldest_first(view.decisions(NameDecision, about=keys))
    stated_joins = [(join.key, join.other_key) for join in joins if not join.is_by_decision]
    # A join by decision counts only if the view has that decision.
    if decisions or len(stated_joins) < len(joins):
        keys = _group_of(key, stated_joins, decisions)
    return tuple(sorted(keys)), decisions


def _group_of(key: str, stated_joins: Iterable[KeyPair], decisions: Sequence[NameDecision]) -> set[str]:
    """Apply the joins in a fixed order, a person's first, and skip each one that would undo a split."""
    splits = [decision.keys for decision in decisions if isinstance(decision, Split)]
    senses = [decision.keys for decision in decisions if isinstance(decision, Sense)]
    groups: dict[str, set[str]] = {}
    for decision in decisions:
        if isinstance(decision, JOINING):
            _join_groups(groups, decision.keys, kept_apart=splits)
    for pair in sorted(set(stated_joins)):
        _join_groups(groups, pair, kept_apart=splits + senses)
    return groups.get(key, {key})


def _join_groups(groups: dict[str, set[str]], pair: KeyPair, *, kept_apart: list[KeyPair]) -> None:
    joined: set[str] = set()
    for key in pair:
        joined |= groups.get(key, {key})
    for key, other_key in kept_apart:
        were_apart = other_key not in groups.get(key, ())
        if were_apart and key in joined and other_key in joined:
            return
    for key in joined:
        groups[key] = joined


def _title_key(names_by_key: dict[str, str], decisions: Sequence[NameDecision]) -> str:
    """Return the key that a person chose last, or else the most used one."""
    for decision in reversed(decisions):
        if isinstance(decision, Merge) and decision.title_key in names_by_key:
            return decision.title_key
        if isinstance(decision, Rename | Sense) and decision.other_key in names_by_key:
            return decision.other_key
    return next(iter(names_by_key))


def _usual_spellings(spellings: list[Spelling]) -> dict[str, str]:
    """Return the usual spelling of each key. The most used comes first, and of equals the shortest."""
    counts: Counter[tuple[str, str]] = Counter()
    for spelling in spellings:
        counts[spelling.key, spelling.name] += spelling.source_count

    def rank(key_and_name: tuple[str, str]) -> tuple[int, int, str]:
        _, name = key_and_name
        return -counts[key_and_name], len(name), name

    names_by_key: dict[str, str] = {}
    for key, name in sorted(counts, key=rank):
        names_by_key.setdefault(key, name)
    return names_by_key


def _usual_type(spellings: list[Spelling]) -> str:
    counts: Counter[str] = Counter()
    for spelling in spellings:
        counts[spelling.type] += spelling.source_count
    return min(counts, key=lambda subject_type: (-counts[subject_type], subject_type), default="concept")
