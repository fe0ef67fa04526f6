"""What a change taught the wiki, for the terminal and the log."""

from collections.abc import Iterator
from dataclasses import dataclass

from citewiki.core.records.pages import THEME
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.commit.history.prose import closed_questions, is_finding
from citewiki.pipeline.transaction_report import TransactionReport
from citewiki.store.queries import conflicts

DROPPED, NEW_THEME = "dropped passage", "new theme"
_STATES = {"replaced": "rule replaced", "qualified": "rule qualified", "possible": "possible disagreement"}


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
    return list(
        {
            str(item): item for item in (*_from_conflicts(changes), *_from_pages(changes), *_dropped(report))
        }.values()
    )


def _dropped(report: TransactionReport) -> Iterator[Learned]:
    for path, statement in report.dropped_passages:
        yield Learned(DROPPED, statement.text, path, statement.saw)


def _from_conflicts(changes: Changes) -> Iterator[Learned]:
    for conflict in filter(None, (conflicts.find(changes.after, changed) for changed in changes.conflicts)):
        old = conflicts.find(changes.before, conflict.id)
        if old is None or old.state != conflict.state:
            sources = tuple(side.source for side in conflict.sides)
            yield Learned(_STATES.get(conflict.state, "disagreement"), conflict.question, None, sources)


def _from_pages(changes: Changes) -> Iterator[Learned]:
    for page in filter(None, map(changes.after.page, sorted(changes.dirty_pages))):
        old = changes.before.page(page.id)
        before = {statement.id: statement for statement in old.statements} if old else {}
        sources = {quote.id: quote.source for quote in page.quotes}
        new = [statement for statement in page.statements if statement.id not in before]
        newly_cited = tuple(sorted({sources[quote] for statement in new for quote in statement.cites}))
        if old is None and page.type == THEME:
            yield Learned(NEW_THEME, page.title, page.path, tuple(sorted(set(sources.values()))))
        for statement in new:
            if is_finding(page, statement):
                yield Learned(
                    "new inference",
                    statement.text,
                    page.path,
                    tuple(sorted({sources[q] for q in statement.cites})),
                )
        kept = {statement.id for statement in page.statements}
        for question in closed_questions(new, [own for own in before.values() if own.id not in kept]):
            yield Learned("question closed", question.text, page.path, newly_cited)
