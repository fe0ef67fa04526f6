"""How an ingest is cut into commits where approval is on, and what it keeps from a proposed document.

None of this decides whether a commit is made. It keeps proposals small, so that the rest need not wait.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from citewiki.operations.ingest.classify.run import classify
from citewiki.operations.ingest.commit_batch import AddDocuments
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.hooks import BatchPolicy, SplitBatchError
from citewiki.pipeline.request import Request, request_key
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.store import proposals
from citewiki.store.approval import read_approval_rule
from citewiki.store.codec import load
from citewiki.store.history import log
from citewiki.store.proposals import ProposalItem
from citewiki.store.queries.filings import page_ids_quoting
from citewiki.store.vault import Vault
from citewiki.team.access.source_access import update_restrictions

_KEPT_OPTIONS = ("note", "focus", "access", "mask", "local_only")


def proposed_documents(vault: Vault) -> list[IncomingDocument]:
    """Return the documents of all proposals, without their bytes."""
    documents = []
    for _, item in proposals.items_by_key(vault).values():
        if item.door == AddDocuments.stored_as:
            documents.append(_proposed_document(vault, item))
    return documents


class ApprovalBatches(BatchPolicy):
    def reasons_to_skip(self, vault: Vault, unnamed: Sequence[IncomingDocument]) -> dict[str, str]:
        """Like a removed source, a rejected one stays out until it is named or changes."""
        rejected = {}
        for key, (proposal, proposed_item) in proposals.items_by_key(vault).items():
            if proposal.rejected_by:
                rejected[key] = proposed_item
        if not rejected:
            return {}
        reasons = {}
        for document in unnamed:
            item = rejected.get(_key(document))
            if item and item.original == document.sha256:
                reasons[document.origin] = f"it was rejected ({item.reasons[-1]}). Name it to try again"
        return reasons

    def with_earlier_options(self, vault: Vault, documents: list[IncomingDocument]) -> list[IncomingDocument]:
        """A source that was proposed as closed or masked stays so, as a committed one would."""
        earlier = proposals.items_by_key(vault)
        if not earlier:
            return documents
        completed = []
        for document in documents:
            if _key(document) in earlier:
                _, item = earlier[_key(document)]
                proposed = _proposed_document(vault, item)
                unset = [name for name in _KEPT_OPTIONS if getattr(document, name) is None]
                document = replace(document, **{name: getattr(proposed, name) for name in unset})
            completed.append(document)
        return completed

    def before_ingest(self, context: RunContext, documents: list[IncomingDocument]) -> list[str]:
        """Closing or masking a source does not wait for approval with the new version that it came with."""
        restricting = [
            document for document in documents if document.access or document.mask or document.local_only
        ]
        if not restricting or not read_approval_rule(context.vault):
            return []
        warnings = []
        entries = []
        with open_transaction(context) as transaction:
            for document in classify(context.vault, transaction.view, restricting):
                old = document.old
                if old is None:
                    continue
                source = replace(
                    old,
                    access=document.source.access or old.access,
                    mask=old.mask or document.source.mask,
                    local_only=old.local_only or document.source.local_only,
                )
                if source != old:
                    update_restrictions(transaction, source)
                    entries.append(log.entry("access", source.metadata.title, ["Restricted by an ingest."]))
                    warnings.append(f"{source.origin} is restricted now, with no need for approval.")
            if entries:
                render_and_commit(transaction, "access", "restricted by an ingest", "".join(entries))
        return warnings

    def next_batch(
        self, vault: Vault, documents: list[IncomingDocument], deferrals: Mapping[str, int]
    ) -> list[IncomingDocument]:
        """A proposal has one author and one group. What needs no approval goes first, to outdate none."""
        if not read_approval_rule(vault):
            return documents
        waiting = {}
        for key, (proposal, _) in proposals.items_by_key(vault).items():
            if not proposal.rejected_by:
                waiting[key] = proposal.id
        batches: dict[tuple[str, int, str, str], list[IncomingDocument]] = {}
        for document in documents:
            proposal_id = waiting.get(_key(document), "")
            author = document.actor.name if document.actor else ""
            order = (proposal_id, deferrals.get(document.origin, 0), author, document.access or "")
            batches.setdefault(order, []).append(document)
        return batches[min(batches)]

    def before_write(self, transaction: Transaction, requests: Sequence[Request]) -> None:
        """Split off the documents that bear on guarded pages, if others in the batch do not."""
        if len(requests) < 2:
            return
        rule = read_approval_rule(transaction.vault)
        if not rule:
            return

        @cache
        def is_guarded(page_id: str) -> bool:
            views = (transaction.view, transaction.before)
            return any(rule.covers(view.page(page_id)) for view in views)

        guarded_origins = []
        for request in requests:
            page_ids = page_ids_quoting(transaction.index, request.source)
            if any(map(is_guarded, [request.source, *page_ids])):
                (origin,) = request.about
                guarded_origins.append(origin)
        if 0 < len(guarded_origins) < len(requests):
            raise SplitBatchError(guarded_origins)


def _proposed_document(vault: Vault, item: ProposalItem) -> IncomingDocument:
    return load(IncomingDocument, proposals.blob_path(vault, item.payload))


def _key(document: IncomingDocument) -> str:
    return request_key(AddDocuments.stored_as, (document.origin,), document.actor)
