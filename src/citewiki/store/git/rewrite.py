"""Rewriting all of a repository's history, and destroying the old one. It can be repeated after a kill.

Every commit stays, with its author, date and parents. One that nothing changes in keeps its id.
"""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Protocol

from citewiki.store import git
from citewiki.store.git.objects import Objects, objects_of
from citewiki.store.vault import Vault

_STASH = "refs/stash"
_SUBMODULE = b"160000"
_SIGNED = re.compile(rb"\n(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*")
_REMAINS = (
    *("*_HEAD", "*MSG", "AUTO_MERGE", "MERGE_RR", "BISECT_*", "rr-cache", "lost-found", "sharedindex.*"),
    *("objects/pack/*.keep", "objects/pack/multi-pack-index*", "objects/info/commit-graph*"),
    *("objects/tmp_*", "objects/pack/tmp_*", "objects/pack/.tmp-*"),
)
_KEEP_NOTHING = ("gc.reflogExpire=now", "gc.reflogExpireUnreachable=now", "gc.bigPackThreshold=0")


class Censor(Protocol):
    def file(self, path: str, data: bytes) -> bytes | None:
        """What is left of one version of a file, if anything."""

    def message(self, text: str) -> str: ...


def rewrite(vault: Vault, censor: Censor) -> None:
    with objects_of(vault) as objects:
        history = _History(vault, objects, censor)
        refs, stashes = _refs(vault), _stashes(vault)
        history.rewrite_commits([*refs.values(), *(own for own, _ in stashes)])
        moved = {ref: history.anew(old) for ref, old in refs.items()}
        restashed = [(history.anew(own), censor.message(message)) for own, message in stashes]
        staged = history.staged()
        objects.store()
    for ref, new in moved.items():
        _move(vault, ref, _renamed(ref, censor, new), refs[ref], new)
    if restashed != stashes:
        _restash(vault, list(dict(restashed).items()))
    _restage(vault, staged)
    _destroy_unreachable(vault)


