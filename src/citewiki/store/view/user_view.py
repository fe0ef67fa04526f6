"""Which sources are hidden from a user, and the view that hides them."""

from collections.abc import Collection

from citewiki.core.roles import Actor
from citewiki.store.index import Index
from citewiki.store.queries.closed_sources import sources_closed_to_groups
from citewiki.store.view.caching import commit_cache
from citewiki.store.view.full_view import FullView
from citewiki.store.view.interface import View
from citewiki.store.view.restricted_view import Outliner, RestrictedView


def sources_closed_to(index: Index, actor: Actor | None) -> frozenset[str]:
    """Return the sources that a user may not see, with those that were closed to them when removed.

    None stands for the folder's owner, who sees everything, as an admin does.
    """
    if actor is None or actor.role == "admin":
        return frozenset()
    cache = commit_cache(index, audience=("groups", actor.groups))
    if "closed sources" not in cache:
        cache["closed sources"] = sources_closed_to_groups(index, actor.groups)
    closed_sources: frozenset[str] = cache["closed sources"]
    return closed_sources


def view_hiding(index: Index, hidden_sources: Collection[str], outliner: Outliner | None = None) -> View:
    """Return a view that hides these sources. It is the full view if there are none."""
    full_view = FullView(index)
    if not hidden_sources:
        return full_view
    return RestrictedView(full_view, hidden_sources, outliner)


def view_for_user(index: Index, actor: Actor | None) -> View:
    """Return what a user may see. It has no outliner, so some pages lack their summaries and links."""
    return view_hiding(index, sources_closed_to(index, actor))
