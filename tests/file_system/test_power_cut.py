"""After a power cut, a folder holds what it held when it was last flushed."""

import os
import stat
from pathlib import Path

from support.cli_driver import Driver
from support.sample_sources import FERRY


class Disk:
    """It watches `fsync`, and records what each flushed file and folder held at that time."""

    def __init__(self, monkeypatch):
        self.folders = {}
        self.sizes = {}
        self._fsync = os.fsync
        monkeypatch.setattr(os, "fsync", self._watch)

    def _watch(self, descriptor):
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            self.folders[status.st_ino] = set(os.listdir(descriptor))  # noqa: PTH208
        else:
            self.sizes[status.st_ino] = status.st_size
        self._fsync(descriptor)

    def unflushed(self, *folders):
        """Return the paths in these folders that a power cut would lose or damage."""
        lost_paths = []
        for folder in folders:
            for path in (folder, *folder.rglob("*")):
                status = path.stat()
                if path.is_dir():
                    names = {file.name for file in path.iterdir()}
                    is_flushed = self.folders.get(status.st_ino, set()) == names
                else:
                    is_flushed = self.sizes.get(status.st_ino) == status.st_size
                if not is_flushed or path.name not in self.folders.get(path.parent.stat().st_ino, ()):
                    lost_paths.append(path)
        return lost_paths


def test_the_journal_is_flushed_before_the_moves_and_the_moves_before_its_plan_is_deleted(
    tmp_path, monkeypatch
):
    disk = Disk(monkeypatch)
    vault = Driver(tmp_path / "vault")
    folders = [vault.root / name for name in ("raw", "text", "wiki", "ledger")]
    journal = vault.root / ".citewiki/journal"
    checks = []
    real_replace = Path.replace
    real_unlink = Path.unlink

    def checked_replace(path, target):
        is_first_move = path.parent == journal != target.parent and len(checks) % 2 == 0
        if is_first_move:
            checks.append(disk.unflushed(journal))
        return real_replace(path, target)

    def checked_unlink(path, **options):
        if path.name == "plan.json":
            checks.append(disk.unflushed(*folders))
        real_unlink(path, **options)

    monkeypatch.setattr(Path, "replace", checked_replace)
    monkeypatch.setattr(Path, "unlink", checked_unlink)
    vault("init")
    vault.add("ferry.md", FERRY)
    vault("remove", "ferry.md")
    assert checks == [[]] * 6
