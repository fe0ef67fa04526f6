"""Upgrades for records that were stored in format 1.

Each function takes the old JSON of one kind of record and returns the JSON of format 2. The codec applies
them wherever a record is read: in the ledger, in another clone's commits, or in pending work. What a record
cannot tell by itself, such as a page's language, is added by `pipeline/upgrade/`.
"""

from collections.abc import Callable
from typing import Any

from citewiki.core.records.pages import Page
from citewiki.store.format1.article import Article
from citewiki.store.format1.conflicts import upgrade_conflict
from citewiki.store.format1.notes import upgrade_personal

Record = dict[str, Any]


def needs_upgrade(record: object) -> bool:
    """A page of format 1 that has no statements is valid in format 2, but its file names no revision."""
    if not isinstance(record, Page) or record.printed.is_format_1:
        return False
    return bool(record.printed.digest) and not record.printed.revision


def upgrade_page(old: Record) -> Record:
    if "statements" in old:
        return old
    new = dict(old)
    article = Article(new.pop("sections", []), old.get("quotes", []))
    new["statements"] = article.statements
    new["personal"] = upgrade_personal(old.get("personal", {}), article.renamed_keys)
    if old.get("printed"):
        new["printed"] = old["printed"] | {"is_format_1": True}
    return new


def upgrade_correction(old: Record) -> Record:
    new = dict(old)
    for name in ("struck", "added"):
        new[name] = Article(old.get(name, []), old.get("quotes", [])).statements
    return new


def upgrade_reversal(old: Record) -> Record:
    """Upgrade the records that `undo` would put back."""
    conflicts = {}
    for conflict_id, conflict in old.get("conflicts", {}).items():
        conflicts[conflict_id] = conflict and upgrade_conflict(conflict)
    pages = {}
    for page_id, page in old.get("pages", {}).items():
        pages[page_id] = page and upgrade_page(page)
    personal = {}
    for page_id, text in old.get("personal", {}).items():
        page = old["pages"].get(page_id) or {}
        article = Article(page.get("sections", []), page.get("quotes", []))
        personal[page_id] = upgrade_personal(text, article.renamed_keys)
    return old | {"conflicts": conflicts, "pages": pages, "personal": personal}


def upgrade_turn(old: Record) -> Record:
    """Upgrade an answer that waits for a reviewer. It held each statement with the name of its section."""
    sections: dict[str, list[Record]] = {}
    provenance: set[str] = set()
    for name, statement in old["draft"]["statements"]:
        sections.setdefault(name, []).append(statement)
        provenance.update(statement["saw"])
    old_sections = [{"name": name, "statements": statements} for name, statements in sections.items()]
    article = Article(old_sections, list(old["draft"]["quotes"].values()))
    return old | {"draft": old["draft"] | {"statements": article.statements, "saw": sorted(provenance)}}


UPGRADES: dict[str, Callable[[Record], Record]] = {
    "Conflict": upgrade_conflict,
    "Correction": upgrade_correction,
    "Page": upgrade_page,
    "Reversal": upgrade_reversal,
    "Turn": upgrade_turn,
}
"""The upgrade for each kind of record, by the name of its class."""
