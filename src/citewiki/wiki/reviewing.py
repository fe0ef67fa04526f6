"""Changes that wait for approval."""

from citewiki.pipeline.outcome import Outcome
from citewiki.team.approval import decide, list_proposals
from citewiki.team.approval.list_proposals import ProposalDiff, ProposalInfo, Replanned
from citewiki.wiki.base import Base, needs


class Reviewing(Base):
    @needs("reader")
    def proposals(self) -> list[ProposalInfo]:
        """Those that wait or were rejected, oldest first. Below the role reviewer, only the user's own."""
        with self._reading() as view:
            return list_proposals.list_proposals(self._vault, view)

    @needs("contributor")
    def proposal(self, proposal: str) -> ProposalDiff:
        """What it would do to the wiki as it is now. Its id changes if that has."""
        return decide.show(self._context(), proposal)

    @needs("reviewer")
    def replan(self, proposal: str) -> Replanned:
        """Plan it again, with the model if the wiki has moved on, and return the diff. Nothing lands."""
        return decide.replan(self._context(), proposal)

    @needs("reviewer")
    def approve(self, proposal: str) -> Outcome:
        """Let another person's proposal land, once `proposal` or `replan` has given you its diff.

        If you have not seen its current diff, nothing lands: the result is pending and has the id to look at.
        """
        return decide.approve(self._context(), proposal)

    @needs("contributor")
    def reject(self, proposal: str, reason: str) -> ProposalInfo:
        """Turn a proposal down, or withdraw your own. The tasks of the next attempt see the reason."""
        return decide.reject(self._vault, proposal, reason)
