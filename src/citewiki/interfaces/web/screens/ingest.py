"""Serves the pages that add sources. The user sees an estimate first, and then starts the ingest."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import File, Form, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.roles import require
from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.interfaces.web.security_middleware import (
    MAX_UPLOAD_BYTES,
    MAX_UPLOAD_MEGABYTES,
    TOO_LARGE_MESSAGE,
)
from citewiki.interfaces.web.uploads import IngestForm, read_targets
from citewiki.wiki import Ingested, Wiki

router = screen_router()
_ESTIMATE_TEMPLATE = "estimate.html"
OptionalField = Annotated[str | None, Form()]


@dataclass(frozen=True)
class _Estimate:
    """The result of a dry run, with the form that is run for real if the user accepts it."""

    form: IngestForm
    dry_run: Ingested


@router.get("/add")
def source_form(request: CurrentRequest) -> HTMLResponse:
    require(request.vault.actor, "contributor", "ingest")
    return request.render(
        "add.html",
        title="Add a source",
        max_bytes=MAX_UPLOAD_BYTES,
        max_megabytes=MAX_UPLOAD_MEGABYTES,
        too_large_message=TOO_LARGE_MESSAGE,
        actor=request.vault.actor,
    )


@router.post("/add")
def start_estimate(
    request: CurrentRequest,
    files: Annotated[list[UploadFile] | None, File()] = None,
    address: Annotated[str, Form()] = "",
    note: OptionalField = None,
    focus: OptionalField = None,
    access: OptionalField = None,
    password: Annotated[str, Form()] = "",
    mask: Annotated[bool, Form()] = False,
    local_only: Annotated[bool, Form()] = False,
) -> RedirectResponse:
    require(request.vault.actor, "contributor", "ingest")
    form = IngestForm(
        targets=read_targets(files or (), [address]),
        note=note,
        focus=focus,
        access=access,
        password=password,
        mask=mask,
        local_only=local_only,
    )

    def estimate(wiki: Wiki) -> _Estimate:
        return _Estimate(form=form, dry_run=form.ingest(wiki, dry_run=True))

    job = jobs_of(request).start(request, estimate, title="Estimate", template=_ESTIMATE_TEMPLATE, keep=1)
    return request.redirect(job.address)


@router.post("/jobs/{job_id}/accept")
def accept_estimate(
    request: CurrentRequest, job_id: str, max_cost: Annotated[float | None, Form(ge=0)] = None
) -> RedirectResponse:
    jobs = jobs_of(request)
    estimate_job = jobs.find(request, job_id, template=_ESTIMATE_TEMPLATE)
    estimate: _Estimate = estimate_job.future.result()
    ingest = partial(estimate.form.ingest, max_cost=max_cost)
    ingest_job = jobs.start(request, ingest, title="Adding to the wiki", template="added.html")
    jobs.drop(estimate_job)
    return request.redirect(ingest_job.address)
