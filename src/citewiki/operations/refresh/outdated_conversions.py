"""Listing the kept originals of the sources that an older converter made."""

from collections import defaultdict

from citewiki import convert
from citewiki.core.records.sources import Source
from citewiki.operations.ingest.find.inputs import KeptOriginal
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.vault import Vault
from citewiki.store.view import View


def kept_originals(vault: Vault, view: View, held: list[IncomingDocument]) -> list[KeptOriginal]:
    """A source whose next version waits for an agent or a reviewer is left to that version."""
    waiting = {document.origin for document in (*pending_documents(vault).all(), *held)}
    sources_by_copy: dict[str, list[Source]] = defaultdict(list)
    for source in view.sources():
        if convert.is_outdated(source) and source.origin not in waiting:
            sources_by_copy[source.versions[-1].path].append(source)
    return [KeptOriginal(tuple(sources)) for sources in sources_by_copy.values()]
