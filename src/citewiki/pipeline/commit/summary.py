"""What a commit teaches the wiki, for the terminal and the log."""

from collections.abc import Iterator
from dataclasses import dataclass

from citewiki.core.records.pages import THEME, Page
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.commit.history.prose import closed_questions, is_finding
from citewiki.pipeline.commit.history.sources import conflicts_in_new_state
from citewiki.pipeline.transaction_report import TransactionReport

DROPPED = "dropped passage"
NEW_THEME = "new theme"
_KINDS_BY_STATE = {
    "replaced": "rule replaced",
    "qualified": "rule qualified",
    "possible": "possible disagreement",
}


@dataclass(frozen=True)
class Learned:
    kind: str
    text: str
    page: str | None
    sources: tuple[str, ...]
    """The ids of the sources that it rests on."""

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {self.text}"


def learned(changes: Changes, report: TransactionReport) -> list[Learned]:
    """Return the news in these changes. What reads the same is listed once."""
    news = []
    for conflict in conflicts_in_new_state(changes):
        kind = _KINDS_BY_STATE.get(conflict.state, "disagreement")
        news.append(Learned(kind, conflict.question, None, tuple(side.source for side in conflict.sides)))
    for page_id in sorted(changes.dirty_pages):
        if page := changes.after.page(page_id):
            news += _from_page(changes.before.page(page_id), page)
    for path, statement in report.dropped_passages:
        news.append(Learned(DROPPED, statement.text, path, statement.saw))
    by_text = {str(item): item for item in news}
    return list(by_text.values())


def _from_page(old: Page | None, page: Page) -> Iterator[Learned]:
    old_statements = old.statements if old else ()
    old_ids = {statement.id for statement in old_statements}
    new_ids = {statement.id for statement in page.statements}
    added = [statement for statement in page.statements if statement.id not in old_ids]
    removed = [statement for statement in old_statements if statement.id not in new_ids]
    sources_by_quote = {quote.id: quote.source for quote in page.quotes}
    if old is None and page.type == THEME:
        yield Learned(NEW_THEME, page.title, page.path, tuple(sorted(set(sources_by_quote.values()))))
    newly_cited: set[str] = set()
    for statement in added:
        sources = {sources_by_quote[quote_id] for quote_id in statement.cites}
        newly_cited |= sources
        if is_finding(page, statement):
            yield Learned("new inference", statement.text, page.path, tuple(sorted(sources)))
    for question in closed_questions(added, removed):
        yield Learned("question closed", question.text, page.path, tuple(sorted(newly_cited)))
