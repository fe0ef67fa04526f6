"""One record from two clones' versions of it. What either added stays, and what either dropped goes."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields, replace
from typing import Any, TypeVar

from citewiki.core.records.conflicts import PERSON, Conflict
from citewiki.core.records.pages import REDIRECT, LastRender, Page, Personal
from citewiki.core.records.sources import SourceRecord
from citewiki.core.records.statements import Statement
from citewiki.llm.backends import builtin
from citewiki.pipeline.pages.arrange_statements import reinsert

Item = TypeVar("Item")


def merge_pages(base: Page | None, ours: Page, theirs: Page) -> Page:
    base = base or Page(ours.id, "", "", "")
    if (ours.type == REDIRECT) != (theirs.type == REDIRECT):
        # One clone joined it to another page. Settling joins them again, with what the other clone added.
        whole = theirs if ours.type == REDIRECT else ours
        return replace(whole, printed=_printed(ours.printed, theirs.printed))
    values = {
        own.name: _value(*(getattr(page, own.name) for page in (base, ours, theirs))) for own in fields(Page)
    }
    return replace(
        Page(**values),
        updated=max(ours.updated, theirs.updated),
        statements=_statements(base, ours, theirs),
        quotes=_items((), ours.quotes, theirs.quotes, lambda quote: quote.id),
        personal=_personal(base.personal, ours.personal, theirs.personal),
        printed=_printed(ours.printed, theirs.printed),
    )


def prefers_theirs(ours: SourceRecord, theirs: SourceRecord) -> bool:
    """The later version of a source stands, and of one version, a model's reading."""

    def rank(dossier: SourceRecord) -> tuple[int, str, bool]:
        versions = dossier.source.versions
        return len({own.sha256 for own in versions}), versions[-1].added, dossier.reading.by != builtin.NAME

    if ours.source.versions[-1].sha256 == theirs.source.versions[-1].sha256:
        return rank(theirs)[2] > rank(ours)[2]
    return rank(theirs) > rank(ours)


def merge_dossiers(base: SourceRecord | None, standing: SourceRecord, other: SourceRecord) -> SourceRecord:
    """Each clone's versions are kept, and so is a note, a focus or a restriction that either gave it."""
    one, two = standing.source, other.source
    settings: dict[str, Any] = {}
    for name in {own.name for own in fields(one)} - {"metadata", "versions", "kind"}:
        before = getattr(base.source, name) if base else type(getattr(one, name))()
        settings[name] = _value(before, getattr(one, name), getattr(two, name))
    versions = (
        *(own for own in two.versions if own.sha256 not in {v.sha256 for v in one.versions}),
        *one.versions,
    )
    joins = _items(base.joins if base else (), standing.joins, other.joins)
    return replace(standing, source=replace(one, versions=versions, **settings), joins=joins)


def merge_conflicts(ours: Conflict, theirs: Conflict) -> Conflict:
    """A person outranks a model, and a model `builtin`."""
    return max(ours, theirs, key=lambda own: (own.by == PERSON, own.by != builtin.NAME, len(own.sides)))


def _value(base: Any, ours: Any, theirs: Any) -> Any:
    if isinstance(ours, tuple):
        return _items(base, ours, theirs)
    return theirs if ours == base else ours


def _items(
    base: Iterable[Item], ours: Iterable[Item], theirs: Iterable[Item], key: Callable[[Item], Hashable] = repr
) -> tuple[Item, ...]:
    old, one, two = ({key(item): item for item in items} for items in (base, ours, theirs))
    dropped = old.keys() - (one.keys() & two.keys())
    return tuple(one.get(own, item) for own, item in (one | two).items() if own not in dropped)


def _statements(base: Page, ours: Page, theirs: Page) -> tuple[Statement, ...]:
    """A statement that one clone moved to another section stands there, once."""
    old, our, their = ({item.id: item for item in page.statements} for page in (base, ours, theirs))
    dropped = old.keys() - (our.keys() & their.keys())
    moved = {
        key
        for key in old.keys() - dropped
        if our[key].position.headings == old[key].position.headings != their[key].position.headings
    }
    kept = [statement for statement in ours.statements if statement.id not in dropped | moved]
    return tuple(reinsert(kept, theirs.statements, (their.keys() - our.keys() - dropped) | moved))


def _personal(base: Personal, ours: Personal, theirs: Personal) -> Personal:
    additions = {
        key: _items(base.additions.get(key, ()), ours.additions.get(key, ()), theirs.additions.get(key, ()))
        for key in sorted({*ours.additions, *theirs.additions})
    }
    notes = _items(base.notes, ours.notes, theirs.notes, lambda note: (note.text, note.row, note.columns))
    properties = _items(base.properties, ours.properties, theirs.properties)
    return Personal(notes, properties, additions, _items(base.deleted, ours.deleted, theirs.deleted))


def _printed(ours: LastRender, theirs: LastRender) -> LastRender:
    """A line that either clone generated is no person's."""
    lines = sorted({*ours.lines.split(), *theirs.lines.split()})
    earlier = f"{ours.earlier} {theirs.earlier}".strip()
    return LastRender("", " ".join(lines), earlier, is_format_1=ours.is_format_1 or theirs.is_format_1)
