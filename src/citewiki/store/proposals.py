"""Proposals lie in `.citewiki/proposals/`, each in one small file, with what is large under its hash."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from citewiki.core.records.ids import sha256
from citewiki.core.roles import Actor
from citewiki.store.codec import encode, load_if_there
from citewiki.store.disk import write_atomically
from citewiki.store.journal import Journal
from citewiki.store.vault import Vault

FOLDER = ".citewiki/proposals"


@dataclass(frozen=True)
class Item:
    """One request in a proposal: a source, or a command with its arguments."""

    key: str
    """The same for each attempt of one author at one thing."""
    door: str
    """The `stored_as` of the operation that can run it again."""
    actor: Actor | None
    title: str
    payload: str
    """The hash under which the request itself is kept."""
    saw: tuple[str, ...] = ()
    group: str = ""
    source: str = ""
    original: str = ""
    """Of a source: its id, and the hash of its bytes."""
    reasons: tuple[str, ...] = ()
    """Why earlier attempts were rejected."""


@dataclass(frozen=True)
class Plan:
    heads: tuple[str, ...] = ()
    """Of the ledger that it was made against."""
    diff: str = ""
    """The hash under which that is kept."""
    groups: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()
    """The groups and the sources that must be open to whoever sees it."""
    titles: tuple[str, ...] = ()
    """Of the pages that need approval, as those groups know them."""
    shown_to: tuple[str, ...] = ()
    """The reviewers who were shown its diff. Only they can approve it."""


@dataclass(frozen=True)
class Proposal:
    id: str
    """It derives from the requests and from what they do to pages that need approval."""
    kind: str
    authors: tuple[str, ...]
    """Who asked, and then any other user whose agent finished the work."""
    time: str
    items: tuple[Item, ...]
    plan: Plan
    repliers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By kind of task, a model's name and destination. They find stored replies, and are never called."""
    former: tuple[str, ...] = ()
    """Its ids before it was planned again."""
    rejected_by: str = ""

    @property
    def caption(self) -> str:
        """For the audit chain, which holds no word of a source."""
        return f"proposal {self.id}: {self.kind} by {self.authors[0]}"


def is_in_use(vault: Vault) -> bool:
    return bool(vault.settings.get("approval")) or any((vault.root / FOLDER).glob("*.json"))


def every(vault: Vault) -> list[Proposal]:
    """Oldest first."""
    found = (load_if_there(Proposal, file) for file in (vault.root / FOLDER).glob("*.json"))
    return sorted(filter(None, found), key=lambda own: (own.time, own.id))


def items(vault: Vault) -> dict[str, tuple[Proposal, Item]]:
    return {item.key: (own, item) for own in every(vault) for item in own.items}


def put(vault: Vault, proposal: Proposal) -> None:
    write_atomically(vault.file(_path(proposal)), encode(proposal))


def stage(journal: Journal, proposal: Proposal) -> None:
    """As part of a commit. One with no item left goes."""
    if proposal.items:
        journal.write(_path(proposal), encode(proposal))
    else:
        journal.delete(_path(proposal))


def without(proposals: Iterable[Proposal], goes: Callable[[Item], bool]) -> list[Proposal]:
    """Those that lose an item, as they are then. Their plans are outdated."""
    return [
        replace(own, items=kept, plan=replace(own.plan, heads=(), diff="", shown_to=()))
        for own in proposals
        if (kept := tuple(item for item in own.items if not goes(item))) != own.items
    ]


def rewrite(vault: Vault, proposals: Iterable[Proposal]) -> None:
    """The caller holds the lock."""
    for own in proposals:
        put(vault, own) if own.items else vault.file(_path(own)).unlink(missing_ok=True)
    tidy(vault)


def keep(vault: Vault, data: bytes) -> str:
    if not (file := kept(vault, sha256(data))).exists():
        write_atomically(file, data)
    return sha256(data)


def kept(vault: Vault, digest: str) -> Path:
    """Payloads and diffs are JSON. An original has the same ending, which spares a second folder."""
    return vault.file(f"{FOLDER}/kept/{digest}.json")


def tidy(vault: Vault) -> None:
    """Delete what no proposal names. The caller holds the lock."""
    if files := list((vault.root / FOLDER).glob("kept/*")):
        proposals = every(vault)
        named = {own.plan.diff for own in proposals}
        named |= {name for own in proposals for item in own.items for name in (item.payload, item.original)}
        for file in files:
            if file.stem not in named:
                file.unlink()


def _path(proposal: Proposal) -> str:
    return f"{FOLDER}/{proposal.id}.json"
