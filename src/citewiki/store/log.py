"""`wiki/log.md`. It is only ever appended to, so a reading command needs no lock to add its entry."""

from collections.abc import Iterable
from datetime import date

from citewiki.store.vault import LOG, Vault
from citewiki.text.escaping import escape

HEADING = "# Log\n"


def today() -> str:
    return date.today().isoformat()


def entry(kind: str, title: str, details: Iterable[str] = ()) -> str:
    """The log has no links: it outlives the pages that it speaks of."""
    lines = "".join(f"- {escape(detail)}\n" for detail in details)
    return f"\n## [{today()}] {kind} | {escape(title)}\n" + (lines and f"\n{lines}")


def size(vault: Vault) -> int:
    file = vault.file(LOG)
    return file.stat().st_size if file.exists() else 0


def append(vault: Vault, entries: str) -> None:
    _append(vault, entries.encode())


def append_once(vault: Vault, entries: str, *, since: int) -> None:
    """Append what an interrupted attempt has not yet written after the offset `since`."""
    data, written = entries.encode(), b""
    if size(vault) > since:
        with vault.file(LOG).open("rb") as file:
            file.seek(since)
            written = file.read()
    if data not in written:
        _append(vault, data.removeprefix(written))


def _append(vault: Vault, data: bytes) -> None:
    vault.file(LOG).parent.mkdir(exist_ok=True)
    with vault.file(LOG).open("ab") as file:
        file.write(data if file.tell() else HEADING.encode() + data)
