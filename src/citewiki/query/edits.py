"""What people have written in pages since citewiki last recorded them."""

from collections.abc import Iterator
from contextlib import suppress

from citewiki.pages.frontmatter import split_frontmatter
from citewiki.pages.weave import fingerprint
from citewiki.records.ids import sha256
from citewiki.records.pages import Page
from citewiki.search import Scope
from citewiki.store import ledger
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text

MOST_PAGES = 3_000
"""A larger wiki is not looked through. Its edits are found once a commit or `rebuild` has recorded them."""
_SAME_COMMIT_SECONDS = 0.02


def unrecorded_lines(vault: Vault, view: View, scope: Scope) -> Iterator[tuple[Page, str]]:
    """Not for a restricted view: until an edit is recorded, nobody knows whose words it holds."""
    if (
        view.without
        or scope.is_narrow
        or view.index.column("SELECT 1 FROM pages LIMIT 1 OFFSET ?", MOST_PAGES)
    ):
        return
    for page_id, path in view.index.db.execute("SELECT id, path FROM pages").fetchall():
        with suppress(OSError):
            recorded = (vault.root / ledger.path("pages", page_id)).stat().st_mtime
            if (vault.root / path).stat().st_mtime > recorded + _SAME_COMMIT_SECONDS:
                page = view.page(page_id)
                yield from ((page, line) for line in _new_lines(vault, page)) if page else ()


def _new_lines(vault: Vault, page: Page) -> list[str]:
    data = vault.read(page.path) or b""
    if sha256(data) == page.printed.digest:
        return []
    known = set(page.printed.lines.split())
    noted = {line.strip() for note in page.personal.notes for line in note.text.splitlines()}
    lines = map(str.strip, split_frontmatter("\n".join(decode_text(data).splitlines()))[1].split("\n"))
    return [line for line in lines if line and line not in noted and fingerprint(line) not in known]
