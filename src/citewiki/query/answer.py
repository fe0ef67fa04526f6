"""`query`: the quotes that answer a question."""

from dataclasses import dataclass

from citewiki import search
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.query.results import Citation, cite
from citewiki.store import log

_QUOTES = 3


@dataclass(frozen=True)
class AnswerStatement:
    kind: str
    text: str
    citations: list[Citation]


@dataclass(frozen=True)
class Answer:
    answered: bool
    statements: list[AnswerStatement]
    page: str | None = None


def answer(desk: Desk, question: str) -> Answer:
    with reading(desk.vault) as view:
        hits = search.search(view, question, _QUOTES)
        statements = [AnswerStatement("quote", hit.quote.text, [cite(view, hit.quote)]) for hit in hits]
    log.append(desk.vault, log.entry("query", question))
    return Answer(bool(statements), statements)
