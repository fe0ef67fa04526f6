"""Taking in a page that an editor saved after citewiki had removed it."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.core.records.pages import LEFT_OVER, Page
from citewiki.pipeline.transaction import Transaction
from citewiki.render.user_edits.fingerprints import digest
from citewiki.store.free_pages import visible_files
from citewiki.store.moved_pages import page_id
from citewiki.store.queries.pages import all_page_paths
from citewiki.text.decoding import decode_text


def take_in_removed_pages(transaction: Transaction) -> None:
    """Such a page stays with the person's text alone. A copy at any other path is a note of their own."""
    layout = transaction.vault.layout
    root = transaction.vault.root
    known_paths = set(all_page_paths(transaction.index))
    for path in sorted(visible_files(root, *layout.pages)):
        if path in known_paths or not layout.is_page(path) or (root / path).is_symlink():
            continue
        former_id = page_id(decode_text(transaction.files.read(path) or b""))
        if not former_id or transaction.view.page(former_id):
            continue
        revisions = transaction.files.revisions.of_pages(former_id)
        if any(revision.path == digest(path) for revision in revisions):
            _keep_user_text(transaction, Page(former_id, LEFT_OVER, path, PurePosixPath(path).stem))


def _keep_user_text(transaction: Transaction, page: Page) -> None:
    page = transaction.files.with_user_edits(page)
    if page.personal:
        notes = tuple(replace(note, after=note.after or "title") for note in page.personal.notes)
        transaction.put_page(replace(page, personal=replace(page.personal, notes=notes)))
        outcome = "It keeps only your text."
    else:
        transaction.drop_page(page)
        outcome = "It held no text of yours, and is deleted."
    transaction.report.warnings.append(f"{page.path} was saved after its page had left the wiki. {outcome}")
