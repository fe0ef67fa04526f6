"""Serves the page of a job, which shows its progress and then its result."""

from concurrent import futures

from fastapi.responses import HTMLResponse

from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router

router = screen_router()
_WAIT_SECONDS = 0.4
"""This wait lets quick work show its result at once, and slows down the script that polls for progress."""


@router.get("/jobs/{job_id}")
def job_screen(request: CurrentRequest, job_id: str) -> HTMLResponse:
    job = jobs_of(request).find(request, job_id)
    if futures.wait([job.future], timeout=_WAIT_SECONDS).done:
        return request.render(job.template, title=job.title, job=job, result=job.future.result())
    return request.render("progress.html", title=job.title, progress=job.progress)
