"""The one check before a commit is sealed. It lets it pass, or files it as a proposal."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cache

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.proposals import Diff
from citewiki.core.roles import AwaitsApprovalError, may_see
from citewiki.pipeline.approval.diff import Differ
from citewiki.pipeline.approval.requests import Request, ReviewReplay
from citewiki.pipeline.transaction import Transaction
from citewiki.store import proposals
from citewiki.store.approval import read_rule
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.history import audit
from citewiki.store.proposals import Item, Plan, Proposal
from citewiki.store.queries.filings import page_ids_quoting
from citewiki.store.vault import UPGRADE, Vault

_NEVER_WAIT = ("remove", ERASE, "access", "rebuild", "init", "adopt", UPGRADE)
_MOST_FORMER_IDS = 20


class CannotWaitError(CitewikiError):
    code = "needs-approval"

    def __init__(self, kind: str) -> None:
        super().__init__(
            f"`{kind}` would change a page that needs approval, and cannot wait as a proposal. "
            "Nothing was changed. Run `citewiki rebuild`, and try again."
        )


class DecidedMeanwhileError(CitewikiError):
    code = "overtaken"

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(
            f"Proposal {proposal.id} has just been decided or replaced. `citewiki review` lists what waits."
        )


class MixedSourcesError(Exception):
    """Only some sources of a batch bear on pages that need approval. The others can go first."""

    def __init__(self, waiting: Collection[str]) -> None:
        self.waiting = waiting


def check_company(transaction: Transaction, sources: list[str]) -> None:
    """Call this once they are filed, so that no page is paid for twice."""
    if len(sources) < 2 or transaction.runner.hearing or not transaction.runner.attempt.requests:
        return
    if not (rule := read_rule(transaction.vault)):
        return
    is_guarded = cache(
        lambda page: rule.covers(transaction.view.page(page)) or rule.covers(transaction.before.page(page))
    )
    waiting = set()
    for source_id in sources:
        if any(map(is_guarded, [source_id, *page_ids_quoting(transaction.index, source_id)])):
            waiting.add(source_id)
    if 0 < len(waiting) < len(sources):
        raise MixedSourcesError(waiting)


def clear(transaction: Transaction, kind: str) -> ReviewReplay | None:
    """Raises unless the commit may land. Returns the approval, if it rests on one."""
    hearing = transaction.runner.hearing
    if kind not in _NEVER_WAIT and ((rule := read_rule(transaction.vault)) or hearing):
        differ = Differ(transaction, rule)
        if hearing:
            still_stands(transaction.vault, hearing.proposal)
        elif differ.guarded and not transaction.runner.attempt.requests:
            raise CannotWaitError(kind)
        if (hearing or differ.guarded) and not (hearing and _is_approved(transaction, differ, hearing)):
            raise AwaitsApprovalError(_propose(transaction, kind, differ).id)
    _stage_outdated(transaction)
    return hearing


def still_stands(vault: Vault, proposal: Proposal) -> None:
    """The caller holds the lock."""
    now = next((own for own in proposals.every(vault) if own.id == proposal.id), None)
    if now is None or (now.items, now.rejected_by) != (proposal.items, proposal.rejected_by):
        raise DecidedMeanwhileError(proposal)


def _is_approved(transaction: Transaction, differ: Differ, hearing: ReviewReplay) -> bool:
    """A source may have been closed to the reviewer since they looked."""
    if hearing.approver is None or _id(transaction, differ) != hearing.proposal.id:
        return False
    groups, hearing.landing, _ = differ.narrowest(_groups(hearing.proposal))
    return all(may_see(hearing.approver.actor, own) for own in groups)


def _groups(proposal: Proposal) -> set[str]:
    return {own.group for own in proposal.items if own.group}


def _id(transaction: Transaction, differ: Differ) -> str:
    """So to approve an id is to approve the very lines that were shown under it."""
    if hearing := transaction.runner.hearing:
        asked = [own.key + own.payload for own in hearing.proposal.items]
    else:
        asked = [own.key + sha256(own.payload()) for own in transaction.runner.attempt.requests]
    lines = [(own.title, own.lines) for own in differ.guarded]
    return derive_id(*sorted(asked), repr(lines), length=12)


def _propose(transaction: Transaction, kind: str, differ: Differ) -> Proposal:
    vault, hearing, standing = (
        transaction.vault,
        transaction.runner.hearing,
        proposals.every(transaction.vault),
    )
    proposal = hearing.proposal if hearing else _new(transaction, kind)
    keys = {own.key for own in proposal.items}
    groups, pages, saw = differ.narrowest(_groups(proposal))
    diff = proposals.keep(vault, encode(Diff(tuple(pages))))
    saw |= {*transaction.changes.sources, *transaction.changes.removed_sources}
    titles = tuple(dict.fromkeys(own.title for own in pages if own.needs_approval))
    new_id = _id(transaction, differ)
    shown_to = _still_shown_to(transaction, new_id, standing)
    plan = Plan(audit.heads(vault), diff, tuple(sorted(groups)), tuple(sorted(saw)), titles, shown_to)
    rest = proposals.without(standing, lambda item: item.key in keys)
    former = [name for own in rest if not own.items for name in (*own.former, own.id) if name != new_id]
    proposal = replace(
        proposal,
        id=new_id,
        plan=plan,
        repliers=transaction.runner.lineup(),
        former=tuple(former[-_MOST_FORMER_IDS:]),
    )
    proposals.rewrite(vault, [proposal, *(own for own in rest if own.id != new_id)])
    return proposal


def _still_shown_to(transaction: Transaction, proposal_id: str, standing: list[Proposal]) -> tuple[str, ...]:
    """A reviewer's look counts only while the stored replies give the same lines."""
    if transaction.runner.recalled:
        for proposal in standing:
            if proposal.id == proposal_id:
                return proposal.plan.shown_to
    return ()


