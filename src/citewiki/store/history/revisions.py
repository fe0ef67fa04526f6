"""The ledger's history of generated content. Each commit adds one file, so none grows or conflicts."""

from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path

from citewiki.core.records.ids import derive_id
from citewiki.core.records.revisions import Revision, Revisions
from citewiki.store import ledger
from citewiki.store.codec import encode, load
from citewiki.store.journal import Journal
from citewiki.store.vault import Vault


class RevisionLog:
    """The stored revisions. The files are read when first needed, which is only for an edited page."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def of_pages(self, *page_ids: str) -> list[Revision]:
        """Return these pages' revisions. Only the files that hold one of the ids are parsed."""
        wanted = set(filter(None, page_ids))
        revisions = []
        for file, data in self._files.items():
            if any(page_id.encode() in data for page_id in wanted):
                revisions += [revision for revision in load(Revisions, file).pages if revision.page in wanted]
        return revisions

    @cached_property
    def _files(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in ledger.files(self._vault, "revisions")}


def stage(journal: Journal, revisions: Iterable[Revision]) -> None:
    record = Revisions(tuple(revisions))
    if record.pages:
        data = encode(record) + b"\n"
        journal.update(ledger.path("revisions", derive_id(data.decode(), length=16)), data)


def keep_only(vault: Vault, journal: Journal, page_ids: Container[str]) -> None:
    """Delete the history of all other pages."""
    for file in ledger.files(vault, "revisions"):
        stored = load(Revisions, file).pages
        kept = tuple(revision for revision in stored if revision.page in page_ids)
        if kept != stored:
            journal.delete(vault.origin(file))
            stage(journal, kept)
