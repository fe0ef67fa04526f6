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
    """None says nothing, where "" and False lift."""

    access: str | None = None
    mask: bool | None = None
    local_only: bool | None = None

    @classmethod
    def of(cls, source: Source) -> "Restriction":
        return cls(source.access or None, source.mask or None, source.local_only or None)

    def __str__(self) -> str:
        parts = [
            self.access and f"closed to all but {self.access}",
            self.mask and "masked",
            self.local_only and "for local models only",
        ]
        return " and ".join(part for part in parts if part)

    def __bool__(self) -> bool:
        return bool(self.access or self.mask or self.local_only)

    def over(self, earlier: "Restriction") -> "Restriction":
        return Restriction(
            earlier.access if self.access is None else self.access,
            earlier.mask if self.mask is None else self.mask,
            earlier.local_only if self.local_only is None else self.local_only,
        )


def save(vault: Vault, origin: str, restriction: Restriction) -> None:
    if restriction:
        write_atomically(_file(vault, origin), encode(restriction.over(load(vault, origin))))


def load(vault: Vault, origin: str) -> Restriction:
    return load_if_there(Restriction, _file(vault, origin)) or Restriction()


def discard(vault: Vault, origins: Iterable[str]) -> None:
    """A part stands for its file too, whose later parts follow it."""
    for origin in origins if _folder(vault).exists() else ():
        for own in {origin, origin.rpartition("#")[0] or origin}:
            _file(vault, own).unlink(missing_ok=True)


def _file(vault: Vault, origin: str) -> Path:
    return _folder(vault) / f"{derive_id(origin, length=16)}.json"


def _folder(vault: Vault) -> Path:
    return vault.scratch / "restrictions"
