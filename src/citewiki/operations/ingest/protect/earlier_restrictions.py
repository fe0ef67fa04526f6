"""Keeping a file closed, masked or local-only when it is read again without the flag."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from citewiki.core.records.decisions import ClosedSource
from citewiki.core.records.ids import derive_id
from citewiki.core.roles import may_see
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.find.addresses import without_login
from citewiki.operations.ingest.find.inputs import Address, Listed, LocalFile, SlackFolder
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.access import restrictions
from citewiki.store.access.restrictions import Restriction
from citewiki.store.queries.sources import part_origins
from citewiki.store.vault import Vault
from citewiki.store.view import View


def save_restrictions_by_origin(vault: Vault, inputs: Iterable[Listed], options: IngestOptions) -> None:
    """Save the restriction that the options ask for. Call this before anything can fail."""
    restriction = Restriction(access=options.access, mask=options.mask, local_only=options.local_only)
    if not restriction:
        return
    for item in inputs:
        match item:
            case LocalFile():
                restrictions.save(vault, vault.origin(item.path), restriction)
            case SlackFolder():
                restrictions.save(vault, vault.origin(item.folder), restriction)
            case Upload():
                restrictions.save(vault, item.origin(vault.actor), restriction)
            case Address(url):
                restrictions.save(vault, without_login(url), restriction)


def save_restrictions_by_content(vault: Vault, documents: Iterable[IncomingDocument]) -> None:
    """Save each restriction by its file's bytes too, since a failed file may come back under another name."""
    by_key = {_content_key(document): document.restriction for document in documents if document.restriction}
    for key, restriction in by_key.items():
        restrictions.save(vault, key, restriction)


def discard_restrictions_by_content(vault: Vault, committed: Iterable[IncomingDocument]) -> None:
    """Once documents are committed, their sources themselves pass their restrictions to copies."""
    restrictions.discard(vault, {_content_key(document) for document in committed if document.restriction})


def pending_restrictions(vault: Vault) -> dict[str, Restriction]:
    """Return the restrictions of the pending documents, by file. This loads every one of them."""
    documents = pending_documents(vault).all()
    return {document.file: document.restriction for document in documents if document.restriction}


class EarlierRestrictions:
    """The restrictions that earlier runs gave to files, and that no source holds yet or any more."""

    def __init__(self, vault: Vault, view: View, pending: dict[str, Restriction]) -> None:
        self._vault = vault
        self._view = view
        self._pending = pending
        self._of_other_parts = cache(partial(_restriction_of_parts, view))

    def is_private(self, file: str) -> bool:
        """Tell whether a file was to be masked, or kept to local models."""
        earlier = self._of_file(file)
        return bool(earlier.mask or earlier.local_only)

    def apply(self, incoming: IncomingDocument) -> IncomingDocument:
        """Return the document with the earlier restrictions wherever its own options say nothing."""
        earlier = self._of_file(incoming.file)
        if not self._view.source_at(incoming.origin):
            earlier = earlier.over(self._of_removed_source(incoming.origin))
            if incoming.document.part:
                earlier = earlier.over(self._of_other_parts(incoming.file))
            earlier = earlier.over(self._of_content(incoming))
        if not may_see(incoming.actor, earlier.access or ""):
            earlier = replace(earlier, access=None)
        if not earlier:
            return incoming
        combined = incoming.restriction.over(earlier)
        return replace(incoming, access=combined.access, mask=combined.mask, local_only=combined.local_only)

    def _of_file(self, file: str) -> Restriction:
        return restrictions.load(self._vault, file).over(self._pending.get(file, Restriction()))

    def _of_content(self, incoming: IncomingDocument) -> Restriction:
        saved = restrictions.load(self._vault, _content_key(incoming))
        return saved if may_see(incoming.actor, saved.access or "") else Restriction()

    def _of_removed_source(self, origin: str) -> Restriction:
        """A removed source's group is in the ledger, and so holds in every clone."""
        source_id = derive_id("source", origin, "0")
        closings = self._view.decisions(ClosedSource, about=[source_id])
        group = None
        # A source that still has this id was not removed, but has moved to another origin.
        if closings and not self._view.find_source(source_id):
            group = closings[0].group
        return restrictions.load(self._vault, origin).over(Restriction(access=group))


def _restriction_of_parts(view: View, file: str) -> Restriction:
    """Return the restriction for a new part of a file, from the parts that are sources already.

    It is closed if at least half of them are. One message that was closed or opened by hand must not
    decide for the rest of a mailbox.
    """
    parts = list(filter(None, map(view.source_at, part_origins(view, file))))
    groups = Counter(part.access for part in parts if part.access)
    group = None
    if groups and 2 * groups.total() >= len(parts):
        group = groups.most_common(1)[0][0]
    return Restriction(
        access=group,
        mask=any(part.mask for part in parts) or None,
        local_only=any(part.local_only for part in parts) or None,
    )


def _content_key(document: IncomingDocument) -> str:
    return f"sha256:{document.sha256}"
