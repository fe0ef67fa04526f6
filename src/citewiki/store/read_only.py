"""A vault that this user cannot write to, and where its caches go."""

import os
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from citewiki.core.errors import CitewikiError
from citewiki.store.vault import Vault

_temporary_folders: dict[Path, TemporaryDirectory[str]] = {}
_lock = threading.Lock()


class ReadOnlyVaultError(CitewikiError):
    code = "read-only"

    def __init__(self, vault: Vault, need: str = "this command writes to it") -> None:
        super().__init__(
            f"{vault.root} is read-only for you, and {need}. Nothing was changed. "
            "Run this as a user who may write there, or on a copy of the vault."
        )


def is_read_only(vault: Vault) -> bool:
    scratch = vault.root / ".citewiki"
    if not scratch.exists():
        return not os.access(vault.root, os.W_OK)
    paths = (scratch, scratch / "index.sqlite")
    return any(not os.access(path, os.W_OK) and os.path.lexists(path) for path in paths)


def cache_folder(vault: Vault) -> Path:
    """Return the folder for files that reading makes, such as indexes.

    For a read-only vault it is private, and is deleted when the process ends: a lasting cache outside
    the vault would keep what the vault's owner erases.
    """
    if not is_read_only(vault):
        return vault.scratch
    with _lock:
        if vault.root not in _temporary_folders:
            _temporary_folders[vault.root] = TemporaryDirectory(prefix="citewiki-")
        return Path(_temporary_folders[vault.root].name)