def _new(transaction: Transaction, kind: str) -> Proposal:
    requests, earlier = transaction.runner.attempt.requests, proposals.items(transaction.vault)
    authors = [
        audit.author_name(Vault(transaction.vault.root, own))
        for own in dict.fromkeys(r.actor for r in requests)
    ]
    authors += [transaction.runner.vault.actor.name] if transaction.runner.vault.actor else []
    waiting = (earlier[own.key][0] for own in requests if own.key in earlier)
    authors += [name for own in waiting if not own.rejected_by for name in own.authors]
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    reasons = {key: item.reasons for key, (_, item) in earlier.items()}
    items = tuple(_item(transaction.vault, own, reasons.get(own.key, ())) for own in requests)
    return Proposal("", kind, tuple(dict.fromkeys(authors)), time, items, Plan())


def _item(vault: Vault, own: Request, reasons: tuple[str, ...]) -> Item:
    payload = proposals.keep(vault, own.payload())
    original = proposals.keep(vault, own.original()) if own.original else ""
    return Item(
        own.key, own.door, own.actor, own.title, payload, own.saw, own.group, own.source, original, reasons
    )


def _stage_outdated(transaction: Transaction) -> None:
    """A request goes once it has landed, or once its source has gone or has a newer version."""
    if standing := proposals.every(transaction.vault):
        hearing = transaction.runner.hearing
        keys = {
            own.key for own in (hearing.proposal.items if hearing else transaction.runner.attempt.requests)
        }
        olds = filter(None, map(transaction.before.find_source, transaction.changes.sources))
        newer = {
            own.id for own in olds if own.versions != transaction.changes.sources[own.id].source.versions
        }
        gone = newer.union(transaction.changes.removed_sources)
        for own in proposals.without(standing, lambda item: item.key in keys or item.source in gone):
            proposals.stage(transaction.journal, own)
