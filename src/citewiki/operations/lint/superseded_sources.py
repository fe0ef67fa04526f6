"""Finds the sources that newer ones have superseded, and describes them for messages."""

from collections.abc import Collection, Iterable
from weakref import WeakKeyDictionary

from citewiki.operations.lint.rule import list_briefly
from citewiki.operations.lint.site import Site
from citewiki.store.queries.lint import standing_hints
from citewiki.text.standing import says_superseded

_cache: WeakKeyDictionary[Site, set[str]] = WeakKeyDictionary()


def superseded_sources(site: Site) -> set[str]:
    """Return the ids of the superseded sources in scope. Several rules ask, so the result is cached."""
    if site not in _cache:
        view = site.view
        superseded = set()
        for source_id, standing, may_be_replaced in standing_hints(view, site.source_ids()):
            if not may_be_replaced and not says_superseded(standing):
                continue
            if view.successors(source_id) or says_superseded(view.source(source_id).metadata.standing):
                superseded.add(source_id)
        _cache[site] = superseded
    return _cache[site]


def describe_superseded(site: Site, source_ids: Collection[str]) -> str:
    """Return a phrase such as "Plan 1 (superseded by Plan 2)"."""
    successor_ids: set[str] = set()
    for source_id in source_ids:
        successor_ids.update(successor.id for successor in site.view.successors(source_id))
    successor_ids.difference_update(source_ids)
    titles = list_titles(site, source_ids)
    if successor_ids:
        return f"{titles} (superseded by {list_titles(site, successor_ids)})"
    return f"{titles} (superseded)"


def list_titles(site: Site, source_ids: Iterable[str]) -> str:
    titles = {site.view.source(source_id).metadata.short_title for source_id in source_ids}
    return list_briefly(sorted(titles))
