"""Rewriting all of a repository's history, and destroying the old one. It can be repeated after a kill.

Every commit stays, with its author, date and parents. One that nothing changes in keeps its id.
"""

import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple, Protocol

from citewiki.store.git.commands import repository_config, run, run_for_bytes
from citewiki.store.git.objects import ObjectStore, open_object_store
from citewiki.store.git.repository import identity_options
from citewiki.store.vault import Vault

_STASH = "refs/stash"
_SUBMODULE_MODE = b"160000"
_SIGNATURE_HEADERS = re.compile(rb"\n(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*")
_FILES_THAT_KEEP_HISTORY = (
    "*_HEAD",
    "*MSG",
    "AUTO_MERGE",
    "MERGE_RR",
    "BISECT_*",
    "rr-cache",
    "lost-found",
    "sharedindex.*",
    "objects/pack/*.keep",
    "objects/pack/multi-pack-index*",
    "objects/info/commit-graph*",
    "objects/tmp_*",
    "objects/pack/tmp_*",
    "objects/pack/.tmp-*",
)
_KEEP_NOTHING = ("gc.reflogExpire=now", "gc.reflogExpireUnreachable=now", "gc.bigPackThreshold=0")


class Censor(Protocol):
    def file(self, path: str, data: bytes) -> bytes | None:
        """Return what is left of one version of a file, or None to delete it."""

    def message(self, text: str) -> str:
        """Return what is left of a message, or of the name of a branch or a tag."""


class _Stash(NamedTuple):
    commit_id: str
    message: str


def rewrite(vault: Vault, censor: Censor) -> None:
    with open_object_store(vault) as objects:
        rewriter = _ObjectRewriter(vault, objects, censor)
        old_targets = _read_refs(vault)
        old_stashes = _read_stashes(vault)
        rewriter.rewrite_commits([*old_targets.values(), *(stash.commit_id for stash in old_stashes)])
        new_targets = {ref: rewriter.rewrite_target(target) for ref, target in old_targets.items()}
        new_stashes = []
        for stash in old_stashes:
            new_stashes.append(
                _Stash(rewriter.rewrite_target(stash.commit_id), censor.message(stash.message))
            )
        index_entries = rewriter.rewrite_index_entries()
        objects.write_new_objects()
    for ref, new_target in new_targets.items():
        _update_ref(vault, censor, ref, old_target=old_targets[ref], new_target=new_target)
    if new_stashes != old_stashes:
        _replace_stashes(vault, new_stashes)
    _replace_index(vault, index_entries)
    _destroy_unreachable(vault)


