"""A job's progress, and then its result."""

from concurrent import futures

from fastapi.responses import HTMLResponse

from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router

router = screen_router()
_PATIENCE_SECONDS = 0.4
"""Quick work shows its result at once, and a script that follows slow work is paced."""


@router.get("/jobs/{job_id}")
def job(visit: CurrentRequest, job_id: str) -> HTMLResponse:
    found = jobs_of(visit).find(visit, job_id)
    if futures.wait([found.future], _PATIENCE_SECONDS).done:
        return visit.render(found.template, title=found.title, job=found, result=found.future.result())
    return visit.render("progress.html", title=found.title, progress=found.progress)
