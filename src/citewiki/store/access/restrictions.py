"""How a file was closed or masked, while no source holds that: its ingest failed, or it was taken out.

Without this, the next plain `ingest` would add it for all to see. No path is kept, only its hash.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Source
from citewiki.store.codec import encode, load_if_there
from citewiki.store.disk import write_atomically
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class Restriction:
    """The limits on a source. None leaves a limit as it was, while "" and False lift it."""

    access: str | None = None
    mask: bool | None = None
    local_only: bool | None = None

    @classmethod
    def of(cls, source: Source) -> "Restriction":
        return cls(
            access=source.access or None, mask=source.mask or None, local_only=source.local_only or None
        )

    def __str__(self) -> str:
        limits = []
        if self.access:
            limits.append(f"closed to all but {self.access}")
        if self.mask:
            limits.append("masked")
        if self.local_only:
            limits.append("for local models only")
        return " and ".join(limits)

    def __bool__(self) -> bool:
        return bool(self.access or self.mask or self.local_only)

    def over(self, earlier: "Restriction") -> "Restriction":
        """Return these limits, with the earlier ones wherever these say nothing."""
        return Restriction(
            access=earlier.access if self.access is None else self.access,
            mask=earlier.mask if self.mask is None else self.mask,
            local_only=earlier.local_only if self.local_only is None else self.local_only,
        )


def save(vault: Vault, origin: str, restriction: Restriction) -> None:
    if restriction:
        write_atomically(_file(vault, origin), encode(restriction.over(load(vault, origin))))


def load(vault: Vault, origin: str) -> Restriction:
    return load_if_there(Restriction, _file(vault, origin)) or Restriction()


def discard(vault: Vault, origins: Iterable[str]) -> None:
    """Delete what was saved for these origins, and for the files of those that are parts of one."""
    if not _folder(vault).exists():
        return
    for origin in origins:
        _file(vault, origin).unlink(missing_ok=True)
        whole_file = origin.rpartition("#")[0]
        if whole_file:  # Its later parts take their restriction from this part.
            _file(vault, whole_file).unlink(missing_ok=True)


def _file(vault: Vault, origin: str) -> Path:
    return _folder(vault) / f"{derive_id(origin, length=16)}.json"


def _folder(vault: Vault) -> Path:
    return vault.scratch / "restrictions"
