"""`review`: changes that wait for approval."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import DONE, PENDING, ListsByDefault, Session, command, main, model_options
from citewiki.interfaces.cli.outcomes import exit_status, spending, tell
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some, wrapped
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.core.records.proposals import PageDiff
    from citewiki.team.approval.list_proposals import ProposalDiff, ProposalInfo

_TITLES = 3
_SIGNS = {"added": ("+ ", "green"), "removed": ("- ", "red")}


@main.group("review", cls=ListsByDefault)
def review() -> None:
    """List the changes that wait for approval, or show, replan, approve or reject one."""


@command("list", review)
def list_proposals(session: Session) -> None:
    """List the proposals, oldest first. `citewiki review` alone does this too."""
    found = session.wiki.proposals()
    waiting = sum(own.state == "waiting" for own in found)

    def lines() -> Iterator[str]:
        for own in found:
            yield from _described(own)
        yield f"Waiting: {counted(waiting, 'proposal')}."
        if waiting:
            yield next_step("citewiki review show ID")

    session.finish({"proposals": found}, lines)


@command("show", review)
@click.argument("proposal", metavar="ID")
def show(session: Session, proposal: str) -> None:
    """Show what a proposal would change, with the quotes behind each statement."""
    found = session.wiki.proposal(proposal)
    session.finish(found, lambda: _diff(found, proposal))


@command("replan", review)
@click.argument("proposal", metavar="ID")
@model_options
def replan(session: Session, proposal: str) -> int:
    """Plan a proposal again after the wiki has moved on, and show its diff. Nothing lands."""
    found = session.wiki.replan(proposal)
    outcome = found.outcome

    def lines() -> Iterator[str]:
        yield from some("note", outcome.warnings)
        if outcome.usage.calls:
            yield plain(f"{outcome.model}: {spending(outcome)}.")
        yield from _diff(found, proposal)

    session.finish(found, lines)
    return PENDING if found.needs_replanning else DONE


@command("approve", review)
@click.argument("proposal", metavar="ID")
@model_options
def approve(session: Session, proposal: str) -> int:
    """Let another person's proposal land, if you were shown its diff and that still holds."""
    outcome = session.wiki.approve(proposal)
    waits = "Nothing has landed: you have not seen the diff that it has now."
    summary = waits if outcome.pending else f"Approved. {page_changes(outcome.pages)}"
    session.finish(outcome, lambda: tell(outcome, summary, ""))
    return exit_status(outcome)


@command("reject", review)
@click.argument("proposal", metavar="ID")
@click.argument("reason")
def reject(session: Session, proposal: str, reason: str) -> None:
    """Turn a proposal down, or withdraw your own. The next attempt sees the reason."""
    rejected = session.wiki.reject(proposal, reason)
    session.finish(rejected, lambda: _described(rejected))


def _diff(found: "ProposalDiff", asked_id: str) -> Iterator[str]:
    if found.id != asked_id.strip().casefold():
        yield "The wiki or the request has changed, so it was planned again and has a new id."
    yield from _described(found)
    for page in found.pages:
        yield from _page(page)
    if found.note:
        yield plain(found.note)
    if found.needs_replanning:
        yield next_step(f"citewiki review replan {found.id}")
    elif found.may_approve:
        yield next_step(f'citewiki review approve {found.id}, or review reject {found.id} "REASON"')


def _described(own: "ProposalInfo") -> Iterator[str]:
    titles = ", ".join(own.titles[:_TITLES])
    titles += f" and {len(own.titles) - _TITLES:,} more" if own.titles[_TITLES:] else ""
    state = plain(own.state, fg="red" if own.rejected_by else "yellow")
    yield f"{dim(own.id)}  {state}  {plain(f'{own.kind}: {titles}', bold=True)}"
    yield dim(f"  by {', '.join(own.authors)}, {own.time[:16].replace('T', ' ')}, with {own.model}")
    for reason in own.reasons:
        is_last = own.rejected_by and reason == own.reasons[-1]
        yield wrapped(
            reason, plain(f"  Rejected by {own.rejected_by}: " if is_last else "  Rejected before: ")
        )


def _page(page: "PageDiff") -> Iterator[str]:
    yield f"\n{plain(page.path, bold=True)} {dim(page.state)}" + (
        plain("  needs approval", fg="yellow") * page.needs_approval
    )
    section = ""
    for line in page.lines:
        if line.section != section:
            yield plain(f"@@ {(section := line.section)}", fg="cyan")
        sign, colour = _SIGNS[line.change]
        yield click.style(wrapped(line.text, sign), fg=colour)
        for own in line.quotes if line.change == "added" else ():
            yield click.style(wrapped(f"“{own.quote}” ({own.title})", "    ", "     "), dim=True)
