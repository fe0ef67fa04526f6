"""`rebuild`: the index and every generated file, made anew from the ledger. It calls no model."""

from dataclasses import dataclass

from citewiki.compile.change import changing
from citewiki.compile.desk import Desk
from citewiki.compile.publish import PageChanges, publish
from citewiki.compile.retract import follow_source
from citewiki.compile.settle import settle_subjects
from citewiki.pages.text_file import render_text
from citewiki.store import ledger


@dataclass(frozen=True)
class Changed:
    pages: PageChanges
    warnings: list[str]


def rebuild(desk: Desk) -> Changed:
    with changing(desk, care="remake") as change:
        for source in change.view.sources():
            text = render_text(source, ledger.blocks(change.vault, source.id))
            if change.journal.update(source.text_path, text.encode()):
                change.warnings.append(f"{source.text_path} was missing or changed, and is restored.")
            follow_source(change, source.id)
        keys = change.index.column("SELECT key FROM namings UNION SELECT key FROM page_keys")
        change.index.touched |= {f"about:{key}" for key in keys}
        settle_subjects(change)
        change.dirty |= set(change.index.column("SELECT id FROM pages"))
        pages = publish(change, "rebuild", "from the ledger")
    return Changed(pages, change.warnings)
