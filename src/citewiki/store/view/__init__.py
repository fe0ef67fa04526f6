"""A view of the ledger is all that rendering, search and answers may read.

`View` (interface.py) says what can be asked. `FullView` answers from the index for all sources, as the files
on disk show them. `RestrictedView` wraps a full view, and hides closed sources with all that rests on them.
`user_view.py` works out which sources a user may not see, and opens the right view.
"""

from citewiki.store.view.caching import cached_per_commit
from citewiki.store.view.full_view import FullView
from citewiki.store.view.interface import View
from citewiki.store.view.restricted_view import Outline, RestrictedView
from citewiki.store.view.subjects import Subject
from citewiki.store.view.user_view import sources_closed_to, view_for_user, view_hiding

__all__ = [
    "FullView",
    "Outline",
    "RestrictedView",
    "Subject",
    "View",
    "cached_per_commit",
    "sources_closed_to",
    "view_for_user",
    "view_hiding",
]
