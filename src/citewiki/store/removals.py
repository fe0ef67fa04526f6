"""Removed sources, which stay out until they are named again. Each has a `Removal` decision."""

from collections.abc import Collection

from citewiki.core.records.decisions import Removal
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.sources import Source
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.store.view import View

_COPY_ATTEMPTS = 3


def removal(vault: Vault, source: Source) -> Removal:
    """Return a decision that is found by the origin, by the file that held it as a part, and by its bytes."""
    lookup_keys = [_lookup_key(source.origin)]
    file = source.origin.rpartition("#")[0]
    if file:
        lookup_keys.append(_lookup_key(file))
    lookup_keys.append(_lookup_key(source.versions[-1].sha256))
    return Removal(
        origin=source.origin,
        lookup_keys=tuple(lookup_keys),
        by=vault.actor.name if vault.actor else "",
        date=log.today(),
        saw=(source.id,),
    )


def removed_from(vault: Vault, view: View, file: str, digest: str) -> dict[str, Removal]:
    """Return the removals from this file, also from before it moved, by the origin each would have."""
    removals = {}
    for decision in view.decisions(Removal, about=[_lookup_key(file), _lookup_key(digest)]):
        if _lookup_key(file) in decision.lookup_keys:
            removals[decision.origin] = decision
        elif vault.has_lost(decision.origin):
            _, is_part, part = decision.origin.rpartition("#")
            origin = f"{file}#{part}" if is_part else file
            removals[origin] = decision
    return removals


def copied_from(vault: Vault, copy_path: str, files: Collection[str]) -> bool:
    """Return whether a copy under raw/ was made of one of these files.

    A copy's name derives from its file and its bytes, so this works when no record names it any more.
    """
    digest = sha256(vault.read(copy_path) or b"")
    for file in files:
        for attempt in range(_COPY_ATTEMPTS):
            if f"-{derive_id(file, digest, str(attempt), length=8)}" in copy_path:
                return True
    return False


def _lookup_key(name: str) -> str:
    return derive_id(Removal.kind, name, length=16)
