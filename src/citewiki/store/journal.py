"""A commit happens whole or not at all.

New files are staged in `.citewiki/journal/`, where a full disk does no harm. Writing the plan is the
moment of commit: before it the next command discards the journal, and after it finishes the moves.
The plan is deleted only when the moves are on the disk, so the same holds after a power cut.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from citewiki.core.records.ids import sha256
from citewiki.store import git, ledger
from citewiki.store.codec import encode, load
from citewiki.store.disk import flush_folder, flush_parents, make_folder, write_atomically, write_durably
from citewiki.store.git import line_ends
from citewiki.store.history import log
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class _Step:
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
    originals: tuple[str, ...]
    unversioned: tuple[str, ...] = ()


class Journal:
    """The caller holds the vault's lock."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._folder = _folder(vault)
        self._steps: dict[str, _Step] = {}
        self._staged = 0
        self.digests: dict[str, str] = {}
        """The hash of each file to be written, or "" for one to be deleted."""
        self.originals: list[str] = []
        """Files in place already that belong in the git commit, such as those ingested from raw/."""
        self.unversioned: set[str] = set()
        """Files that are written, and that only their owner puts into git."""

    def write(self, path: str, data: bytes, *, expected: str | None = None) -> None:
        self._vault.file(path)
        if path.startswith("ledger/") and path.endswith(".json") and not ledger.is_ledger_path(path):
            raise ValueError(f"{path} would never be read, since store/ledger.py knows no such name")
        make_folder(self._folder)
        self._staged += 1
        write_durably(self._folder / str(self._staged), data)
        self._steps[path] = _Step(path, str(self._staged), expected)
        self.digests[path] = sha256(data)

    def update(self, path: str, data: bytes) -> bool:
        """Write the file unless it holds this already."""
        differs = self._vault.read(path) != data
        if differs:
            self.write(path, data)
        return differs

    def delete(self, path: str, *, expected: str | None = None) -> None:
        self._vault.file(path)
        self._steps[path] = _Step(path, expected=expected)
        self.digests[path] = ""

    def seal(self, message: str, log_entries: str) -> None:
        self._add_line_end_rules()
        # Where a file system ignores case, a page's old path and its new one may be one file.
        written = {path.casefold() for path, step in self._steps.items() if step.staged}
        steps = tuple(
            sorted(
                self._steps.values(), key=lambda own: bool(own.staged) or own.path.casefold() not in written
            )
        )
        plan = _Plan(
            message, steps, log_entries, log.size(self._vault), tuple(self.originals), tuple(self.unversioned)
        )
        make_folder(self._folder)
        flush_folder(self._folder)  # A staged file that is missing counts as moved, so these come first.
        write_atomically(self._folder / "plan.json", encode(plan))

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
    folder, warnings = _folder(vault), []
    if is_sealed(vault):
        plan = load(_Plan, folder / "plan.json")
        warnings = [
            f"{step.path} was edited while citewiki wrote it, and was left as it is. "
            "Run `citewiki rebuild` to bring it up to date."
            for step in plan.steps
            if not _take(vault, step)
        ]
        log.append_once(vault, plan.log_entries, since=plan.log_size)
        flush_parents(vault.root, [*(step.path for step in plan.steps), vault.layout.log])
        written = (step.path for step in plan.steps if step.path not in plan.unversioned)
        warnings += git.commit(vault, [*written, *plan.originals, vault.layout.log], plan.message)
        (folder / "plan.json").unlink()
        flush_folder(folder)
    if folder.exists():
        shutil.rmtree(folder)
    return warnings


def _folder(vault: Vault) -> Path:
    return vault.root / ".citewiki" / "journal"


def _take(vault: Vault, step: _Step) -> bool:
    target, staged = vault.file(step.path), _folder(vault) / Path(step.staged).name
    if not (staged if step.staged else target).exists():
        return True
    if step.expected is not None and target.exists() and sha256(target.read_bytes()) != step.expected:
        return False
    if step.staged:
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)
    else:
        target.unlink()
    return True
