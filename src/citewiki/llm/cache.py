"""The reply cache. A reply is kept by its task and its model, and is never asked for twice.

A new reply is written to `.citewiki/replies/` as it arrives. The commit that uses it moves it to
`ledger/replies/`, where every clone has it.
"""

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

_FOLDER = "replies"


def cache_key(task_id: str, model: str) -> str:
    """Return the id under which this model's reply to this task is kept."""
    return f"{task_id}-{derive_id(model, length=6)}"


class ReplyCache:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def find(self, reply_id: str) -> Reply | None:
        """Return the reply with this `cache_key`, committed or not."""
        return ledger.find(self._vault, "replies", Reply, reply_id) or _load_intact(self._file(reply_id))

    def put(self, model: str, reply: Reply) -> None:
        """Keep a reply without any credential, such as one that the model has read in an image."""
        reply_id = cache_key(reply.task, model)
        redacted = replace(reply, content=Redactor().record(reply.content))
        write_atomically(self._file(reply_id), encode_file(redacted))
        self._failure_file(reply_id).unlink(missing_ok=True)

    def mark_failed(self, reply_id: str) -> None:
        """Record that a task got no reply, so that a replay from the cache leaves out the same pages."""
        write_atomically(self._failure_file(reply_id), b"")

    def has_failed(self, reply_id: str) -> bool:
        return self._failure_file(reply_id).exists()

    def forget_skipped(self, reply_ids: Iterable[str]) -> None:
        """Drop the uncommitted replies that cost no call, so that their tasks can be offered again."""
        for reply_id in reply_ids:
            reply = _load_intact(self._file(reply_id))
            if reply and not reply.usage.calls:
                self._file(reply_id).unlink(missing_ok=True)

    def stage(self, journal: Journal, reply_id: str) -> Reply | None:
        """Have a commit move a reply into the ledger. Return it, unless it is there already or is dropped."""
        file = self._file(reply_id)
        reply = _load_intact(file)
        if reply is None:
            return None
        journal.delete(file.relative_to(self._vault.root).as_posix())
        # A task that an agent skipped cost no call, and `refresh` must be able to offer it again.
        if not reply.usage.calls:
            return None
        is_new = journal.update(ledger.path("replies", reply_id), encode_file(reply))
        return reply if is_new else None

    def uncommitted(self) -> list[Reply]:
        """Return the replies that no commit has moved into the ledger yet."""
        files = (self._vault.scratch / _FOLDER).glob("*.json")
        return list(filter(None, map(_load_intact, files)))

    def _file(self, reply_id: str) -> Path:
        return cache_folder(self._vault) / _FOLDER / f"{reply_id}.json"

    def _failure_file(self, reply_id: str) -> Path:
        return self._file(reply_id).with_suffix(".failed")


def _load_intact(file: Path) -> Reply | None:
    """Git has no copy of an uncommitted reply, so a damaged one is dropped, and is asked for again."""
    try:
        return load(Reply, file)
    except DamagedFileError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            file.unlink(missing_ok=True)
        return None
