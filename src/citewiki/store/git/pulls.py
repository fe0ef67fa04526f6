"""The state in which `git pull` leaves a vault, and concluding the merge or the rebase."""

import io
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from citewiki.core.errors import CitewikiError
from citewiki.core.records.layout import lies_in
from citewiki.store.git.commands import error_cause, repository_config, run, run_for_bytes
from citewiki.store.git.repository import identity_options, repository_folder, stopped_command
from citewiki.store.history import audit
from citewiki.store.vault import Vault

_RESUME_COMMANDS = {
    "merge": "git commit",
    "rebase": "git rebase --continue",
    "cherry-pick": "git cherry-pick --continue",
}
_PICKED_COMMIT_REFS = {"rebase": "REBASE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD"}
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
    """The three commits of a merge."""

    base: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Versions:
    """One file in the three commits of a merge. A version is None where the commit lacks the file."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


def is_half_merged(vault: Vault) -> bool:
    """Return whether the vault holds two clones' work that `rebuild` has yet to join."""
    if len(audit.heads(vault)) > 1:
        return True
    return bool(stopped_command(vault)) and any(is_generated(vault, path) for path in unmerged_paths(vault))


def is_generated(vault: Vault, path: str) -> bool:
    """Return whether citewiki wrote this file, and so resolves a conflict in it."""
    if lies_in(path, "ledger", "text", vault.layout.log):
        return True
    if not path.endswith(".md") or vault.layout.excludes_pages_at(path):
        return False
    return b"\ncitewiki: " in (vault.read(path) or b"")


def unmerged_paths(vault: Vault) -> set[str]:
    entries = _query(vault, "ls-files", "--unmerged", "-z").split("\0")
    return {entry.partition("\t")[2] for entry in entries if entry}


def find_revisions(vault: Vault) -> Revisions | None:
    """Find the commits of a stopped merge or pick, or of the merge that last changed the ledger."""
    merged_commit = _resolve(vault, "MERGE_HEAD")
    if merged_commit:
        return _revisions_of_merge(vault, "HEAD", merged_commit)
    picked_ref = _PICKED_COMMIT_REFS.get(stopped_command(vault))
    picked_commit = _resolve(vault, picked_ref) if picked_ref else ""
    if picked_commit:
        return Revisions(base=f"{picked_commit}^", ours="HEAD", theirs=picked_commit)
    parents = _query(vault, "log", "-1", "--format=%P", "--", audit.HEADS).split()
    return _revisions_of_merge(vault, *parents) if len(parents) == 2 else None


def changed_paths(vault: Vault, base: str, revision: str) -> set[str]:
    options = ("-r", "--name-only", "--no-renames", "--relative", "-z")
    return set(_query(vault, "diff-tree", *options, base, revision).split("\0")) - {""}


def read_versions(vault: Vault, revisions: Revisions, paths: Sequence[str]) -> dict[str, Versions]:
    requests = []
    for path in paths:
        for revision in (revisions.base, revisions.ours, revisions.theirs):
            requests.append(f"{revision}:./{path}\n")
    responses = io.BytesIO(run_for_bytes(vault, "cat-file", "--batch", stdin="".join(requests)))
    versions = {}
    for path in paths:
        versions[path] = Versions(
            base=_read_blob(responses), ours=_read_blob(responses), theirs=_read_blob(responses)
        )
    return versions


def _read_blob(responses: io.BytesIO) -> bytes | None:
    size = responses.readline().split()[-1]
    if not size.isdigit():
        return None
    data_and_line_end = responses.read(int(size) + 1)
    return data_and_line_end[:-1]


def conclude(vault: Vault) -> list[str]:
    """Commit the merge, or go on with the rebase, which may stop again. Return what is left to the user."""
    command = stopped_command(vault)
    conflicted_paths = sorted(unmerged_paths(vault))
    if not (command and vault.uses_git):
        if conflicted_paths:
            return ["citewiki makes no commits here. Conclude the merge with `git add` and `git commit`."]
        return []

    resume = _RESUME_COMMANDS[command]
    if conflicted_paths:
        names = ", ".join(conflicted_paths)
        return [f"Your own files are in conflict: {names}. Resolve and `git add` them, then `{resume}`."]
    try:
        reason = _reason_not_to_resume(vault, command)
        if reason:
            return [f"The wiki is joined, but {reason}. If you trust that, run `{resume}` yourself."]
        run(vault, *identity_options(vault), *resume.split()[1:])
    except subprocess.CalledProcessError as error:
        if not unmerged_paths(vault):
            return [f"The wiki is joined, but `{resume}` failed ({error_cause(error)}). Run it yourself."]
        if not is_half_merged(vault):  # It stopped again, at the user's own files.
            return conclude(vault)
    return []


def _reason_not_to_resume(vault: Vault, command: str) -> str:
    """Say how going on could run a program that the `.git` folder names, in a way that no option prevents."""
    if command == "merge":
        return ""
    if repository_config(vault).has_includes:  # What they say can change with each commit that is picked.
        return "the vault's git config includes other files, which may name programs"
    for name, pattern in _PROGRAMS_IN_STATE.items():
        file = repository_folder(vault) / name
        if file.is_file() and re.search(pattern, file.read_bytes()):
            return f"{file} names a program to run"
    return ""


def _revisions_of_merge(vault: Vault, ours: str, theirs: str) -> Revisions | None:
    base = _query(vault, "merge-base", ours, theirs)
    return Revisions(base=base, ours=ours, theirs=theirs) if base else None


def _resolve(vault: Vault, ref: str) -> str:
    return _query(vault, "rev-parse", "--quiet", "--verify", ref)


def _query(vault: Vault, *arguments: str) -> str:
    """Return git's output, or "" where there is no git or no repository."""
    return run(vault, *arguments, check=False) if shutil.which("git") else ""
