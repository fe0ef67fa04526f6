"""`lint --fix`: restore what the ledger holds, and point a link at the one file that it can mean."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import quote

import regex

from citewiki.core.records.findings import Finding
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import PART
from citewiki.operations.lint.rules import Site
from citewiki.operations.lint.rules.findings import find
from citewiki.operations.lint.rules.rule import Relink, Restore
from citewiki.operations.lint.run import chosen
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.store.history import log
from citewiki.text.markdown_links import Link, find_links
from citewiki.text.wikilinks import WIKILINK


def fix(context: RunContext, only: Collection[str] = (), ignore: Collection[str] = ()) -> list[Finding]:
    """The findings that are gone afterwards. Their advice says what was done."""
    with open_transaction(context) as transaction:
        site = Site(transaction.vault, transaction.view)
        found = {own: problem.repair for own, problem in find(site, chosen(site, only, ignore)).items()}
        repairs = {own: repair for own, repair in found.items() if repair}
        if not repairs:
            return []
        relinks: dict[str, dict[str, str]] = defaultdict(dict)
        for finding, repair in repairs.items():
            if isinstance(repair, Relink):
                relinks[finding.path][repair.target] = repair.path
            else:
                _restore(transaction, site, repair.path)
        for path, targets in relinks.items():
            _relink(transaction, path, targets)
        title = f"safe repairs: {len(set(repairs.values()))}"
        render_and_commit(transaction, "lint", title, log.entry("lint", title), only_if_changed=True)
    with reading(context.vault) as view:
        left = {own.id for own in find(Site(context.vault, view), {own.code for own in repairs})}
    return [replace(own, advice=_done(repair)) for own, repair in repairs.items() if own.id not in left]


def _done(repair: Relink | Restore) -> str:
    if isinstance(repair, Relink):
        return f"Pointed '{repair.target}' at {repair.path}."
    return f"Restored {repair.path}."


def _restore(transaction: Transaction, site: Site, path: str) -> None:
    if source := site.damaged_texts.get(path):
        transaction.rewrite_text_file(source)
    else:
        entry = site.entries[path]
        transaction.mark_dirty({entry.id, entry.of} if entry.type == PART else {entry.id})


def _relink(transaction: Transaction, path: str, targets: Mapping[str, str]) -> None:
    if page := transaction.view.page_at(path):
        page = transaction.files.with_user_edits(page)
        notes = tuple(replace(own, text=_relinked(own.text, path, targets)) for own in page.personal.notes)
        properties = tuple(_relinked(own, path, targets) for own in page.personal.properties)
        transaction.put_page(
            replace(page, personal=replace(page.personal, notes=notes, properties=properties))
        )
        transaction.mark_dirty([page.of if page.type == PART else page.id])
    elif data := transaction.vault.read(path):
        # Bytes that are no UTF-8 pass through as they are, and so do the line ends.
        mended = _relinked(data.decode(errors="surrogateescape"), path, targets).encode(
            errors="surrogateescape"
        )
        if mended != data:
            transaction.journal.write(path, mended, expected=sha256(data))


def _relinked(text: str, seen_from: str, targets: Mapping[str, str]) -> str:
    """A target that has an anchor stands for the links with that anchor alone."""
    for link in reversed(list(find_links(text))):
        if path := targets.get(f"{link.target}#{link.anchor}") or targets.get(link.target):
            start, end = link.span
            before = text[text.rfind("\n", 0, start) + 1 : start]
            text = text[:start] + _written(text[start:end], link, path, seen_from, before) + text[end:]
    return text


def _written(old: str, link: Link, path: str, seen_from: str, before: str) -> str:
    """The link with its new target. It reads as it did."""
    if not old.startswith("[["):
        relative = quote(posixpath.relpath(path, posixpath.dirname(seen_from) or "."))
        return regex.sub(r"(?<=\]\(<?)(?:(?<=<)[^#>]+|[^<#)\s]+)", lambda _: relative, old, count=1)
    new = old.replace(link.target, path.removesuffix(".md"), 1)
    if "|" in old or before.endswith("!"):
        return new
    pipe = "\\|" if "|" in WIKILINK.sub("", before) else "|"
    return f"{new[:-2]}{pipe}{posixpath.basename(link.target)}]]"
