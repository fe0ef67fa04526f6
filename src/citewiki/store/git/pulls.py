"""The state in which `git pull` leaves a vault, and concluding it."""

import io
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from citewiki.core.errors import CitewikiError
from citewiki.core.records.layout import lies_in
from citewiki.store import git
from citewiki.store.history import audit
from citewiki.store.vault import Vault

_RESUME = {
    "merge": "git commit",
    "rebase": "git rebase --continue",
    "cherry-pick": "git cherry-pick --continue",
}
_PROGRAMS_IN_STATE = {
    "rebase-merge/git-rebase-todo": rb"(?m)^\s*(x|exec)\s",
    "rebase-merge/strategy": rb"\A(?!(ort|recursive)\s*\Z)",
    "sequencer/todo": rb"(?m)^\s*(x|exec)\s",
    "sequencer/opts": rb"(?i)strategy\s*=|\[\s*include",
}
"""The files in which a stopped rebase or pick keeps commands and merge strategies, and how to find one."""


class HalfMergedError(CitewikiError):
    code = "half-merged"

    def __init__(self) -> None:
        super().__init__(
            "This vault holds the work of two clones, which is not joined yet. Run `citewiki rebuild`: "
            "it resolves the conflicts in citewiki's files, and concludes the merge."
        )


@dataclass(frozen=True)
class Revisions:
    base: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Versions:
    """Of one file. None where a revision lacks it."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


def is_half_merged(vault: Vault) -> bool:
    if len(audit.heads(vault)) > 1:
        return True
    return bool(git.stopped_command(vault)) and any(
        is_generated(vault, path) for path in unmerged_paths(vault)
    )


def is_generated(vault: Vault, path: str) -> bool:
    """Whether citewiki wrote this file, and so resolves a conflict in it."""
    if lies_in(path, "ledger", "text", vault.layout.log):
        return True
    return (
        path.endswith(".md") and not vault.layout.bars(path) and b"\ncitewiki: " in (vault.read(path) or b"")
    )


def unmerged_paths(vault: Vault) -> set[str]:
    return {row.partition("\t")[2] for row in _ask(vault, "ls-files", "--unmerged", "-z").split("\0") if row}


def find_revisions(vault: Vault) -> Revisions | None:
    """Of the merge or pick that has stopped, or of the merge commit that last changed the ledger."""
    if theirs := _commit(vault, "MERGE_HEAD"):
        return _of_merge(vault, "HEAD", theirs)
    if (name := git.stopped_command(vault)) and (
        picked := _commit(vault, f"{name.upper().replace('-', '_')}_HEAD")
    ):
        return Revisions(f"{picked}^", "HEAD", picked)
    parents = _ask(vault, "log", "-1", "--format=%P", "--", audit.HEADS).split()
    return _of_merge(vault, *parents) if len(parents) == 2 else None


def changed_paths(vault: Vault, base: str, revision: str) -> set[str]:
    listing = _ask(
        vault, "diff-tree", "-r", "--name-only", "--no-renames", "--relative", "-z", base, revision
    )
    return set(filter(None, listing.split("\0")))


def read_versions(vault: Vault, at: Revisions, paths: Sequence[str]) -> dict[str, Versions]:
    feed = "".join(f"{own}:./{path}\n" for path in paths for own in (at.base, at.ours, at.theirs))
    stream = io.BytesIO(git.run_for_bytes(vault, "cat-file", "--batch", feed=feed))

    def blob() -> bytes | None:
        size = stream.readline().split()[-1]
        return stream.read(int(size) + 1)[:-1] if size.isdigit() else None

    return {path: Versions(blob(), blob(), blob()) for path in paths}


def conclude(vault: Vault) -> list[str]:
    """Commit the merge, or go on with the rebase, which may stop again. Returns what is left to the user."""
    step, left = git.stopped_command(vault), sorted(unmerged_paths(vault))
    if not (step and vault.uses_git):
        return ["citewiki makes no commits here. Conclude the merge with `git add` and `git commit`."] * bool(
            left
        )
    if left:
        names = ", ".join(left)
        return [
            f"Your own files are in conflict: {names}. Resolve and `git add` them, then `{_RESUME[step]}`."
        ]
    try:
        if reason := _reason_not_to_resume(vault, step):
            return [f"The wiki is joined, but {reason}. If you trust that, run `{_RESUME[step]}` yourself."]
        git.run(vault, *git.identity(vault), *_RESUME[step].split()[1:])
    except subprocess.CalledProcessError as error:
        if not unmerged_paths(vault):
            return [
                f"The wiki is joined, but `{_RESUME[step]}` failed ({git.error_cause(error)}). "
                "Run it yourself."
            ]
        if not is_half_merged(vault):
            return conclude(vault)
    return []


def _reason_not_to_resume(vault: Vault, step: str) -> str:
    """Say how going on could run a program that the `.git` folder names, in a way that no option prevents."""
    if step == "merge":
        return ""
    if git.repository_config(vault).has_includes:  # What they say can change with each commit that is picked.
        return "the vault's git config includes other files, which may name programs"
    for name, pattern in _PROGRAMS_IN_STATE.items():
        file = git.repository_folder(vault) / name
        if file.is_file() and re.search(pattern, file.read_bytes()):
            return f"{file} names a program to run"
    return ""


def _of_merge(vault: Vault, ours: str, theirs: str) -> Revisions | None:
    base = _ask(vault, "merge-base", ours, theirs)
    return Revisions(base, ours, theirs) if base else None


def _commit(vault: Vault, name: str) -> str:
    return _ask(vault, "rev-parse", "--quiet", "--verify", name)


def _ask(vault: Vault, *arguments: str) -> str:
    """Nothing where there is no git, or no repository."""
    return git.run(vault, *arguments, check=False) if shutil.which("git") else ""
