"""Committing a change: its records, its pages and its audit entry."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from citewiki.compile.approval import holding
from citewiki.compile.approval.requests import Hearing
from citewiki.compile.change import Change
from citewiki.compile.desk import AGENT
from citewiki.compile.history import stage_history
from citewiki.compile.press import PageChanges, print_pages
from citewiki.compile.reversal import stage_reversal
from citewiki.compile.screening import changes_in_view
from citewiki.compile.withdraw import retire_emptied
from citewiki.pages.text_file import render_text
from citewiki.records.tasks import Usage
from citewiki.store import audit, ledger, replies, restrictions
from citewiki.store.codec import encode_file
from citewiki.store.erasures import ERASE
from citewiki.store.restrictions import Restriction
from citewiki.store.spending import Spending, stage_receipts
from citewiki.store.vault import FORMAT, FORMAT_FILE, UPGRADE, format_file


def publish(
    change: Change, kind: str, title: str, log_entries: str = "", *, only_if_changed: bool = False
) -> PageChanges:
    """Seal the journal. Its files move into place when the change's lock is released."""
    retire_emptied(change)
    change.neighbours.link(change.put_decision, change.drop_decision)
    if change.vault.is_outdated:  # It moves first, so an older citewiki refuses even half of this commit.
        change.journal.write(FORMAT_FILE, format_file(FORMAT))
    is_news = kind not in ("rebuild", UPGRADE)
    if is_news:
        stage_reversal(change, kind, title)
    _stage_sources(change)
    _stage_records(change, "conflicts", change.conflicts)
    _stage_records(change, "decisions", change.decisions)
    pages = print_pages(change, dated=is_news)
    approval = holding.clear(change, kind)
    stage_history(change, kind)
    spending = _stage_replies(change)
    if change.journal.digests or (log_entries and not only_if_changed):
        change.desk.report("Committing")
        spending += stage_receipts(change.vault, change.journal)
        change.index.stamp([_record(change, kind, spending, _extent(change, pages), approval)])
        for gone in change.removed.values() if kind != ERASE else ():
            held = Restriction(gone.access or None, gone.mask or None, gone.local_only or None)
            restrictions.keep(change.vault, gone.origin, held)
        change.journal.seal(f"{kind}: {title}", log_entries)
        with suppress(OSError):
            restrictions.forget(change.vault, (own.source.origin for own in change.dossiers.values()))
    pages = PageChanges(*changes_in_view(change, pages.created, pages.updated, pages.removed))
    with suppress(sqlite3.OperationalError):  # The commit stands. An index that missed it is made anew.
        change.index.db.commit()
    return pages


def rehearse(change: Change) -> PageChanges:
    """The pages that publishing would change. The journal is not sealed, so none does."""
    return print_pages(change, dated=True)


def _record(
    change: Change, kind: str, spending: tuple[Spending, ...], what: str, approval: Hearing | None
) -> str:
    """An approved operation stays its author's. The reviewer's entry follows in the same commit."""
    vault, journal, models = change.vault, change.journal, tuple(sorted(change.desk.repliers))
    author = approval.proposal.authors[0] if approval else ""
    head = audit.record(vault, journal, kind, spending, what=what, models=models, by=author)
    if approval is None:
        return head
    what, reviewer = approval.proposal.caption, audit.who(approval.approver or vault)
    return audit.record(vault, journal, "approve", what=what, by=reviewer, after=head)


def _extent(change: Change, pages: PageChanges) -> str:
    counts = {
        **Counter(_changes_of_access(change)),
        "sources entered": len(change.dossiers),
        "sources removed": len(change.removed),
        "conflicts": len(change.conflicts),
        "decisions": len(change.decisions),
    } | {f"pages {verb}": len(paths) for verb, paths in vars(pages).items()}
    return ", ".join(f"{name}: {count}" for name, count in counts.items() if count)


def _changes_of_access(change: Change) -> Iterator[str]:
    for source in (own.source for own in change.dossiers.values()):
        old = change.before.find_source(source.id)
        if source.access != (old.access if old else ""):
            yield f"closed to {source.access}" if source.access else "opened"


def _stage_sources(change: Change) -> None:
    for gone in change.removed.values():
        for path in (ledger.path("sources", gone.id), ledger.path("texts", gone.id), gone.text_path):
            change.journal.delete(path)
    for source, dossier in change.dossiers.items():
        change.journal.update(ledger.path("sources", source), encode_file(dossier))
    for source, blocks in change.texts.items():
        own = change.dossier(source).source
        change.journal.update(own.text_path, render_text(own, blocks).encode())
        # After the text: lint reads one that is newer than its record.
        change.journal.update(ledger.path("texts", source), ledger.encode_blocks(blocks))
        change.journal.originals.append(own.text_path)  # Obsidian may have updated its link already.


def _stage_records(change: Change, shelf: ledger.Shelf, records: Mapping[str, object]) -> None:
    for record_id, record in records.items():
        if record:
            change.journal.update(ledger.path(shelf, record_id), encode_file(record))
        else:
            change.journal.delete(ledger.path(shelf, record_id))


def _stage_replies(change: Change) -> tuple[Spending, ...]:
    """Return the spending of the replies that have no receipts, such as an agent's."""
    usage: dict[str, Usage] = defaultdict(Usage)
    for reply_id in sorted(change.desk.used):
        reply = replies.stage(change.vault, change.journal, reply_id)
        if reply and reply.has_receipts:
            change.desk.repliers.add(reply.by)
        elif reply:
            usage[reply.by] += reply.usage
    change.desk.agent_usage += usage.get(AGENT, Usage())
    return tuple(Spending(by, own, change.desk.budget.cost(by, own)) for by, own in usage.items())
