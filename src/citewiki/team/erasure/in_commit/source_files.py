"""Deleting the erased sources' files, and giving new copies to the sources that shared one of them."""

from dataclasses import replace

from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.sources import Source, Version
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.history import log
from citewiki.store.vault import COPIES
from citewiki.team.erasure.find.originals import Originals
from citewiki.text.sentences import join_sentences


def delete_originals(transaction: Transaction, originals: Originals) -> list[str]:
    """Delete those of the files that exist, and return their paths."""
    paths = sorted(path for path in originals.paths if transaction.vault.file(path).is_file())
    for path in paths:
        transaction.journal.delete(path)
    return paths


def give_neighbours_new_copies(transaction: Transaction, originals: Originals) -> None:
    """Drop each neighbour's versions in deleted files. Its text takes the place of the latest one."""
    for source in originals.neighbours:
        versions = [version for version in source.versions if version.path not in originals.paths]
        if source.versions[-1] not in versions:
            versions.append(_store_text_as_version(transaction, source))
        record = transaction.source_record(source.id)
        updated_source = replace(record.source, versions=tuple(versions))
        transaction.put_searchable_source(replace(record, source=updated_source))


def _store_text_as_version(transaction: Transaction, source: Source) -> Version:
    blocks = ledger.blocks(transaction.vault, source.id)
    data = "\n".join(f"{join_sentences(block.sentences)}\n" for block in blocks).encode()
    digest = sha256(data)
    path = f"{COPIES}/{source.slug}-{derive_id(source.id, digest, length=8)}.txt"
    transaction.journal.write(path, data)
    return Version(sha256=digest, path=path, added=log.today())
