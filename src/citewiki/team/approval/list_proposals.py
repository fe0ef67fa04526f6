"""The proposals that a user may see."""

from dataclasses import dataclass
from typing import Literal

from citewiki.core.errors import CitewikiError
from citewiki.core.records.proposals import Diff, PageDiff
from citewiki.core.roles import may, may_see, plain_name
from citewiki.pipeline.outcome import Outcome
from citewiki.store import proposals
from citewiki.store.codec import load
from citewiki.store.history import audit
from citewiki.store.proposals import Proposal
from citewiki.store.vault import Vault
from citewiki.store.view import View


class UnknownProposalError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no proposal '{name}'. `citewiki review` lists their ids.")


@dataclass(frozen=True)
class ProposalInfo:
    id: str
    state: Literal["waiting", "rejected"]
    kind: str
    """The operation, as in the audit trail."""
    titles: list[str]
    """Of its sources, or what the command was about."""
    authors: list[str]
    time: str
    model: str
    reasons: list[str]
    """Why it or earlier attempts were rejected, oldest first."""
    rejected_by: str | None
    may_approve: bool


@dataclass(frozen=True)
class ProposalDiff(ProposalInfo):
    pages: list[PageDiff]
    """Those that need approval come first."""
    note: str
    """Why there is no diff, if there is none."""
    needs_replanning: bool
    """There is no diff until a model has planned it again."""


@dataclass(frozen=True)
class Replanned(ProposalDiff):
    outcome: Outcome
    """What planning cost, and whether it waits for an agent."""


class Reviewer:
    """A user before the proposals. An author sees their own, with its diff only if all of that is open."""

    def __init__(self, vault: Vault, view: View) -> None:
        self._vault, self._closed = vault, view.hidden_sources
        self.name = audit.author_name(vault)

    def proposals(self) -> list[Proposal]:
        return [own for own in proposals.every(self._vault) if self.sees(own)]

    def find(self, name: str) -> Proposal:
        """Also by an id that it had before it was planned again."""
        wanted, seen = name.strip().casefold(), self.proposals()
        found = [own for own in seen if own.id == wanted] or [own for own in seen if wanted in own.former]
        if not found:
            raise UnknownProposalError(name)
        return found[0]

    def sees(self, proposal: Proposal) -> bool:
        may_look = self.is_author(proposal) or (
            may(self._vault.actor, "reviewer") and self.sees_plan(proposal)
        )
        return may_look and all(self._is_open([own.group], own.saw) for own in proposal.items)

    def sees_plan(self, proposal: Proposal) -> bool:
        return self._is_open(proposal.plan.groups, proposal.plan.saw)

    def is_author(self, proposal: Proposal) -> bool:
        return plain_name(self.name) in map(plain_name, proposal.authors)

    def info(self, own: Proposal) -> ProposalInfo:
        may_approve = may(self._vault.actor, "reviewer") and not (own.rejected_by or self.is_author(own))
        return ProposalInfo(
            own.id,
            "rejected" if own.rejected_by else "waiting",
            own.kind,
            self._titles(own),
            list(own.authors),
            own.time,
            own.repliers["write"][0],
            list(dict.fromkeys(reason for item in own.items for reason in item.reasons)),
            own.rejected_by or None,
            may_approve,
        )

    def _titles(self, proposal: Proposal) -> list[str]:
        """A command is named in its author's view, which may have a closed source's word for an open page."""
        first, own = proposal.items[0], self._vault.actor
        theirs = first.actor
        sees_as_much = own and theirs and theirs.role != "admin" and theirs.groups <= own.groups
        if first.door == "source" or not self._closed or sees_as_much:
            return [item.title for item in proposal.items]
        return [", ".join(proposal.plan.titles) or proposal.kind]

    def _is_open(self, groups: tuple[str, ...] | list[str], saw: tuple[str, ...]) -> bool:
        return all(may_see(self._vault.actor, own) for own in groups) and self._closed.isdisjoint(saw)


def list_proposals(vault: Vault, view: View) -> list[ProposalInfo]:
    if not (vault.root / proposals.FOLDER).exists():
        return []
    reviewer = Reviewer(vault, view)
    return list(map(reviewer.info, reviewer.proposals()))


def stored_diff(vault: Vault, proposal: Proposal) -> list[PageDiff]:
    return list(load(Diff, proposals.kept(vault, proposal.plan.diff)).pages)
