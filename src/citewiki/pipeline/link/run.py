"""`link`: whether a new name is another name of a subject that the wiki has."""

from collections import Counter, defaultdict
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest

from citewiki.core.records.sources import Join
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import audiences
from citewiki.pipeline.link.task import link_task
from citewiki.pipeline.transaction import Transaction
from citewiki.store.view import View
from citewiki.text.names import name_key, numbers_in
from citewiki.text.subject_keys import possible_keys, unmarked

_CANDIDATES, _COMPARED = 4, 40
_ALIKE = 0.62
_NAMES_PER_TASK = 40


def link_names(transaction: Transaction, runner: TaskRunner, sources: list[str]) -> None:
    """Only a model joins names by likeness. With `builtin`, keys and stated aliases do it all."""
    for audience in audiences(transaction.view, runner) if runner.has_model("link") else ():
        if own := list(filter(audience.owns, sources)):
            _link(transaction.with_view(audience.view), runner, own)


def _link(transaction: Transaction, runner: TaskRunner, sources: list[str]) -> None:
    names = transaction.view.subject_names()
    fresh: dict[str, str] = {}
    for source in sources:
        for key, _, _ in transaction.view.subjects_named_by(source):
            if transaction.before.subject(key) is None:
                fresh.setdefault(key, source)
    known = tuple(key for key in names if key not in fresh)
    if not fresh or (not known and len(set(fresh.values())) < 2):
        return
    near, keys = _look_alikes(transaction.view, list(fresh), known), list(fresh)
    groups = [keys[start : start + _NAMES_PER_TASK] for start in range(0, len(keys), _NAMES_PER_TASK)]
    tasks = [
        link_task(transaction.view, transaction.schema, {key: near[key] for key in group}, names)
        for group in groups
    ]
    for task, answer in zip(tasks, runner.each(runner.ask_or_builtin, tasks), strict=True):
        for same in answer.content.same:
            pair = [_key_among(names, name) for name in (same.name, same.subject)]
            key, other = sorted(pair, key=lambda key: key not in fresh)
            if key in fresh and other in names and key != other and numbers_in(key) == numbers_in(other):
                join = Join(names[key], names[other], answer.by, task.saw)
                if (key, other) != (unmarked(key), unmarked(other)):
                    join = replace(join, keys=(key, other))
                _join(transaction, fresh[key], join)


def _key_among(names: dict[str, str], name: str) -> str:
    """Return the key of the name that a reply repeats. `names` has the spelling of each key."""
    keys = [key for key in possible_keys(name) if key in names]
    spelled_alike = [key for key in keys if names[key] == name]
    return (spelled_alike or keys or [name_key(name)])[-1]


def _look_alikes(view: View, fresh: list[str], known: tuple[str, ...]) -> dict[str, list[str]]:
    """For each new name, the names before it that look like it and are not its own subject's."""
    catalog, near = _Catalog(known), {}
    for key in fresh:
        subject = view.subject(key)
        near[key] = [other for other in catalog.nearest(key) if subject and other not in subject.keys]
        catalog.add(key)
    return near


class _Catalog:
    """Names by their letter triples and initials, which is how spellings and abbreviations meet."""

    def __init__(self, known: tuple[str, ...]) -> None:
        self._known = _by_feature(known)
        self._added: dict[str, list[str]] = defaultdict(list)

    def add(self, key: str) -> None:
        for feature in _features(key):
            self._added[feature].append(key)

    def nearest(self, key: str) -> list[str]:
        """Only those that share most triples, or the initials, are compared letter by letter."""
        shared = Counter(other for triple in _triples(key) for other in self._having(triple))
        most = nlargest(_COMPARED, shared, key=lambda own: (shared[own] / min(len(own), len(key)), own))
        found = {*most, *(name for name in self._having(_initials(key)) if _abbreviates(key, name))}
        scored = [(_likeness(key, other), other) for other in found if numbers_in(other) == numbers_in(key)]
        return [other for score, other in sorted(scored, reverse=True)[:_CANDIDATES] if score >= _ALIKE]

    def _having(self, feature: str) -> list[str]:
        return self._known.get(feature, []) + self._added[feature]


@lru_cache(maxsize=1)
def _by_feature(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """An ingest is planned again for each round of tasks, with the same known names each time."""
    by_feature = defaultdict(list)
    for key in keys:
        for feature in _features(key):
            by_feature[feature].append(key)
    return dict(by_feature)


def _features(key: str) -> set[str]:
    return {*_triples(key), _initials(key)}


def _triples(key: str) -> set[str]:
    letters = key.replace(" ", "")
    return {letters[start : start + 3] for start in range(max(len(letters) - 2, 1))}


def _initials(key: str) -> str:
    words = [word for word in key.split() if word not in ("of", "and", "for", "the")]
    return "".join(word[0] for word in words) if len(words) > 1 else key


def _abbreviates(key: str, other: str) -> bool:
    return _initials(key) == other or _initials(other) == key


def _likeness(key: str, other: str) -> float:
    if _abbreviates(key, other):
        return 1
    contained = set(key.split()) < set(other.split()) or set(other.split()) < set(key.split())
    return max(SequenceMatcher(None, key, other).ratio(), _ALIKE * contained)


def _join(transaction: Transaction, source: str, join: Join) -> None:
    dossier = transaction.source_record(source)
    transaction.put_source_record(replace(dossier, joins=(*dossier.joins, join)))
    transaction.filer.join(source, [join])
