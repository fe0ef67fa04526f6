"""`query`: the quotes that answer a question."""

from dataclasses import dataclass

from citewiki import search
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.query.quotes import candidates, distinct
from citewiki.query.results import Citation, cite
from citewiki.query.standing import asks_about_replacing, successions
from citewiki.query.subjects import overview, sole_subject
from citewiki.store import log

_QUOTES = 3
_PASSAGES = 12
_LEAST_SHARE = 0.3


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
        found = search.explore(view, question, _PASSAGES)
        hits = [hit for hit in distinct(candidates(view, found), _QUOTES) if hit.share >= _LEAST_SHARE]
        statements = [
            AnswerStatement("fact", own.text, [cite(view, quote) for quote in own.quotes])
            for own in (successions(view, found) if asks_about_replacing(question) else ())
            if own.quotes
        ]
        subject = sole_subject(view, found.question)
        quotes = [*(overview(view, subject, search.Scope()) if subject else ()), *(h.quote for h in hits)]
        shown = {cited.quote for statement in statements for cited in statement.citations}
        quotes = [quote for quote in dict.fromkeys(quotes) if quote.text not in shown]
        statements += [AnswerStatement("quote", q.text, [cite(view, q)]) for q in quotes]
        statements = statements[:_QUOTES]
    log.append(desk.vault, log.entry("query", question))
    return Answer(bool(statements), statements)
