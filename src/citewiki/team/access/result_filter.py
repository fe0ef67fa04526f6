"""An operation works on all sources. What it reports to a user is cut down here to what they may see."""

from dataclasses import replace

from citewiki.pipeline.commit.summary import Learned
from citewiki.pipeline.outcome import Outcome
from citewiki.store.queries import conflicts
from citewiki.store.view import View

_WITHHELD = "Some notes on this run are for admins alone, since they may name any source."


def screen(view: View, outcome: Outcome) -> None:
    """`publish` has done the same for its page changes."""
    if view.is_restricted:
        outcome.page = path_in(view, outcome.page)
        learned = (replace(own, page=path_in(view, own.page)) for own in outcome.learned)
        outcome.learned = [own for own in learned if _is_shown(view, own)]
        outcome.warnings = [_WITHHELD] if outcome.warnings else []
        outcome.left_out = []
        paths = ((path_in(view, failure.page), failure) for failure in outcome.failed_pages)
        outcome.failed_pages = [replace(failure, page=path) for path, failure in paths if path]


def path_in(view: View, stored: str | None) -> str | None:
    if stored is None:
        return None
    return next((card.path for card in view.cards_of(stored)), stored if view.page_at(stored) else None)


def _is_shown(view: View, news: Learned) -> bool:
    if view.hides_any(news.sources):
        return False
    if page := view.page_at(news.page or ""):
        return news.text in (page.title, *(statement.text for statement in page.statements))
    disputes = (own for source in news.sources for own in conflicts.of_source(view, source))
    return any(own.question == news.text for own in disputes)