class _History:
    def __init__(self, vault: Vault, objects: Objects, censor: Censor) -> None:
        self._vault, self._objects, self._censor = vault, objects, censor
        self._commits: dict[str, str] = {}
        self._entries: dict[tuple[bytes, str], str | None] = {}

    def rewrite_commits(self, tips: list[str]) -> None:
        oldest_first = ("--no-replace-objects", "rev-list", "--topo-order", "--reverse", "--stdin")
        for name in git.run(self._vault, *oldest_first, feed="".join(f"{tip}\n" for tip in tips)).split():
            self._commits[name] = self._commit(name)

    def anew(self, name: str) -> str:
        kind, data = self._objects.read(name)
        if kind == "tag":
            return self._tag(name, data)
        return self._commits.get(name) or self._entry(b"", name) or self._objects.add(kind, b"")

    def staged(self) -> bytes:
        """The index, as `update-index --index-info` reads it."""
        rows = []
        for row in filter(None, git.run_for_bytes(self._vault, "ls-files", "--stage", "-z").split(b"\0")):
            about, _, path = row.partition(b"\t")
            mode, name, stage = about.split()
            if new := name.decode() if mode == _SUBMODULE else self._entry(path, name.decode()):
                rows.append(b"%s %s %s\t%s\0" % (mode, new.encode(), stage, path))
        return b"".join(rows)

    def _commit(self, name: str) -> str:
        head, _, message = self._objects.read(name)[1].partition(b"\n\n")
        first, *rest = _SIGNED.sub(b"", head).split(b"\n")
        tree = first.split()[1].decode()
        parents = [line.split()[1].decode() for line in rest if line.startswith(b"parent ")]
        new_tree, new_message = self._entry(b"", tree) or self._objects.add("tree", b""), self._said(message)
        if (new_tree, new_message) == (tree, message) and all(self._commits.get(p, p) == p for p in parents):
            return name
        lines = [f"tree {new_tree}", *(f"parent {self._commits[p]}" for p in parents if p in self._commits)]
        head = b"\n".join([*map(str.encode, lines), *rest[len(parents) :]])
        return self._objects.add("commit", head + b"\n\n" + new_message)

    def _tag(self, name: str, data: bytes) -> str:
        head, _, message = data.partition(b"\n\n")
        first, kind, label, *rest = head.split(b"\n")
        target = self.anew(first.split()[1].decode())
        new_label = label if self._said(label) == label else f"tag erased-{target[:8]}".encode()
        new_head = b"\n".join([f"object {target}".encode(), kind, new_label, *rest])
        if (new_head, self._said(message)) == (head, message):
            return name
        return self._objects.add("tag", new_head + b"\n\n" + self._said(message.split(b"-----BEGIN ")[0]))

    def _said(self, message: bytes) -> bytes:
        return self._censor.message(message.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _entry(self, path: bytes, name: str) -> str | None:
        if (path, name) not in self._entries:
            kind, old = self._objects.read(name)
            if kind == "tree":
                new = self._tree(path, old, len(name) // 2) or None
            else:
                new = self._censor.file(path.decode(errors="replace"), old)
            kept = None if new is None else name if new == old else self._objects.add(kind, new)
            self._entries[path, name] = kept
        return self._entries[path, name]

    def _tree(self, folder: bytes, data: bytes, width: int) -> bytes:
        rows = []
        for mode, file, name in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % width, data):
            path = b"/".join(filter(None, (folder, file)))
            if new := name.hex() if mode == _SUBMODULE else self._entry(path, name.hex()):
                rows.append(b"%s %s\0%s" % (mode, file, bytes.fromhex(new)))
        return b"".join(rows)


def _refs(vault: Vault) -> dict[str, str]:
    """All but the stash and those that only name another."""
    listing = git.run(vault, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
    refs = {row[0]: row[1] for line in listing.splitlines() if len(row := line.split()) == 2}
    refs.pop(_STASH, None)
    return refs if _branch(vault) else refs | {"HEAD": git.run(vault, "rev-parse", "HEAD")}


def _branch(vault: Vault) -> str:
    return git.run(vault, "symbolic-ref", "--quiet", "HEAD", check=False)


def _renamed(ref: str, censor: Censor, target: str) -> str:
    *kind, name = ref.split("/", 2)
    return ref if censor.message(name) == name else "/".join([*kind, f"erased-{target[:8]}"])


def _move(vault: Vault, ref: str, new_ref: str, old: str, new: str) -> None:
    update = (*git.identity(vault), "update-ref", "--no-deref")
    if (new_ref, new) != (ref, old):
        git.run(vault, *update, new_ref, new)
    if new_ref != ref:
        if _branch(vault) == ref:
            git.run(vault, "symbolic-ref", "HEAD", new_ref)
        git.run(vault, "config", "--remove-section", f"branch.{ref.split('/', 2)[2]}", check=False)
        git.run(vault, *update, "-d", ref)


def _stashes(vault: Vault) -> list[tuple[str, str]]:
    """Oldest first, each with its message."""
    listing = git.run(vault, "log", "--walk-reflogs", "--format=%H %gs", _STASH, "--", check=False)
    return [line.partition(" ")[::2] for line in reversed(listing.splitlines())]


def _restash(vault: Vault, stashes: list[tuple[str, str]]) -> None:
    """The new entries come before the old ones go, so a kill loses none."""
    who = git.identity(vault)
    for name, message in stashes:
        git.run(vault, *who, "update-ref", "--create-reflog", "-m", message or "stash", _STASH, name)
    for _ in _stashes(vault)[len(stashes) :]:
        git.run(vault, "reflog", "delete", "--rewrite", f"{_STASH}@{{{len(stashes)}}}")


def _restage(vault: Vault, entries: bytes) -> None:
    """A new index, since the old one remembers names in its caches."""
    index = _folder(vault) / "citewiki-index"
    whole = ("-c", "core.splitIndex=false")
    git.run(vault, *whole, "read-tree", "--empty", index=str(index))
    git.run(vault, *whole, "update-index", "-z", "--index-info", feed=entries, index=str(index))
    git.run(vault, *whole, "update-index", "-q", "--refresh", index=str(index), check=False)
    index.replace(index.with_name("index"))


def _destroy_unreachable(vault: Vault) -> None:
    if "gc.recentobjectshook" in git.repository_config(vault).keys:  # No option overrides this one.
        reason = b"the vault's git config names a program in gc.recentObjectsHook, which you must unset"
        raise subprocess.CalledProcessError(1, "git gc", b"", reason)
    for path in [path for pattern in _REMAINS for path in _folder(vault).glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    settings = (word for setting in _KEEP_NOTHING for word in ("-c", setting))
    git.run(vault, *settings, "gc", "--quiet", "--prune=now")  # Git exempts the stash's reflog from these.


def _folder(vault: Vault) -> Path:
    return Path(git.run(vault, "rev-parse", "--absolute-git-dir"))
