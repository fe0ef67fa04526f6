"""Serves the pages on which a person asks a question and saves its answer."""

from typing import Annotated

from fastapi import Form
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.operations.query.answer import Turn
from citewiki.text.length import check_lengths

router = screen_router()
_ANSWER_TEMPLATE = "answer.html"


@router.get("/ask")
def question_form(request: CurrentRequest, q: str = "") -> HTMLResponse:
    return request.render("ask.html", title="Ask", question=q, model=request.wiki.writer)


@router.post("/ask")
def ask(request: CurrentRequest, question: Annotated[str, Form()]) -> RedirectResponse:
    check_lengths(question=question)
    if not question.strip():
        return request.redirect("/ask")
    job = jobs_of(request).start(
        request, lambda wiki: wiki.ask(question), title=question, template=_ANSWER_TEMPLATE
    )
    return request.redirect(job.address)


@router.post("/jobs/{job_id}/save")
def save_answer(request: CurrentRequest, job_id: str) -> RedirectResponse:
    job = jobs_of(request).find(request, job_id, template=_ANSWER_TEMPLATE)
    turn: Turn = job.future.result()
    page_path = request.wiki.save(turn)
    return request.redirect(request.addresses.link(page_path))
