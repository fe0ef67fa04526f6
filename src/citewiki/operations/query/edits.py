"""What people have written in pages since citewiki last recorded them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import PART, Page, Personal
from citewiki.render.frontmatter import harvest_frontmatter
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.user_edits.extract import extract_user_edits
from citewiki.search import Scope
from citewiki.store.history.revisions import RevisionLog
from citewiki.store.moved_pages import page_id
from citewiki.store.queries.pages import has_more_pages_than, page_files
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text
from citewiki.text.frontmatter import split_frontmatter

MOST_PAGES = 3_000
"""A larger wiki is not looked through. Its edits are found once a commit or `rebuild` has recorded them."""


def unrecorded_lines(vault: Vault, view: View, scope: Scope) -> Iterator[tuple[Page, str]]:
    log = RevisionLog(vault)
    for page, text in _edited(vault, view):
        if scope.admits_notes(view, page.id):
            recorded = set(_lines_of(page.personal))
            lines = _lines_of(_harvested(vault, view, page, text, log))
            yield from ((page, line) for line in lines if line not in recorded)


def with_unrecorded_edits(vault: Vault, view: View, page: Page) -> Page:
    """Return the page with what a person has done to its file since it was last recorded."""
    data = vault.read(page.path) if view.can_show_files else None
    if not data or sha256(data) == page.printed.digest:
        return page
    text = "\n".join(decode_text(data).splitlines())
    return replace(page, personal=_harvested(vault, view, page, text, RevisionLog(vault)))


def newly_tagged(vault: Vault, view: View, tag: str) -> Iterator[str]:
    for page, text in _edited(vault, view):
        frontmatter = split_frontmatter(text)[0]
        tags = harvest_frontmatter(frontmatter, {"tags": []}).additions.get("tags", ())
        if tag.casefold() in (own.lstrip("#").casefold() for own in tags):
            yield page.id


def _edited(vault: Vault, view: View) -> Iterator[tuple[Page, str]]:
    """With their text. None in a restricted view, since nobody knows whose words an edit holds."""
    if not view.can_show_files or has_more_pages_than(view.index, MOST_PAGES):
        return
    # Hashes decide, since editors and sync tools may keep a file's modification time.
    for record_id, path, digest in page_files(view.index):
        with suppress(OSError):
            if _differs(f"{vault.root}/{path}", digest) and (page := view.page(record_id)):
                data = vault.read(path) or b""  # This is slower, and refuses a link out of the vault.
                yield page, "\n".join(decode_text(data).splitlines())


def _differs(file: str, digest: str) -> bool:
    """Every search asks this of every page, so it avoids pathlib, which costs more than the hash."""
    if not os.path.isfile(file):  # noqa: PTH113
        return False
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        return sha256(stream.read()) != digest


def _lines_of(personal: Personal) -> list[str]:
    return [line.strip() for note in personal.notes for line in note.text.splitlines() if line.strip()]


def _harvested(vault: Vault, view: View, page: Page, text: str, log: RevisionLog) -> Personal:
    """A saved file may be an older copy, whose outdated lines are nobody's."""
    owner = (page.type == PART and view.page(page.of)) or page
    sheet = lay_out(owner, view, load_schema(vault.root)).of(page.id)
    if sheet is None:
        return page.personal
    return extract_user_edits(text, sheet, page, log.of_pages(page.id, page_id(text)), layout=vault.layout)
