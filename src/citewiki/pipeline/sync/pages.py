"""Giving the merged ledger one page for each subject, one path for each page, and both people's text."""

import posixpath
from dataclasses import replace

from citewiki.core.records.decisions import Removal
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import PART, REDIRECT, SOURCE, Page
from citewiki.pipeline.pages.assign import join_pages
from citewiki.pipeline.pages.withdraw import retire_page, withdraw_sources
from citewiki.pipeline.sync.ledgers import LedgerMerge
from citewiki.pipeline.transaction import Transaction
from citewiki.store.history import undo
from citewiki.store.index import fold_path
from citewiki.store.moved_pages import page_id
from citewiki.store.queries.pages import all_page_ids
from citewiki.store.view import View
from citewiki.text.conflict_markers import sides
from citewiki.text.decoding import decode_text


def join_clones(transaction: Transaction, merged: LedgerMerge) -> None:
    transaction.report.warnings.extend(merged.displaced)
    _vouch(transaction, merged)
    _gather_versions(transaction, merged)
    transaction.follow_moves()
    for page in _all_pages(transaction.view):
        transaction.files.with_user_edits(page)
    _part_slugs(transaction, merged.removed)
    _part_paths(transaction, merged.removed)
    join_twins(transaction)
    withdraw_sources(transaction, sorted(merged.removed))
    for removal in transaction.view.decisions(Removal):
        if transaction.view.source_at(removal.origin):
            transaction.report.warnings.append(
                f"{removal.origin} stays: one clone removed it, and the other ingested it anew."
            )
            transaction.drop_decision(removal)
    _drop_stray_texts(transaction)


def retire_orphaned_pages(transaction: Transaction) -> None:
    """Parts and redirects that one clone made for a page which the other dropped."""
    for page in _all_pages(transaction.view):
        if (
            page.type in (PART, REDIRECT)
            and not transaction.view.page(page.of)
            and transaction.view.page(page.id)
        ):
            retire_page(transaction, page)


def _all_pages(view: View) -> list[Page]:
    return list(filter(None, map(view.page, sorted(all_page_ids(view.index)))))


def _vouch(transaction: Transaction, merged: LedgerMerge) -> None:
    for path in sorted(merged.rewritten):
        if (data := transaction.vault.read(path)) is None:
            transaction.journal.delete(path)
        else:
            transaction.journal.write(path, data)
    transaction.journal.originals.extend(sorted(merged.unmerged))
    if merged.rewritten or merged.arrived:
        undo.discard(transaction.vault, transaction.journal)


def _gather_versions(transaction: Transaction, merged: LedgerMerge) -> None:
    """A file in conflict may hold two pages, and a page that one clone moved may be in two files."""
    pages = {page.id: page for page in _all_pages(transaction.view)}
    digests = {page.printed.digest for page in pages.values()}
    holders = {page.path: page.id for page in pages.values()}
    for path in sorted({*holders, *merged.former_paths}):
        if not (data := transaction.files.read(path)):
            continue
        if sha256(data) in digests and path not in merged.set_aside:
            texts = []
        else:
            texts = merged.unmixed.get(path) or sides(decode_text(data), even_in_code=path in merged.unmerged)
        for text in filter(None, (*texts, merged.set_aside.get(path))):
            if (owner := page_id(text) or holders.get(path)) in pages:
                transaction.files.add_version(owner or "", text)
        if path in holders or page_id(decode_text(data)) in pages:
            transaction.files.vacate(path)
    for page in pages.values():
        if not transaction.files.has_versions(page.id) and transaction.files.hash_when_read(page.path):
            transaction.files.skip_file(page)


def _part_slugs(transaction: Transaction, removed: set[str]) -> None:
    """A removed source has only a stand-in for a slug, which its page must not follow."""
    taken: set[str] = set()
    staying = (source for source in transaction.view.sources() if source.id not in removed)
    for source in sorted(staying, key=lambda own: (own.versions[0].added, own.origin)):
        slug, number = source.slug, 1
        while fold_path(slug) in taken or (slug != source.slug and transaction.vault.read(f"text/{slug}.md")):
            number += 1
            slug = f"{source.slug} ({number})"
        taken.add(fold_path(slug))
        if slug != source.slug:
            dossier = transaction.source_record(source.id)
            transaction.put_searchable_source(replace(dossier, source=replace(dossier.source, slug=slug)))
        path = (
            transaction.source_record(source.id).source.page_path if slug != source.slug else source.page_path
        )
        if (page := transaction.view.page(source.id)) and page.path != path:
            transaction.move_page(page, path)
    transaction.filer.finish()


def _part_paths(transaction: Transaction, removed: set[str]) -> None:
    """A part's path follows its page's."""
    taken: set[str] = set()
    pages = _all_pages(transaction.view)
    for page in sorted(pages, key=lambda own: (own.type == REDIRECT, own.type != SOURCE, own.id in removed)):
        if page.type != PART and fold_path(page.path) in taken:
            folder, name = posixpath.split(page.path.removesuffix(".md"))
            page = transaction.move_page(
                page, posixpath.join(folder, f"{transaction.paths.free_name(name, folder)}.md")
            )
        taken.add(fold_path(page.path))


def join_twins(transaction: Transaction) -> None:
    """Join the pages that share a key. Each of two clones may have made a page for one name."""
    holders: dict[str, str] = {}
    for own in [page.id for page in _all_pages(transaction.view) if page.keys]:
        page = transaction.view.page(own)
        for other in sorted({holders[key] for key in page.keys if key in holders}) if page else ():
            if page and (twin := transaction.view.page(other)):
                page = replace(
                    join_pages(transaction, page, twin), keys=tuple(sorted({*page.keys, *twin.keys}))
                )
                transaction.put_page(page)
        holders |= dict.fromkeys(page.keys if page else (), own)


def _drop_stray_texts(transaction: Transaction) -> None:
    """Each clone may have given one source a different name."""
    held = {source.text_path for source in transaction.view.sources()}
    for file in sorted((transaction.vault.root / "text").glob("*.md")):
        if f"text/{file.name}" not in held and page_id(decode_text(file.read_bytes())):
            transaction.journal.delete(f"text/{file.name}")
