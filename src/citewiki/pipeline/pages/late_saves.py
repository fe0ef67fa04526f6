"""Taking in a page that an editor saved after citewiki had removed it."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.core.records.leftovers import LEFT_OVER
from citewiki.core.records.pages import Page
from citewiki.pipeline.transaction import Transaction
from citewiki.render.user_edits.fingerprints import digest
from citewiki.store.free_pages import visible_files
from citewiki.store.moved_pages import page_id
from citewiki.store.queries.pages import all_page_paths
from citewiki.text.decoding import decode_text


def take_in_removed_pages(transaction: Transaction) -> None:
    """Such a page stays with the person's text alone. A copy at any other path is a note of their own."""
    layout = transaction.vault.layout
    known = set(all_page_paths(transaction.index))
    for path in sorted(visible_files(transaction.vault.root, *layout.pages)):
        if path in known or not layout.is_page(path) or (transaction.vault.root / path).is_symlink():
            continue
        former_id = page_id(decode_text(transaction.files.read(path) or b""))
        if not former_id or transaction.view.page(former_id):
            continue
        if all(revision.path != digest(path) for revision in transaction.files.revisions.of_pages(former_id)):
            continue
        page = transaction.files.with_user_edits(Page(former_id, LEFT_OVER, path, PurePosixPath(path).stem))
        if page.personal:
            notes = tuple(replace(note, after=note.after or "title") for note in page.personal.notes)
            transaction.put_page(replace(page, personal=replace(page.personal, notes=notes)))
        else:
            transaction.drop_page(page)
        outcome = "It keeps only your text." if page.personal else "It held no text of yours, and is deleted."
        transaction.report.warnings.append(f"{path} was saved after its page had left the wiki. {outcome}")
