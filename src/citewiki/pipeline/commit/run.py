"""Committing a change: its records, its pages and its audit entry."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from citewiki.core.records.tasks import Usage
from citewiki.pipeline.access.visible_changes import changes_in_view
from citewiki.pipeline.approval import hook
from citewiki.pipeline.approval.requests import ReviewReplay
from citewiki.pipeline.commit.history import stage_history
from citewiki.pipeline.commit.page_writer import PageChanges, write_pages
from citewiki.pipeline.commit.undo_record import stage_reversal
from citewiki.pipeline.pages.withdraw import retire_emptied
from citewiki.pipeline.task_runner import AGENT
from citewiki.pipeline.transaction import Transaction
from citewiki.render.layouts.text_file import render_text
from citewiki.store import ledger, replies
from citewiki.store.access import restrictions
from citewiki.store.access.restrictions import Restriction
from citewiki.store.codec import encode_file
from citewiki.store.erasures import ERASE
from citewiki.store.history import audit
from citewiki.store.history.spending import Spending, stage_receipts
from citewiki.store.vault import FORMAT, FORMAT_FILE, UPGRADE, format_file


def commit(
    transaction: Transaction, kind: str, title: str, log_entries: str = "", *, only_if_changed: bool = False
) -> PageChanges:
    """Seal the journal. Its files move into place when the change's lock is released."""
    retire_emptied(transaction)
    transaction.paths.adopted_pages.link(transaction.put_decision, transaction.drop_decision)
    if (
        transaction.vault.is_outdated
    ):  # It moves first, so an older citewiki refuses even half of this commit.
        transaction.journal.write(FORMAT_FILE, format_file(FORMAT))
    is_news = kind not in ("rebuild", UPGRADE)
    if is_news:
        stage_reversal(transaction, kind, title)
    _stage_sources(transaction)
    _stage_records(transaction, "conflicts", transaction.changes.conflicts)
    _stage_records(transaction, "decisions", transaction.changes.decisions)
    pages = write_pages(transaction, dated=is_news)
    approval = hook.clear(transaction, kind)
    stage_history(transaction, kind)
    spending = _stage_replies(transaction)
    if transaction.journal.digests or (log_entries and not only_if_changed):
        transaction.report.progress("Committing")
        spending += stage_receipts(transaction.vault, transaction.journal)
        transaction.index.stamp([_record(transaction, kind, spending, _extent(transaction, pages), approval)])
        for gone in transaction.changes.removed_sources.values() if kind != ERASE else ():
            held = Restriction(gone.access or None, gone.mask or None, gone.local_only or None)
            restrictions.save(transaction.vault, gone.origin, held)
        transaction.journal.seal(f"{kind}: {title}", log_entries)
        with suppress(OSError):
            restrictions.discard(
                transaction.vault, (own.source.origin for own in transaction.changes.sources.values())
            )
    pages = PageChanges(*changes_in_view(transaction, pages.created, pages.updated, pages.removed))
    transaction.index.try_commit()
    return pages


def rehearse(transaction: Transaction) -> PageChanges:
    """The pages that publishing would change. The journal is not sealed, so none does."""
    return write_pages(transaction, dated=True)


def _record(
    transaction: Transaction,
    kind: str,
    spending: tuple[Spending, ...],
    what: str,
    approval: ReviewReplay | None,
) -> str:
    """An approved operation stays its author's. The reviewer's entry follows in the same commit."""
    vault, journal, models = (
        transaction.vault,
        transaction.journal,
        tuple(sorted(transaction.runner.repliers)),
    )
    author = approval.proposal.authors[0] if approval else ""
    head = audit.record(vault, journal, kind, spending, what=what, models=models, by=author)
    if approval is None:
        return head
    what, reviewer = approval.proposal.caption, audit.author_name(approval.approver or vault)
    return audit.record(vault, journal, "approve", what=what, by=reviewer, after=head)


def _extent(transaction: Transaction, pages: PageChanges) -> str:
    counts = {
        **Counter(_changes_of_access(transaction)),
        "sources entered": len(transaction.changes.sources),
        "sources removed": len(transaction.changes.removed_sources),
        "conflicts": len(transaction.changes.conflicts),
        "decisions": len(transaction.changes.decisions),
    } | {f"pages {verb}": len(paths) for verb, paths in vars(pages).items()}
    return ", ".join(f"{name}: {count}" for name, count in counts.items() if count)


def _changes_of_access(transaction: Transaction) -> Iterator[str]:
    for source in (own.source for own in transaction.changes.sources.values()):
        old = transaction.before.find_source(source.id)
        if source.access != (old.access if old else ""):
            yield f"closed to {source.access}" if source.access else "opened"


def _stage_sources(transaction: Transaction) -> None:
    for gone in transaction.changes.removed_sources.values():
        for path in (ledger.path("sources", gone.id), ledger.path("texts", gone.id), gone.text_path):
            transaction.journal.delete(path)
    for source, dossier in transaction.changes.sources.items():
        transaction.journal.update(ledger.path("sources", source), encode_file(dossier))
    for source, blocks in transaction.changes.texts.items():
        own = transaction.source_record(source).source
        transaction.journal.update(own.text_path, render_text(own, blocks).encode())
        # After the text: lint reads one that is newer than its record.
        transaction.journal.update(ledger.path("texts", source), ledger.encode_blocks(blocks))
        transaction.journal.originals.append(own.text_path)  # Obsidian may have updated its link already.


def _stage_records(transaction: Transaction, shelf: ledger.Collection, records: Mapping[str, object]) -> None:
    for record_id, record in records.items():
        if record:
            transaction.journal.update(ledger.path(shelf, record_id), encode_file(record))
        else:
            transaction.journal.delete(ledger.path(shelf, record_id))


def _stage_replies(transaction: Transaction) -> tuple[Spending, ...]:
    """Return the spending of the replies that have no receipts, such as an agent's."""
    usage: dict[str, Usage] = defaultdict(Usage)
    for reply_id in sorted(transaction.runner.used):
        reply = replies.stage(transaction.vault, transaction.journal, reply_id)
        if reply and reply.has_receipts:
            transaction.runner.repliers.add(reply.by)
        elif reply:
            usage[reply.by] += reply.usage
    transaction.runner.agent_usage += usage.get(AGENT, Usage())
    return tuple(Spending(by, own, transaction.runner.budget.cost(by, own)) for by, own in usage.items())
