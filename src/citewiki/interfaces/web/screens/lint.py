"""Serves lint's findings with their advice. Lint reads every page, so it runs as a job."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Form
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.records.findings import Finding
from citewiki.core.roles import require
from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, RequestContext, screen_router
from citewiki.interfaces.web.wiki import ReaderWiki

router = screen_router()
_TEMPLATE = "lint.html"


@router.get("/lint")
def lint_screen(request: CurrentRequest) -> HTMLResponse:
    return request.render(_TEMPLATE, title="Lint", result=None)


@router.post("/lint")
def lint(request: CurrentRequest) -> RedirectResponse:
    return _start_lint(request)


@router.post("/lint/fix")
def fix_findings(request: CurrentRequest) -> RedirectResponse:
    require(request.vault.actor, "admin", "lint --fix")
    return _start_lint(request, first=lambda wiki: wiki.fix_findings())


@router.post("/lint/dismiss")
def dismiss_finding(request: CurrentRequest, finding: Annotated[str, Form()]) -> RedirectResponse:
    require(request.vault.actor, "reviewer", "lint --dismiss")
    return _start_lint(request, first=lambda wiki: wiki.dismiss_finding(finding))


def _start_lint(
    request: RequestContext, *, first: Callable[[ReaderWiki], object] | None = None
) -> RedirectResponse:
    """Start a job that runs `first`, if it is given, and then lints the wiki."""

    def run_lint(wiki: ReaderWiki) -> dict[str, list[Finding]]:
        if first:
            first(wiki)
        findings_by_code: dict[str, list[Finding]] = {}
        for finding in wiki.lint():
            findings_by_code.setdefault(finding.code, []).append(finding)
        return findings_by_code

    job = jobs_of(request).start(request, run_lint, title="Lint", template=_TEMPLATE, keep=3)
    return request.redirect(job.address)