class _ObjectRewriter:
    """It writes the censored twin of each object, and remembers the new ids."""

    def __init__(self, vault: Vault, objects: ObjectStore, censor: Censor) -> None:
        self._vault = vault
        self._objects = objects
        self._censor = censor
        self._new_commit_ids: dict[str, str] = {}
        self._new_entry_ids: dict[tuple[bytes, str], str | None] = {}

    def rewrite_commits(self, tips: list[str]) -> None:
        oldest_first = ("--no-replace-objects", "rev-list", "--topo-order", "--reverse", "--stdin")
        listing = "".join(f"{tip}\n" for tip in tips)
        for commit_id in run(self._vault, *oldest_first, stdin=listing).split():
            self._new_commit_ids[commit_id] = self._rewrite_commit(commit_id)

    def rewrite_target(self, object_id: str) -> str:
        """Return the new id of what a ref or a tag points at, which may be an object of any type."""
        target = self._objects.read(object_id)
        if target.type == "tag":
            return self._rewrite_tag(object_id, target.data)
        if object_id in self._new_commit_ids:
            return self._new_commit_ids[object_id]
        return self._rewrite_entry(b"", object_id) or self._objects.add(target.type, b"")

    def rewrite_index_entries(self) -> bytes:
        """Return git's index, in the form that `update-index --index-info` reads."""
        entries = []
        for entry in run_for_bytes(self._vault, "ls-files", "--stage", "-z").split(b"\0"):
            if not entry:
                continue
            fields, _, path = entry.partition(b"\t")
            mode, object_id, stage = fields.split()
            new_id = self._rewrite_child(mode, path, object_id.decode())
            if new_id:
                entries.append(b"%s %s %s\t%s\0" % (mode, new_id.encode(), stage, path))
        return b"".join(entries)

    def _rewrite_commit(self, commit_id: str) -> str:
        header, _, message = self._objects.read(commit_id).data.partition(b"\n\n")
        tree_line, *other_lines = _SIGNATURE_HEADERS.sub(b"", header).split(b"\n")
        tree = _header_value(tree_line)
        parents = [_header_value(line) for line in other_lines if line.startswith(b"parent ")]
        new_tree = self._rewrite_entry(b"", tree) or self._objects.add("tree", b"")
        new_message = self._censor_bytes(message)
        has_same_parents = all(self._new_commit_ids.get(parent, parent) == parent for parent in parents)
        if new_tree == tree and new_message == message and has_same_parents:
            return commit_id

        lines = [f"tree {new_tree}".encode()]
        for parent in parents:
            if parent in self._new_commit_ids:  # A shallow clone lacks some parents.
                lines.append(f"parent {self._new_commit_ids[parent]}".encode())
        lines += other_lines[len(parents) :]
        return self._objects.add("commit", b"\n".join(lines) + b"\n\n" + new_message)

    def _rewrite_tag(self, tag_id: str, data: bytes) -> str:
        header, _, message = data.partition(b"\n\n")
        object_line, type_line, name_line, *other_lines = header.split(b"\n")
        target = self.rewrite_target(_header_value(object_line))
        if self._censor_bytes(name_line) != name_line:
            name_line = f"tag erased-{target[:8]}".encode()
        new_header = b"\n".join([f"object {target}".encode(), type_line, name_line, *other_lines])
        if new_header == header and self._censor_bytes(message) == message:
            return tag_id
        unsigned_message = message.split(b"-----BEGIN ")[0]
        return self._objects.add("tag", new_header + b"\n\n" + self._censor_bytes(unsigned_message))

    def _censor_bytes(self, message: bytes) -> bytes:
        return self._censor.message(message.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _rewrite_child(self, mode: bytes, path: bytes, object_id: str) -> str | None:
        return object_id if mode == _SUBMODULE_MODE else self._rewrite_entry(path, object_id)

    def _rewrite_entry(self, path: bytes, object_id: str) -> str | None:
        """Return the new id of a file or a folder, or None if nothing is left of it."""
        if (path, object_id) in self._new_entry_ids:
            return self._new_entry_ids[path, object_id]
        entry = self._objects.read(object_id)
        if entry.type == "tree":
            new_data = self._rewrite_tree(path, entry.data, id_bytes=len(object_id) // 2) or None
        else:
            new_data = self._censor.file(path.decode(errors="replace"), entry.data)
        if new_data is None:
            new_id = None
        elif new_data == entry.data:
            new_id = object_id
        else:
            new_id = self._objects.add(entry.type, new_data)
        self._new_entry_ids[path, object_id] = new_id
        return new_id

    def _rewrite_tree(self, folder: bytes, data: bytes, *, id_bytes: int) -> bytes:
        entries = []
        for mode, name, binary_id in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, data):
            path = folder + b"/" + name if folder else name
            new_id = self._rewrite_child(mode, path, binary_id.hex())
            if new_id:
                entries.append(b"%s %s\0%s" % (mode, name, bytes.fromhex(new_id)))
        return b"".join(entries)


def _header_value(line: bytes) -> str:
    return line.split()[1].decode()


def _read_refs(vault: Vault) -> dict[str, str]:
    """Return the target of each ref and of a detached HEAD, without the stash and symbolic refs."""
    targets = {}
    for line in run(vault, "for-each-ref", "--format=%(refname) %(objectname) %(symref)").splitlines():
        ref, target, *symbolic_target = line.split()
        if not symbolic_target and ref != _STASH:
            targets[ref] = target
    if not _current_branch(vault):
        targets["HEAD"] = run(vault, "rev-parse", "HEAD")
    return targets


def _current_branch(vault: Vault) -> str:
    return run(vault, "symbolic-ref", "--quiet", "HEAD", check=False)


def _update_ref(vault: Vault, censor: Censor, ref: str, *, old_target: str, new_target: str) -> None:
    """Point a ref at its new target, and rename it if its name must go too."""
    *namespace, name = ref.split("/", 2)
    new_ref = ref
    if censor.message(name) != name:
        new_ref = "/".join([*namespace, f"erased-{new_target[:8]}"])
    update = (*identity_options(vault), "update-ref", "--no-deref")
    if new_ref != ref or new_target != old_target:
        run(vault, *update, new_ref, new_target)
    if new_ref != ref:
        if _current_branch(vault) == ref:
            run(vault, "symbolic-ref", "HEAD", new_ref)
        run(vault, "config", "--remove-section", f"branch.{name}", check=False)
        run(vault, *update, "-d", ref)


def _read_stashes(vault: Vault) -> list[_Stash]:
    """Return the stashes, oldest first."""
    listing = run(vault, "log", "--walk-reflogs", "--format=%H %gs", _STASH, "--", check=False)
    stashes = []
    for line in reversed(listing.splitlines()):
        commit_id, _, message = line.partition(" ")
        stashes.append(_Stash(commit_id, message))
    return stashes


def _replace_stashes(vault: Vault, stashes: list[_Stash]) -> None:
    """The new entries come before the old ones go, so a kill loses none. A repeat may list one twice."""
    messages = {stash.commit_id: stash.message for stash in stashes}
    identity = identity_options(vault)
    for commit_id, message in messages.items():
        run(vault, *identity, "update-ref", "--create-reflog", "-m", message or "stash", _STASH, commit_id)
    old_count = len(_read_stashes(vault)) - len(messages)
    for _ in range(old_count):
        run(vault, "reflog", "delete", "--rewrite", f"{_STASH}@{{{len(messages)}}}")


def _replace_index(vault: Vault, entries: bytes) -> None:
    """Write git's index from scratch, since the old one remembers names in its caches."""
    new_index = _git_folder(vault) / "citewiki-index"
    in_one_file = ("-c", "core.splitIndex=false")
    run(vault, *in_one_file, "read-tree", "--empty", index=str(new_index))
    run(vault, *in_one_file, "update-index", "-z", "--index-info", stdin=entries, index=str(new_index))
    run(vault, *in_one_file, "update-index", "-q", "--refresh", index=str(new_index), check=False)
    new_index.replace(new_index.with_name("index"))


def _destroy_unreachable(vault: Vault) -> None:
    if "gc.recentobjectshook" in repository_config(vault).keys:  # No option overrides this one.
        reason = b"the vault's git config names a program in gc.recentObjectsHook, which you must unset"
        raise subprocess.CalledProcessError(1, "git gc", b"", reason)
    folder = _git_folder(vault)
    for pattern in _FILES_THAT_KEEP_HISTORY:
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    options = []
    for setting in _KEEP_NOTHING:  # Git exempts the stash's reflog from these.
        options += ["-c", setting]
    run(vault, *options, "gc", "--quiet", "--prune=now")


def _git_folder(vault: Vault) -> Path:
    return Path(run(vault, "rev-parse", "--absolute-git-dir"))
