"""Replies, kept by task and replier. One waits in `.citewiki/` until a commit takes it to the ledger."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Reply
from citewiki.store import ledger
from citewiki.store.codec import encode_file, load
from citewiki.store.disk import write_atomically
from citewiki.store.journal import Journal
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.text.secrets.redaction import Redactor


def reply_id(task: str, replier: str) -> str:
    return f"{task}-{derive_id(replier, length=6)}"


def find(vault: Vault, reply: str) -> Reply | None:
    return ledger.find(vault, "replies", Reply, reply) or _intact(_waiting(vault, reply))


def keep(vault: Vault, replier: str, reply: Reply) -> None:
    """A model may have read a credential in an image."""
    reply = replace(reply, content=Redactor().record(reply.content))
    write_atomically(_waiting(vault, reply_id(reply.task, replier)), encode_file(reply))
    _failure_mark(vault, reply_id(reply.task, replier)).unlink(missing_ok=True)


def forget_skipped(vault: Vault, reply_ids: Iterable[str]) -> None:
    """Drop the waiting replies that cost no call, so that their tasks can be offered again."""
    for reply in reply_ids:
        record = _intact(_waiting(vault, reply))
        if record and not record.usage.calls:
            _waiting(vault, reply).unlink(missing_ok=True)


def mark_failed(vault: Vault, reply: str) -> None:
    """A proposal is replayed without a model, and must then leave out the pages that its author's run did."""
    write_atomically(_failure_mark(vault, reply), b"")


def has_failed(vault: Vault, reply: str) -> bool:
    return _failure_mark(vault, reply).exists()


def stage(vault: Vault, journal: Journal, reply: str) -> Reply | None:
    """Add a waiting reply to a commit. Returns None for one that the ledger has already."""
    waiting = _waiting(vault, reply)
    if (record := _intact(waiting)) is None:
        return None
    journal.delete(waiting.relative_to(vault.root).as_posix())
    # A task that an agent skipped cost no call, and `refresh` must be able to offer it again.
    return (
        record
        if record.usage.calls and journal.update(ledger.path("replies", reply), encode_file(record))
        else None
    )


def waiting(vault: Vault) -> list[Reply]:
    return list(filter(None, map(_intact, (vault.scratch / "replies").glob("*.json"))))


def _intact(file: Path) -> Reply | None:
    """Git has no copy of a waiting reply. A damaged one is dropped, and so asked for again."""
    try:
        return load(Reply, file)
    except DamagedFileError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            file.unlink(missing_ok=True)
        return None


def _failure_mark(vault: Vault, reply: str) -> Path:
    return _waiting(vault, reply).with_suffix(".failed")


def _waiting(vault: Vault, reply: str) -> Path:
    return cache_folder(vault) / "replies" / f"{reply}.json"
