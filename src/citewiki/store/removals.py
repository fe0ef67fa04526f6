"""Removed sources, which stay out until they are named again. Each has a decision."""

from collections.abc import Collection

from citewiki.core.records.decisions import Decision
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.sources import Source
from citewiki.store.history import log
from citewiki.store.queries import decisions
from citewiki.store.vault import Vault
from citewiki.store.view import View

REMOVED = "removed"
_COPY_ATTEMPTS = 3


def removal(vault: Vault, source: Source) -> Decision:
    """It is found by the origin, by the file that held it as a part, and by its bytes in case it moves."""
    places = dict.fromkeys((source.origin, source.origin.rpartition("#")[0] or source.origin))
    return Decision(
        derive_id(REMOVED, source.origin),
        REMOVED,
        (*map(_key, places), _key(source.versions[-1].sha256)),
        source.origin,
        by=vault.actor.name if vault.actor else "",
        date=log.today(),
        saw=(source.id,),
    )


def removed_from(vault: Vault, view: View, file: str, digest: str) -> dict[str, Decision]:
    """By the origin that each would have now: those removed from this file, or from it before it moved."""
    found = {}
    for own in decisions.about(view, REMOVED, [_key(file), _key(digest)]):
        if _key(file) in own.about:
            found[own.value] = own
        elif vault.has_lost(own.value):
            _, mark, part = own.value.rpartition("#")
            found[file + (mark and f"#{part}")] = own
    return found


def copied_from(vault: Vault, copy: str, files: Collection[str]) -> bool:
    """A copy's name derives from its file and its bytes, so it is known when no record names it any more."""
    digest = sha256(vault.read(copy) or b"")
    marks = (derive_id(file, digest, str(n), length=8) for file in files for n in range(_COPY_ATTEMPTS))
    return any(f"-{mark}" in copy for mark in marks)


def _key(name: str) -> str:
    return derive_id(REMOVED, name, length=16)
