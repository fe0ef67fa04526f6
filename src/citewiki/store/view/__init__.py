"""A view of the ledger: all that rendering and search may read.

A view can leave sources out, and with them all that cites or saw them. The files on disk are the
full view. Each method leaves tags in `read`, which name the changes that would alter its answer.
"""

from citewiki.core.roles import Actor
from citewiki.store.index import Index
from citewiki.store.view.base import sources_closed_to
from citewiki.store.view.pages import PageView
from citewiki.store.view.subjects import Subject


class View(PageView):
    """Sources, subjects and pages."""


def restricted(index: Index, actor: Actor | None) -> View:
    """What a user may see."""
    return View(index, sources_closed_to(index, actor))


__all__ = ["Subject", "View", "restricted"]
