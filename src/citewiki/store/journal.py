"""The journal makes a commit happen whole or not at all.

New files are staged in `.citewiki/journal/`, where a full disk does no harm. Writing the plan is the
moment of commit: before it the next command discards the journal, and after it finishes the moves.
The plan is deleted only when the moves are on the disk, so the same holds after a power cut.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from citewiki.core.records.ids import sha256
from citewiki.store import ledger
from citewiki.store.codec import encode, load
from citewiki.store.disk import flush_folder, flush_parents, make_folder, write_atomically, write_durably
from citewiki.store.git import line_ends
from citewiki.store.git.commit import commit_paths
from citewiki.store.history import log
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class _Step:
    """One file to write or to delete."""

    path: str
    staged: str = ""
    """The staged file's name, or "" to delete the path."""
    expected: str | None = None
    """The hash of what was read there ("" for nothing). A file that has changed since is left alone."""


@dataclass(frozen=True)
class _Plan:
    message: str
    steps: tuple[_Step, ...]
    log_entries: str
    log_size: int
    """The size of the log before this commit, by which a repeat sees what is already appended."""
    originals: tuple[str, ...]
    unversioned: tuple[str, ...] = ()


class Journal:
    """The files of one commit, staged until it is sealed. The caller holds the vault's lock."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._folder = _folder(vault)
        self._steps: dict[str, _Step] = {}
        self._staged_count = 0
        self.digests: dict[str, str] = {}
        """The hash of each file to be written, or "" for one to be deleted."""
        self.originals: list[str] = []
        """Files in place already that belong in the git commit, such as those ingested from raw/."""
        self.unversioned: set[str] = set()
        """Files that are written, and that only their owner puts into git."""

    def write(self, path: str, data: bytes, *, expected: str | None = None) -> None:
        """Stage a file. With `expected`, a file that no longer has that hash is left alone."""
        self._vault.file(path)  # This refuses a path that leads out of the vault.
        if path.startswith("ledger/") and path.endswith(".json") and not ledger.is_ledger_path(path):
            raise ValueError(f"{path} would never be read, since store/ledger.py knows no such name")
        make_folder(self._folder)
        self._staged_count += 1
        write_durably(self._folder / str(self._staged_count), data)
        self._steps[path] = _Step(path, str(self._staged_count), expected)
        self.digests[path] = sha256(data)

    def update(self, path: str, data: bytes) -> bool:
        """Stage the file unless it holds this already. Return whether it was staged."""
        differs = self._vault.read(path) != data
        if differs:
            self.write(path, data)
        return differs

    def delete(self, path: str, *, expected: str | None = None) -> None:
        self._vault.file(path)
        self._steps[path] = _Step(path, expected=expected)
        self.digests[path] = ""

    def seal(self, message: str, log_entries: str) -> None:
        """Write the plan. From here on the commit stands, and `finish` carries it out."""
        self._add_line_end_rules()
        plan = _Plan(
            message=message,
            steps=self._ordered_steps(),
            log_entries=log_entries,
            log_size=log.size(self._vault),
            originals=tuple(self.originals),
            unversioned=tuple(self.unversioned),
        )
        make_folder(self._folder)
        flush_folder(self._folder)  # A staged file that is missing counts as moved, so these come first.
        write_atomically(self._folder / "plan.json", encode(plan))

    def _ordered_steps(self) -> tuple[_Step, ...]:
        """Where a file system ignores case, a page's old path and its new one may be one file.

        So a deletion of a path that is also written comes first.
        """
        written_paths = {path.casefold() for path, step in self._steps.items() if step.staged}
        early_steps = []
        other_steps = []
        for step in self._steps.values():
            if not step.staged and step.path.casefold() in written_paths:
                early_steps.append(step)
            else:
                other_steps.append(step)
        return (*early_steps, *other_steps)

    def _add_line_end_rules(self) -> None:
        files = line_ends.missing_rules(self._vault)
        for path, data in files.items():
            self.write(path, data)
        if files:
            self.originals += line_ends.converted_originals(self._vault)


def is_sealed(vault: Vault) -> bool:
    return (_folder(vault) / "plan.json").exists()


def finish(vault: Vault) -> list[str]:
    """Carry out a sealed journal or discard an unsealed one, and return warnings. It can be repeated."""
    folder = _folder(vault)
    warnings = []
    if is_sealed(vault):
        plan = load(_Plan, folder / "plan.json")
        for step in plan.steps:
            if not _apply_step(vault, step):
                warnings.append(
                    f"{step.path} was edited while citewiki wrote it, and was left as it is. "
                    "Run `citewiki rebuild` to bring it up to date."
                )
        log.append_once(vault, plan.log_entries, since=plan.log_size)
        flush_parents(vault.root, [*(step.path for step in plan.steps), vault.layout.log])
        written = (step.path for step in plan.steps if step.path not in plan.unversioned)
        warnings += commit_paths(vault, [*written, *plan.originals, vault.layout.log], plan.message)
        (folder / "plan.json").unlink()
        flush_folder(folder)
    if folder.exists():
        shutil.rmtree(folder)
    return warnings


def discard_unsealed(vault: Vault) -> None:
    """Delete the staged files of a transaction that ended without a commit."""
    if _folder(vault).exists() and not is_sealed(vault):
        shutil.rmtree(_folder(vault))


def _folder(vault: Vault) -> Path:
    return vault.root / ".citewiki" / "journal"


def _apply_step(vault: Vault, step: _Step) -> bool:
    """Move or delete one file. Return False if it was left alone, since somebody has changed it."""
    target = vault.file(step.path)
    staged = _folder(vault) / Path(step.staged).name
    is_done = not staged.exists() if step.staged else not target.exists()
    if is_done:
        return True
    if step.expected is not None and target.exists() and sha256(target.read_bytes()) != step.expected:
        return False
    if step.staged:
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)
    else:
        target.unlink()
    return True
