"""Changes that wait for approval: their diffs, and deciding them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Body, Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.interfaces.web.request_context import CurrentRequest, api_router, screen_router
from citewiki.team.approval.list_proposals import ProposalDiff, ProposalInfo, Replanned
from citewiki.wiki import Outcome

router, api = screen_router(), api_router()
_AT_ONCE = 25
Skip = Annotated[int, Query(ge=0)]


@dataclass(frozen=True)
class Proposals:
    proposals: list[ProposalInfo]


@router.get("/review")
def queue(
    visit: CurrentRequest,
    show: Literal["waiting", "rejected"] = "waiting",
    skip: Skip = 0,
    done: Literal["approved", "rejected", "agent"] | None = None,
) -> HTMLResponse:
    found = visit.wiki.proposals()
    shelves = {state: [own for own in found if own.state == state] for state in ("waiting", "rejected")}
    return visit.render(
        "review.html", title="Review", shelves=shelves, show=show, skip=skip, step=_AT_ONCE, done=done
    )


@router.get("/review/{proposal}")
def diff(
    visit: CurrentRequest,
    proposal: str,
    skip: Skip = 0,
    done: Literal["proposed", "replanned", "unseen"] | None = None,
) -> HTMLResponse:
    found = visit.wiki.proposal(proposal)
    done = done or (None if found.id == proposal else "replanned")
    return visit.render(
        "proposal.html", title="Review", here="/review", proposal=found, skip=skip, step=_AT_ONCE, done=done
    )


@router.post("/review/{proposal}/replan")
def replan_form(visit: CurrentRequest, proposal: str) -> RedirectResponse:
    replanned = visit.wiki.replan(proposal)
    if replanned.outcome.pending == "agent":
        return visit.go("/review?done=agent")
    return visit.go(f"/review/{replanned.id}?done=replanned")


@router.post("/review/{proposal}/approve")
def approve_form(visit: CurrentRequest, proposal: str) -> RedirectResponse:
    outcome = visit.wiki.approve(proposal)
    if outcome.proposals:
        return visit.go(f"/review/{outcome.proposals[0]}?done=unseen")
    return visit.go(f"/review?done={'agent' if outcome.pending else 'approved'}")


@router.post("/review/{proposal}/reject")
def reject_form(
    visit: CurrentRequest, proposal: str, reason: Annotated[str, Form()] = ""
) -> RedirectResponse:
    visit.wiki.reject(proposal, reason)
    return visit.go("/review?done=rejected")


@api.get("/proposals")
def proposals(visit: CurrentRequest) -> Proposals:
    """The changes that wait for approval, and those that were rejected."""
    return Proposals(visit.wiki.proposals())


@api.get("/proposals/{proposal}")
def proposal(visit: CurrentRequest, proposal: str) -> ProposalDiff:
    """What a proposal would change, with the quotes behind each statement."""
    return visit.wiki.proposal(proposal)


@api.post("/proposals/{proposal}/replan")
def replan(visit: CurrentRequest, proposal: str) -> Replanned:
    """Plan a proposal again, with the model if the wiki has moved on, and get its diff. Nothing lands."""
    return visit.wiki.replan(proposal)


@api.post("/proposals/{proposal}/approve")
def approve(visit: CurrentRequest, proposal: str) -> Outcome:
    """Let another person's proposal land. If you have not seen its diff, `proposals` has the id to get."""
    return visit.wiki.approve(proposal)


@api.post("/proposals/{proposal}/reject")
def reject(visit: CurrentRequest, proposal: str, reason: Annotated[str, Body(embed=True)]) -> ProposalInfo:
    """Turn a proposal down, or withdraw your own."""
    return visit.wiki.reject(proposal, reason)
