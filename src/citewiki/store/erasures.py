"""What stays of an erased source: hashes, by which it is kept out until it is named again."""

from citewiki.core.records.decisions import Decision
from citewiki.core.records.ids import derive_id
from citewiki.store.history import log
from citewiki.store.queries import decisions
from citewiki.store.vault import Vault
from citewiki.store.view import View

ERASE = "erase"
"""The kind of the operation, and of its decisions."""
UNFINISHED = ".citewiki/erasing.json"
"""It comes with the commit, and goes once the caches and git's history are clean too."""


def erasure(origin: str, digests: set[str]) -> Decision:
    """`digests` are those of its files, in case one moves."""
    return Decision(_key(origin), ERASE, tuple(map(_key, (origin, *sorted(digests)))), date=log.today())


def was_erased(view: View, origin: str, digest: str = "") -> bool:
    return bool(decisions.about(view, ERASE, [_key(origin), _key(digest)])) and not view.source_at(origin)


def is_unfinished(vault: Vault) -> bool:
    return (vault.root / UNFINISHED).exists()


def _key(name: str) -> str:
    return derive_id(ERASE, name, length=16)
