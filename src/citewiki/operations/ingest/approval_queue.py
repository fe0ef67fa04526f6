"""Sources and approval: which go into one commit, and what a source that waits keeps from last time."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, partial

from citewiki.operations.ingest.classify import classify
from citewiki.operations.ingest.results import Ingested, Skipped
from citewiki.pipeline.access.access_changes import put_rights
from citewiki.pipeline.approval.requests import PendingRequest, Request, attempt, request_key
from citewiki.pipeline.commit.run import commit
from citewiki.pipeline.documents import ClassifiedDocument, IncomingDocument
from citewiki.pipeline.pending_documents import original_bytes
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.pipeline.transaction import open_transaction
from citewiki.store import proposals
from citewiki.store.approval import read_rule
from citewiki.store.codec import encode, load
from citewiki.store.history import log
from citewiki.store.proposals import Item
from citewiki.store.vault import Vault

_STEERING = ("note", "focus", "access", "mask", "local_only")


class Queue:
    """The order in which arrivals go into commits. With no rule for approval, all go into one."""

    def __init__(self, runner: TaskRunner) -> None:
        self._is_parted = not runner.hearing and bool(read_rule(runner.vault))
        earlier = proposals.items(runner.vault) if self._is_parted else {}
        self._waiting = {key: own.id for key, (own, _) in earlier.items() if not own.rejected_by}
        self._turns: Counter[str] = Counter()

    def put_back(self, origins: Iterable[str]) -> None:
        """These are known to need approval."""
        self._turns.update(origins)

    def next(self, arrivals: Collection[IncomingDocument]) -> list[IncomingDocument]:
        """A proposal has one author and one group. What can land goes first, and so overtakes none."""
        if not self._is_parted:
            return list(arrivals)
        first = min(map(self._place, arrivals))
        return [own for own in arrivals if self._place(own) == first]

    def _place(self, own: IncomingDocument) -> tuple[str, int, str, str]:
        author = own.actor.name if own.actor else ""
        return self._waiting.get(_key(own), ""), self._turns[own.origin], author, own.access or ""


def announced(vault: Vault, admitted: Iterable[ClassifiedDocument]) -> PendingRequest:
    return attempt(vault, *(_request(vault, own) for own in admitted if own.state != "unchanged"))


def recalled(vault: Vault, items: Iterable[Item]) -> list[IncomingDocument]:
    """The parts of a file share its bytes."""
    read = cache(lambda digest: proposals.kept(vault, digest).read_bytes())
    return [replace(_arrival(vault, own), data=read(own.original)) for own in items]


def proposed(vault: Vault) -> list[IncomingDocument]:
    """Without their bytes."""
    return [_arrival(vault, item) for _, item in proposals.items(vault).values() if item.door == "source"]


def as_before(vault: Vault, arrivals: list[IncomingDocument]) -> list[IncomingDocument]:
    """A source that was proposed as closed or masked stays so, as one that had landed would."""
    earlier = proposals.items(vault)

    def steered(own: IncomingDocument) -> IncomingDocument:
        if _key(own) not in earlier:
            return own
        old = _arrival(vault, earlier[_key(own)][1])
        return replace(own, **{name: getattr(old, name) for name in _STEERING if getattr(own, name) is None})

    return list(map(steered, arrivals)) if earlier else arrivals


def without_rejected(
    vault: Vault, arrivals: list[IncomingDocument], named: set[str] | None, result: Ingested
) -> list[IncomingDocument]:
    """Like a removed source, a rejected one stays out until it is named or changes.

    `named` are the files that were named, beside which all addresses and uploads are. None is nothing at all.
    """
    rejected = {key: item for key, (own, item) in proposals.items(vault).items() if own.rejected_by}
    kept = []
    for own in arrivals:
        is_named = named is not None and (own.file in named or "://" in own.file)
        if rejected and not is_named and (item := rejected.get(_key(own))) and item.original == own.sha256:
            result.take(Skipped(own.origin, f"it was rejected ({item.reasons[-1]}). Name it to try again"))
        else:
            kept.append(own)
    return kept


def restrict_at_once(runner: TaskRunner, arrivals: list[IncomingDocument], result: Ingested) -> None:
    """Closing or masking a source does not wait with the new version that it came with."""
    asking = [own for own in arrivals if own.access or own.mask or own.local_only]
    if not asking or runner.hearing or not read_rule(runner.vault):
        return
    with open_transaction(runner) as transaction:
        runner.attempt, entries = PendingRequest(), ""
        for own in classify(transaction, asking):
            if old := own.old:
                marks = {name: getattr(old, name) or getattr(own.source, name) for name in _STEERING[3:]}
                if (source := replace(old, access=own.source.access or old.access, **marks)) != old:
                    put_rights(transaction, source)
                    entries += log.entry("access", source.metadata.title, ["Restricted by an ingest."])
                    result.warnings.append(f"{source.origin} is restricted now, with no need for approval.")
        if entries:
            commit(transaction, "access", "restricted by an ingest", entries)


def _request(vault: Vault, own: ClassifiedDocument) -> Request:
    arrival, source = own.incoming, own.source
    return Request(
        "source",
        (arrival.origin,),
        arrival.actor,
        source.metadata.title,
        lambda: encode(replace(arrival, data=b"")),
        (source.id,),
        "" if own.old else source.access,
        source.id,
        partial(original_bytes, vault, arrival),
    )


def _arrival(vault: Vault, item: Item) -> IncomingDocument:
    return load(IncomingDocument, proposals.kept(vault, item.payload))


def _key(arrival: IncomingDocument) -> str:
    return request_key("source", (arrival.origin,), arrival.actor)
