"""`link`: whether a new name is another name of a subject that the wiki has."""

from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

from citewiki.compile.change import Change
from citewiki.records.pages import Filing
from citewiki.records.replies import LinkReply
from citewiki.records.sources import Join
from citewiki.records.tasks import Json, Task
from citewiki.schema.instructions import instructions
from citewiki.text.names import name_key, numbers_in
from citewiki.text.sentences import shorten

_CANDIDATES = 4
_ALIKE = 0.62
_NAMES_PER_TASK = 40
_QUOTE_LENGTH = 140


def link_names(change: Change, sources: list[str]) -> None:
    """Only a model joins names by likeness. With `builtin`, keys and stated aliases do it all."""
    if not change.desk.has_model("link"):
        return
    names = dict(change.index.db.execute("SELECT key, min(name) FROM namings WHERE uses GROUP BY key"))
    fresh: dict[str, str] = {}
    for source in sources:
        for key, _, _ in change.view.named_by(source):
            if change.before.subject(key) is None:
                fresh.setdefault(key, source)
    pairs = _candidates(change, list(fresh), sorted(names.keys() - fresh.keys()))
    keys = list(pairs)
    groups = [keys[start : start + _NAMES_PER_TASK] for start in range(0, len(keys), _NAMES_PER_TASK)]
    tasks = [_task(change, {key: pairs[key] for key in group}, names) for group in groups]
    for task, answer in zip(tasks, change.desk.each(change.desk.ask, tasks), strict=True):
        for same in answer.content.same:
            key, other = name_key(same.name), name_key(same.subject)
            if other in pairs.get(key, ()):
                _join(change, fresh[key], Join(names[key], names[other], answer.by, task.saw))


def _candidates(change: Change, fresh: list[str], known: list[str]) -> dict[str, list[str]]:
    """For each new name, the names before it that look alike and are not its own subject's."""
    catalog, pairs = _Catalog(), {}
    for key in known:
        catalog.add(key)
    for key in fresh:
        subject = change.view.subject(key)
        if near := [other for other in catalog.nearest(key) if subject and other not in subject.keys]:
            pairs[key] = near
        catalog.add(key)
    return pairs


class _Catalog:
    """Names by their letter triples and initials, which is how spellings and abbreviations meet."""

    def __init__(self) -> None:
        self._keys: dict[str, list[str]] = defaultdict(list)

    def add(self, key: str) -> None:
        for feature in {*_triples(key), _initials(key)}:
            self._keys[feature].append(key)

    def nearest(self, key: str) -> list[str]:
        found = {other for feature in {*_triples(key), _initials(key)} for other in self._keys[feature]}
        scored = [(_likeness(key, other), other) for other in found if numbers_in(other) == numbers_in(key)]
        return [other for score, other in sorted(scored, reverse=True)[:_CANDIDATES] if score >= _ALIKE]


def _triples(key: str) -> set[str]:
    letters = key.replace(" ", "")
    return {letters[start : start + 3] for start in range(max(len(letters) - 2, 1))}


def _initials(key: str) -> str:
    words = [word for word in key.split() if word not in ("of", "and", "for", "the")]
    return "".join(word[0] for word in words) if len(words) > 1 else key


def _likeness(key: str, other: str) -> float:
    if _initials(key) == other or _initials(other) == key:
        return 1
    contained = set(key.split()) < set(other.split()) or set(other.split()) < set(key.split())
    return max(SequenceMatcher(None, key, other).ratio(), _ALIKE * contained)


def _task(change: Change, pairs: dict[str, list[str]], names: dict[str, str]) -> Task[LinkReply]:
    saw: set[str] = set()

    def described(field: str, key: str) -> Json:
        filings: list[Filing] = sorted(change.view.filings([key]), key=lambda f: (f.mention, f.rank))
        saw.update(change.view.namers(names[key])[:1])
        saw.update(filing.quote.source for filing in filings[:1])
        return {field: names[key], "quote": shorten(filings[0].quote.text, _QUOTE_LENGTH) if filings else ""}

    listed = [
        described("name", key) | {"candidates": [described("subject", other) for other in near]}
        for key, near in pairs.items()
    ]
    return Task("link", instructions("link", change.schema), {"names": listed}, LinkReply, tuple(sorted(saw)))


def _join(change: Change, source: str, join: Join) -> None:
    dossier = change.dossier(source)
    change.dossiers[source] = replace(dossier, joins=(*dossier.joins, join))
    change.filer.join(source, [join])
