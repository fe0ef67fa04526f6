"""Lint's findings, with what to do about each. A run reads every page, so it is a job."""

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
_FINDINGS = "lint.html"


@router.get("/lint")
def lint_form(visit: CurrentRequest) -> HTMLResponse:
    return visit.render(_FINDINGS, title="Lint", result=None)


@router.post("/lint")
def lint(visit: CurrentRequest) -> RedirectResponse:
    return _lint_after(visit, lambda wiki: None)


@router.post("/lint/fix")
def fix(visit: CurrentRequest) -> RedirectResponse:
    require(visit.vault.actor, "admin", "lint --fix")
    return _lint_after(visit, lambda wiki: wiki.fix_findings())


@router.post("/lint/dismiss")
def dismiss_finding(visit: CurrentRequest, finding: Annotated[str, Form()]) -> RedirectResponse:
    require(visit.vault.actor, "reviewer", "lint --dismiss")
    return _lint_after(visit, lambda wiki: wiki.dismiss_finding(finding))


def _lint_after(visit: RequestContext, act: Callable[[ReaderWiki], object]) -> RedirectResponse:
    def work(wiki: ReaderWiki) -> dict[str, list[Finding]]:
        act(wiki)
        by_code: dict[str, list[Finding]] = {}
        for finding in wiki.lint():
            by_code.setdefault(finding.code, []).append(finding)
        return by_code

    return visit.go(jobs_of(visit).start(visit, "Lint", _FINDINGS, work, keep=3).address)
