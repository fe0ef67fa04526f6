"""Storing a held commit as a proposal, and removing what is finished from the proposals."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from citewiki.core.records.ids import derive_id
from citewiki.core.records.proposals import Diff
from citewiki.llm.routing import ModelRouting
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.hooks import PlannedCommit
from citewiki.pipeline.request import Request
from citewiki.store import proposals
from citewiki.store.codec import encode
from citewiki.store.history import audit
from citewiki.store.journal import Journal
from citewiki.store.proposals import Plan, Proposal, ProposalItem
from citewiki.store.vault import Vault
from citewiki.team.approval.diff import Differ

_MOST_FORMER_IDS = 20


def new_proposal(vault: Vault, plan: PlannedCommit) -> Proposal:
    """Store the requests, and return a proposal that has no id and no diff yet.

    Its authors are those who asked, the vault's user, whose agent may have finished the work, and the
    authors of each waiting proposal that it replaces. None of them can approve it.
    """
    earlier = proposals.items_by_key(vault)
    actors = dict.fromkeys(request.actor for request in plan.requests)
    authors = [audit.author_name(Vault(vault.root, actor)) for actor in actors]
    if vault.actor:
        authors.append(vault.actor.name)
    items = []
    for request in plan.requests:
        reasons: tuple[str, ...] = ()
        if request.key in earlier:
            earlier_proposal, earlier_item = earlier[request.key]
            reasons = earlier_item.reasons
            if not earlier_proposal.rejected_by:
                authors += earlier_proposal.authors
        items.append(_store_request(vault, request, reasons))
    return Proposal(
        id="",
        kind=plan.kind,
        authors=tuple(dict.fromkeys(authors)),
        time=datetime.now().astimezone().isoformat(timespec="seconds"),
        items=tuple(items),
        plan=Plan(),
    )


def proposal_id(proposal: Proposal, differ: Differ) -> str:
    """The id hashes the requests and the diff, so to approve it is to approve the very lines shown."""
    requests = sorted(item.key + item.payload for item in proposal.items)
    lines = [(page.title, page.lines) for page in differ.guarded]
    return derive_id(*requests, repr(lines), length=12)


def required_groups(proposal: Proposal) -> set[str]:
    """Return the groups to which the proposal's new sources or its draft are closed."""
    return {item.group for item in proposal.items if item.group}


def save_proposal(
    vault: Vault, proposal: Proposal, differ: Differ, routing: ModelRouting, *, keeps_viewers: bool = False
) -> str:
    """Save the proposal with this diff, in place of earlier attempts at its requests. Return its id.

    `keeps_viewers` is for a plan from cached replies. A reviewer's look counts while those give the same id.
    """
    stored = proposals.load_all(vault)
    new_id = proposal_id(proposal, differ)
    shown = differ.for_fewest_groups(required_groups(proposal))
    viewers = {other.id: other.plan.shown_to for other in stored}
    plan = Plan(
        heads=audit.heads(vault),
        diff=proposals.save_blob(vault, encode(Diff(tuple(shown.pages)))),
        groups=tuple(sorted(shown.groups)),
        saw=tuple(sorted(shown.sources)),
        titles=tuple(dict.fromkeys(page.title for page in shown.pages if page.needs_approval)),
        shown_to=viewers.get(new_id, ()) if keeps_viewers else (),
    )
    keys = {item.key for item in proposal.items}
    reduced = proposals.without_items(stored, lambda item: item.key in keys)
    former_ids = []
    for other in reduced:
        if not other.items:
            former_ids += [former_id for former_id in (*other.former, other.id) if former_id != new_id]
    proposal = replace(
        proposal, id=new_id, plan=plan, repliers=routing.routes, former=tuple(former_ids[-_MOST_FORMER_IDS:])
    )
    proposals.save_or_delete(vault, [proposal, *(other for other in reduced if other.id != new_id)])
    return new_id


def stage_finished_requests(vault: Vault, journal: Journal, changes: Changes, keys: Collection[str]) -> None:
    """Have a commit remove the requests with these keys, and those whose source it removes or renews."""
    stored = proposals.load_all(vault)
    if not stored:
        return
    outdated_sources = set(changes.removed_sources)
    for source_id, record in changes.sources.items():
        old = changes.before.find_source(source_id)
        if old and old.versions != record.source.versions:
            outdated_sources.add(source_id)

    def is_finished(item: ProposalItem) -> bool:
        return item.key in keys or item.source in outdated_sources

    for proposal in proposals.without_items(stored, is_finished):
        proposals.stage(journal, proposal)


def _store_request(vault: Vault, request: Request, reasons: tuple[str, ...]) -> ProposalItem:
    return ProposalItem(
        key=request.key,
        door=request.operation,
        actor=request.actor,
        title=request.title,
        payload=proposals.save_blob(vault, request.payload()),
        saw=request.saw,
        group=request.group,
        source=request.source,
        original=proposals.save_blob(vault, request.original()) if request.original else "",
        reasons=reasons,
    )
