"""Asking a question, and saving its answer."""

from typing import Annotated

from fastapi import Form
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.operations.query.answer import Turn
from citewiki.text.length import check_lengths

router = screen_router()
_ANSWER = "answer.html"


@router.get("/ask")
def question_form(visit: CurrentRequest, q: str = "") -> HTMLResponse:
    return visit.render("ask.html", title="Ask", question=q, model=visit.wiki.writer)


@router.post("/ask")
def ask(visit: CurrentRequest, question: Annotated[str, Form()]) -> RedirectResponse:
    check_lengths(question=question)
    if not question.strip():
        return visit.go("/ask")
    return visit.go(jobs_of(visit).start(visit, question, _ANSWER, lambda wiki: wiki.ask(question)).address)


@router.post("/jobs/{job_id}/save")
def save(visit: CurrentRequest, job_id: str) -> RedirectResponse:
    turn: Turn = jobs_of(visit).find(visit, job_id, _ANSWER).future.result()
    return visit.go(visit.addresses.link(visit.wiki.save(turn)))
