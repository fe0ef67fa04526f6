"""What was closed, masked or local-only stays so when its file is read again without the flag."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from citewiki.core.records.decisions import ClosedSource
from citewiki.core.records.ids import derive_id
from citewiki.core.roles import may_see
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.find.addresses import without_login
from citewiki.operations.ingest.find.inputs import Address, Input, LocalFile, SlackFolder
from citewiki.operations.ingest.results import Report
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.access import restrictions
from citewiki.store.access.restrictions import Restriction
from citewiki.store.queries.sources import part_origins
from citewiki.store.vault import Vault
from citewiki.store.view import View


def note_restrictions(
    vault: Vault, inputs: Iterable[Input | Upload | Report], steering: IngestOptions
) -> None:
    """Call this before anything can fail."""
    asked = Restriction(steering.access, steering.mask, steering.local_only)
    for item in inputs if asked else ():
        match item:
            case LocalFile():
                restrictions.save(vault, vault.origin(item.path), asked)
            case SlackFolder():
                restrictions.save(vault, vault.origin(item.folder), asked)
            case Upload():
                restrictions.save(vault, item.origin(vault.actor), asked)
            case Address(url):
                restrictions.save(vault, without_login(url), asked)


def note_contents(vault: Vault, arrivals: Iterable[IncomingDocument]) -> None:
    """Keep each restriction by its file's bytes too, since a failed file may come back under another name."""
    by_content = {_content_key(arrival): arrival.restriction for arrival in arrivals if arrival.restriction}
    for key, restriction in by_content.items():
        restrictions.save(vault, key, restriction)


def forget_contents(vault: Vault, landed: Iterable[IncomingDocument]) -> None:
    """From here on the sources themselves pass their restrictions to copies."""
    restrictions.discard(vault, {_content_key(arrival) for arrival in landed if arrival.restriction})


def _content_key(arrival: IncomingDocument) -> str:
    return f"sha256:{arrival.sha256}"


def parked_restrictions(vault: Vault) -> dict[str, Restriction]:
    """By file. This loads every source that waits."""
    return {
        arrival.file: arrival.restriction for arrival in pending_documents(vault).all() if arrival.restriction
    }


class Restrictions:
    def __init__(self, vault: Vault, view: View, parked: dict[str, Restriction]) -> None:
        self._vault, self._view, self._parked = vault, view, parked
        self._of_parts = cache(partial(_of_most_parts, view))

    def is_marked(self, file: str) -> bool:
        earlier = self._of_file(file)
        return bool(earlier.mask or earlier.local_only)

    def apply(self, own: IncomingDocument) -> IncomingDocument:
        earlier = self._of_file(own.file)
        if not self._view.source_at(own.origin):
            earlier = earlier.over(self._when_removed(own.origin))
            earlier = earlier.over(self._of_parts(own.file)) if own.document.part else earlier
            earlier = earlier.over(self._of_content(own))
        if not may_see(own.actor, earlier.access or ""):
            earlier = replace(earlier, access=None)
        return replace(own, **vars(own.restriction.over(earlier))) if earlier else own

    def _of_content(self, arrival: IncomingDocument) -> Restriction:
        kept = restrictions.load(self._vault, _content_key(arrival))
        return kept if may_see(arrival.actor, kept.access or "") else Restriction()

    def _of_file(self, file: str) -> Restriction:
        return restrictions.load(self._vault, file).over(self._parked.get(file, Restriction()))

    def _when_removed(self, origin: str) -> Restriction:
        """Its group is in the ledger, and so holds in every clone."""
        closed = self._view.decisions(ClosedSource, about=[source := derive_id("source", origin, "0")])
        has_moved = closed and self._view.find_source(source)
        group = closed[0].group if closed and not has_moved else None
        return restrictions.load(self._vault, origin).over(Restriction(group))


def _of_most_parts(view: View, file: str) -> Restriction:
    """One message that was closed, or opened, by hand does not decide for the rest of a mailbox."""
    parts = list(filter(None, map(view.source_at, part_origins(view, file))))
    groups = Counter(own.access for own in parts if own.access)
    return Restriction(
        groups.most_common(1)[0][0] if groups and 2 * groups.total() >= len(parts) else None,
        any(own.mask for own in parts) or None,
        any(own.local_only for own in parts) or None,
    )
