"""The two caches of a view. Both are empty again once its connection has changed the index."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from citewiki.store.index import Index

if TYPE_CHECKING:
    from citewiki.store.view.interface import View

Cache = dict[Hashable, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_AUDIENCES_KEPT = 16
_CACHES_PER_AUDIENCE = 2
"""One holds the sources that are closed to it, and one what its views have worked out."""


class ViewCaches:
    def __init__(self, index: Index, audience: Hashable) -> None:
        """Views with an equal `audience` give the same answers, and so may share them."""
        self._index = index
        self._audience = audience
        self._change_count = index.db.total_changes
        self._private: Cache = {}
        self._shared: Cache | None = None

    def private(self) -> Cache:
        """Return the cache of this view alone."""
        self._clear_if_outdated()
        return self._private

    def shared(self) -> Cache:
        """Return the cache of all views that read this commit for the same audience."""
        self._clear_if_outdated()
        if self._shared is None:
            self._shared = commit_cache(self._index, self._audience)
        return self._shared

    def _clear_if_outdated(self) -> None:
        change_count = self._index.db.total_changes
        if change_count != self._change_count:
            self._change_count = change_count
            self._private = {}
            self._shared = None


def commit_cache(index: Index, audience: Hashable) -> Cache:
    """Return a cache for all who read one commit with the same rights, so a server works each thing out once.

    A connection that has changed the index, or that may see the next commit at any time, shares nothing.
    """
    if index.db.total_changes or not index.db.in_transaction:
        return {}
    return _cache_for(index.read_stamp(), audience)


@lru_cache(_CACHES_PER_AUDIENCE * _AUDIENCES_KEPT)
def _cache_for(stamp: str, audience: Hashable) -> Cache:
    return {}


def cached_per_view(function: Function) -> Function:
    """Cache a function of a view and one argument. The view that keeps the result has its tags too."""

    @wraps(function)
    def cached(view: View, argument: Hashable) -> Any:
        cache = view.caches.private()
        key = (function, argument)
        if key not in cache:
            cache[key] = function(view, argument)
        return cache[key]

    return cast(Function, cached)


def cached_per_commit(function: Function) -> Function:
    """Cache a function of a view across requests. A hit leaves no tags, so no stored render may use it."""

    @wraps(function)
    def cached(view: View, *arguments: Hashable) -> Any:
        cache = view.caches.shared()
        key = (function, *arguments)
        if key not in cache:
            cache[key] = function(view, *arguments)
        return cache[key]

    return cast(Function, cached)
