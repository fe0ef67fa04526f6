"""Entering an admitted source, with its page and its copy in `raw/`."""

import posixpath
from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.core.records.documents import Block
from citewiki.core.records.pages import SOURCE, Page
from citewiki.core.records.sources import Extraction, Source, SourceRecord
from citewiki.pipeline.access.access_changes import follow_access
from citewiki.pipeline.documents import UPLOADED, ClassifiedDocument
from citewiki.pipeline.pending_documents import original_bytes
from citewiki.pipeline.transaction import Transaction
from citewiki.render.image_files import image_path
from citewiki.store import withheld

_PAPER_HEADINGS = ("abstract", "method", "result", "related work", "experiment", "conclusion", "limitation")


def add_source(transaction: Transaction, own: ClassifiedDocument, reading: Extraction) -> None:
    source = own.source
    if own.old is None:
        is_file = not own.incoming.document.part and "://" not in source.origin.removeprefix(UPLOADED)
        is_named_by_file = is_file and source.metadata.kind != "code"
        name = PurePosixPath(own.incoming.name).stem if is_named_by_file else source.metadata.title
        folder = transaction.vault.layout.folder(SOURCE)
        source = replace(source, slug=transaction.paths.free_name(name, folder, "text"))
        if (path := posixpath.join(folder, f"{source.slug}.md")) != source.page_path:
            source = replace(source, page=path)
    enter_reading(transaction, source, own.blocks, reading)
    follow_access(transaction, source)


def enter_reading(
    transaction: Transaction, source: Source, blocks: tuple[Block, ...], reading: Extraction
) -> None:
    about, page = source.metadata, transaction.view.page(source.id)
    named = {naming.name for naming in reading.subjects}
    joins = (
        tuple(join for join in transaction.source_record(source.id).joins if join.name in named)
        if page
        else ()
    )
    source = replace(source, kind=about.kind or reading.kind or _evident_kind(source, blocks))
    transaction.put_source(SourceRecord(source, reading, joins), blocks)
    page = page or Page(source.id, SOURCE, source.page_path, "", of=source.id)
    transaction.put_page(
        replace(page, title=about.title, aliases=tuple(filter(None, (about.label, *about.aliases))))
    )


def keep_original(transaction: Transaction, own: ClassifiedDocument) -> None:
    version = own.source.versions[-1]
    if version.sha256 == own.incoming.sha256 and not _is_kept(transaction, version.path):
        if withheld.is_withheld_copy(version.path):
            withheld.prepare_folder(transaction.vault)
            withheld.note_files(transaction.vault, {own.incoming.file: True})
        transaction.journal.write(version.path, original_bytes(transaction.vault, own.incoming), expected="")
    shown = {block.image for block in own.blocks}
    for image in own.incoming.document.images:
        if image.name in shown and not _is_kept(transaction, path := image_path(own.source, image.name)):
            transaction.journal.write(path, image.data, expected="")
    if (
        transaction.vault.layout.is_source(own.source.origin)
        and (transaction.vault.root / own.source.origin).is_file()
    ):
        transaction.journal.originals.append(own.source.origin)


def _is_kept(transaction: Transaction, path: str) -> bool:
    return path in transaction.journal.digests or transaction.vault.file(path).exists()


def _evident_kind(source: Source, blocks: tuple[Block, ...]) -> str:
    headings = " ".join(block.sentences[0].casefold() for block in blocks if block.kind == "heading")
    if source.metadata.label and source.metadata.standing:
        return "specification"
    if any(block.place.speaker and block.place.time for block in blocks):
        return "meeting"
    return "paper" if sum(word in headings for word in _PAPER_HEADINGS) >= 3 else ""
