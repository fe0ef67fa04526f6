"""Adding sources: the estimate first, and then the ingest."""

from functools import partial
from typing import Annotated

from fastapi import File, Form, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.roles import require
from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.interfaces.web.security_middleware import LARGEST_UPLOAD, TOO_LARGE
from citewiki.interfaces.web.uploads import Order, arrivals

router = screen_router()
_ESTIMATE = "estimate.html"
Field = Annotated[str | None, Form()]


@router.get("/add")
def source_form(visit: CurrentRequest) -> HTMLResponse:
    require(visit.vault.actor, "contributor", "ingest")
    return visit.render(
        "add.html", title="Add a source", limit=LARGEST_UPLOAD, refusal=TOO_LARGE, actor=visit.vault.actor
    )


@router.post("/add")
def estimate(
    visit: CurrentRequest,
    files: Annotated[list[UploadFile] | None, File()] = None,
    address: Annotated[str, Form()] = "",
    note: Field = None,
    focus: Field = None,
    access: Field = None,
    password: Annotated[str, Form()] = "",
    mask: Annotated[bool, Form()] = False,
    local_only: Annotated[bool, Form()] = False,
) -> RedirectResponse:
    require(visit.vault.actor, "contributor", "ingest")
    order = Order(arrivals(files or (), [address]), note, focus, access, password, mask, local_only)
    job = jobs_of(visit).start(
        visit, "Estimate", _ESTIMATE, lambda wiki: (order, order.ingest(wiki, dry_run=True)), keep=1
    )
    return visit.go(job.address)


@router.post("/jobs/{job_id}/accept")
def accept(
    visit: CurrentRequest, job_id: str, max_cost: Annotated[float | None, Form(ge=0)] = None
) -> RedirectResponse:
    jobs = jobs_of(visit)
    estimated = jobs.find(visit, job_id, _ESTIMATE)
    order: Order = estimated.future.result()[0]
    job = jobs.start(visit, "Adding to the wiki", "added.html", partial(order.ingest, max_cost=max_cost))
    jobs.drop(estimated)
    return visit.go(job.address)
