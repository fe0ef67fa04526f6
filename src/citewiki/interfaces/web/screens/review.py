"""Serves the proposals that wait for approval, their diffs, and the actions that decide them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Body, Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.interfaces.web.request_context import CurrentRequest, api_router, screen_router
from citewiki.team.approval.list_proposals import ProposalDiff, ProposalInfo, Replanned
from citewiki.wiki import Outcome

router = screen_router()
api = api_router()
_PAGE_SIZE = 25
Skip = Annotated[int, Query(ge=0)]


@dataclass(frozen=True)
class Proposals:
    proposals: list[ProposalInfo]


@router.get("/review")
def review_screen(
    request: CurrentRequest,
    show: Literal["waiting", "rejected"] = "waiting",
    skip: Skip = 0,
    done: Literal["approved", "rejected", "agent"] | None = None,
) -> HTMLResponse:
    all_proposals = request.wiki.proposals()
    proposals_by_tab = {}
    for state in ("waiting", "rejected"):
        proposals_by_tab[state] = [proposal for proposal in all_proposals if proposal.state == state]
    return request.render(
        "review.html",
        title="Review",
        proposals_by_tab=proposals_by_tab,
        current_tab=show,
        skip=skip,
        page_size=_PAGE_SIZE,
        done=done,
    )


@router.get("/review/{proposal}")
def proposal_screen(
    request: CurrentRequest,
    proposal: str,
    skip: Skip = 0,
    done: Literal["proposed", "replanned", "unseen"] | None = None,
) -> HTMLResponse:
    diff = request.wiki.proposal(proposal)
    if done is None and diff.id != proposal:
        done = "replanned"
    return request.render(
        "proposal.html",
        title="Review",
        current_address="/review",
        proposal=diff,
        skip=skip,
        page_size=_PAGE_SIZE,
        done=done,
    )


@router.post("/review/{proposal}/replan")
def replan_form(request: CurrentRequest, proposal: str) -> RedirectResponse:
    replanned = request.wiki.replan(proposal)
    if replanned.outcome.pending == "agent":
        return request.redirect("/review?done=agent")
    return request.redirect(f"/review/{replanned.id}?done=replanned")


@router.post("/review/{proposal}/approve")
def approve_form(request: CurrentRequest, proposal: str) -> RedirectResponse:
    outcome = request.wiki.approve(proposal)
    if outcome.proposals:
        return request.redirect(f"/review/{outcome.proposals[0]}?done=unseen")
    if outcome.pending:
        return request.redirect("/review?done=agent")
    return request.redirect("/review?done=approved")


@router.post("/review/{proposal}/reject")
def reject_form(
    request: CurrentRequest, proposal: str, reason: Annotated[str, Form()] = ""
) -> RedirectResponse:
    request.wiki.reject(proposal, reason)
    return request.redirect("/review?done=rejected")


@api.get("/proposals")
def proposals(request: CurrentRequest) -> Proposals:
    """List the proposals that wait for approval, and those that were rejected."""
    return Proposals(request.wiki.proposals())


@api.get("/proposals/{proposal}")
def proposal(request: CurrentRequest, proposal: str) -> ProposalDiff:
    """Get what a proposal would change, with the quotes behind each statement."""
    return request.wiki.proposal(proposal)


@api.post("/proposals/{proposal}/replan")
def replan(request: CurrentRequest, proposal: str) -> Replanned:
    """Plan a proposal again and get its diff, without committing. A changed wiki may need model calls."""
    return request.wiki.replan(proposal)


@api.post("/proposals/{proposal}/approve")
def approve(request: CurrentRequest, proposal: str) -> Outcome:
    """Approve another person's proposal. If you have not seen its diff, `proposals` has the id to fetch."""
    return request.wiki.approve(proposal)


@api.post("/proposals/{proposal}/reject")
def reject(request: CurrentRequest, proposal: str, reason: Annotated[str, Body(embed=True)]) -> ProposalInfo:
    """Reject a proposal, or withdraw your own."""
    return request.wiki.reject(proposal, reason)
