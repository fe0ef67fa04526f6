"""Entering an admitted source, with its page and its copy in `raw/`."""

import posixpath
from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.compile.change import Change
from citewiki.compile.closing import follow_access
from citewiki.ingest.admit import Admitted
from citewiki.ingest.gather import UPLOADED
from citewiki.ingest.parking import original_bytes
from citewiki.pages.image_files import image_path
from citewiki.records.documents import Block
from citewiki.records.pages import SOURCE, Page
from citewiki.records.sources import Dossier, Reading, Source
from citewiki.store import withheld

_PAPER_HEADINGS = ("abstract", "method", "result", "related work", "experiment", "conclusion", "limitation")


def enter(change: Change, own: Admitted, reading: Reading) -> None:
    source = own.source
    if own.old is None:
        is_file = not own.arrival.document.part and "://" not in source.origin.removeprefix(UPLOADED)
        is_named_by_file = is_file and source.metadata.kind != "code"
        name = PurePosixPath(own.arrival.name).stem if is_named_by_file else source.metadata.title
        folder = change.vault.layout.folder(SOURCE)
        source = replace(source, slug=change.free_name(name, folder, "text"))
        if (path := posixpath.join(folder, f"{source.slug}.md")) != source.page_path:
            source = replace(source, page=path)
    enter_reading(change, source, own.blocks, reading)
    follow_access(change, source)


def enter_reading(change: Change, source: Source, blocks: tuple[Block, ...], reading: Reading) -> None:
    about, page = source.metadata, change.view.page(source.id)
    named = {naming.name for naming in reading.subjects}
    joins = tuple(join for join in change.dossier(source.id).joins if join.name in named) if page else ()
    source = replace(source, kind=about.kind or reading.kind or _evident_kind(source, blocks))
    change.put_source(Dossier(source, reading, joins), blocks)
    page = page or Page(source.id, SOURCE, source.page_path, "", of=source.id)
    change.put_page(
        replace(page, title=about.title, aliases=tuple(filter(None, (about.label, *about.aliases))))
    )


def keep_original(change: Change, own: Admitted) -> None:
    version = own.source.versions[-1]
    if version.sha256 == own.arrival.sha256 and not _is_kept(change, version.path):
        if withheld.is_withheld_copy(version.path):
            withheld.prepare_folder(change.vault)
            withheld.note_files(change.vault, {own.arrival.file: True})
        change.journal.write(version.path, original_bytes(change.vault, own.arrival), expected="")
    shown = {block.image for block in own.blocks}
    for image in own.arrival.document.images:
        if image.name in shown and not _is_kept(change, path := image_path(own.source, image.name)):
            change.journal.write(path, image.data, expected="")
    if change.vault.layout.is_source(own.source.origin) and (change.vault.root / own.source.origin).is_file():
        change.journal.originals.append(own.source.origin)


def _is_kept(change: Change, path: str) -> bool:
    return path in change.journal.digests or change.vault.file(path).exists()


def _evident_kind(source: Source, blocks: tuple[Block, ...]) -> str:
    headings = " ".join(block.sentences[0].casefold() for block in blocks if block.kind == "heading")
    if source.metadata.label and source.metadata.standing:
        return "specification"
    if any(block.place.speaker and block.place.time for block in blocks):
        return "meeting"
    return "paper" if sum(word in headings for word in _PAPER_HEADINGS) >= 3 else ""
