"""The log in `wiki/log.md`. It is only appended to, so a reading command needs no lock to add its entry."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date

from citewiki.store.disk import write_durably
from citewiki.store.read_only import is_read_only
from citewiki.store.vault import Vault
from citewiki.text.escaping import escape
from citewiki.text.secrets.redaction import redacted_text

HEADING = "# Log\n"
_muted = ContextVar("muted", default=False)


def today() -> str:
    return date.today().isoformat()


def entry(kind: str, title: str, details: Iterable[str] = ()) -> str:
    """Return the text of an entry. It has no links, since it outlives the pages that it speaks of."""
    heading = f"\n## [{today()}] {kind} | {escape(redacted_text(title))}\n"
    lines = "".join(f"- {escape(redacted_text(detail))}\n" for detail in details)
    return f"{heading}\n{lines}" if lines else heading


def size(vault: Vault) -> int:
    file = vault.file(vault.layout.log)
    return file.stat().st_size if file.exists() else 0


@contextmanager
def muted() -> Iterator[None]:
    """Keep reading commands from leaving an entry, for an interface that promises to change no file."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def append(vault: Vault, entries: str) -> None:
    """Add a reading command's entry, unless the log is read-only."""
    file = vault.file(vault.layout.log)
    is_writable = os.access(file, os.W_OK) if file.exists() else not is_read_only(vault)
    if is_writable and not _muted.get():
        _append(vault, entries.encode())


def append_once(vault: Vault, entries: str, *, since: int) -> None:
    """Append what an interrupted attempt has not yet written after the offset `since`."""
    data = entries.encode()
    written = b""
    if size(vault) > since:
        with vault.file(vault.layout.log).open("rb") as file:
            file.seek(since)
            written = file.read()
    if data not in written:
        _append(vault, data.removeprefix(written))


def _append(vault: Vault, data: bytes) -> None:
    vault.file(vault.layout.log).parent.mkdir(exist_ok=True)
    heading = b"" if size(vault) else HEADING.encode()
    write_durably(vault.file(vault.layout.log), heading + data, append=True)
