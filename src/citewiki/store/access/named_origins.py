"""The files and addresses outside a vault that this user has named on this machine.

The ledger says where each source came from, but a vault may come from anyone. So an origin outside the vault
is followed only if it is in this record, which lies beside the user's config. It holds hashes, so that it
keeps no name of an erased source.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

from citewiki.core.records.ids import derive_id, sha256
from citewiki.store.config import config_file
from citewiki.store.vault import Vault
from citewiki.text.escaping import file_name

Kind = Literal["origin", "project"]
"""An origin may be read. A project is a repository's folder, in which a file's images may be looked for."""


class NamedOrigins:
    """The record for one vault."""

    def __init__(self, vault: Vault) -> None:
        self._root = vault.root
        name = f"{file_name(vault.root.name)}-{derive_id(vault.root.as_uri())}.txt"
        self.file = config_file().parent / "origins" / name

    def allows(self, place: str | Path, kind: Kind = "origin") -> bool:
        """Return whether an address or path may be followed. A link counts as the place it leads to."""
        target = self._target_outside_vault(place)
        return target is None or _key(kind, target) in self._keys

    def add(self, places: Iterable[str | Path], kind: Kind = "origin") -> None:
        targets = filter(None, map(self._target_outside_vault, places))
        new_keys = {_key(kind, target) for target in targets} - self._keys
        if new_keys:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Appending lets two ingests record at once, and a write that is cut off allows nothing.
            with self.file.open("a", encoding="ascii") as stream:
                stream.write("".join(f"\n{key}" for key in sorted(new_keys)))
            self._keys.update(new_keys)

    @cached_property
    def _keys(self) -> set[str]:
        if not os.path.exists(self.file):  # noqa: PTH110 - never raises
            return set()
        return set(self.file.read_text(encoding="ascii", errors="replace").split())

    def _target_outside_vault(self, place: str | Path) -> str | None:
        """Return the address or real path, or None for a place in the vault."""
        if is_remote(place) and not Path(place).is_relative_to(self._root):
            return str(place) if "://" in str(place) else Path(place).as_posix()
        path = Path(os.path.realpath(self._root / place))
        return None if path.is_relative_to(self._root) else path.as_posix()


def is_remote(place: str | Path) -> bool:
    """Return whether it must be kept from the file system. To look at a network share is to contact it."""
    text = str(place)
    return "://" in text or "\0" in text or text.replace("\\", "/").startswith("//")


def _key(kind: Kind, target: str) -> str:
    return sha256(f"{kind} {target}".encode(errors="backslashreplace"))[:32]
