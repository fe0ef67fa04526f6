"""Back up a vault with its users, masking key and reading marks, while the server runs.

    python backup.py VAULT ARCHIVE.tar.gz

Run it as the server's account. `tar -xzf ARCHIVE.tar.gz -C /` puts everything back where it was.
"""

import os
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_config_path


def back_up(vault: Path, archive: Path) -> None:
    config = user_config_path("citewiki", appauthor=False).resolve()
    scratch = vault / ".citewiki"
    if not (vault / "ledger" / "format.json").is_file():
        sys.exit(f"{vault} is no vault. Name the folder that holds ledger/.")
    if archive.is_relative_to(vault):
        sys.exit(f"{archive} lies in the vault. Name a place outside it.")
    if not (config / "teams").is_dir():
        print(f"{config} holds no users. If the wiki has some, run this as the server's account.")
    with tempfile.TemporaryDirectory(dir=archive.parent) as staging:
        partial = Path(staging, "archive")
        partial.touch(mode=0o600)
        # Writers wait for this lock, so the archive holds whole commits only.
        with FileLock(scratch / "lock"), tarfile.open(partial, "w:gz", compresslevel=1) as tar:
            for path in (vault, *vault.rglob("*"), config, *config.rglob("*")):
                with suppress(FileNotFoundError):  # Pending work comes and goes without the lock.
                    if path.parent == config / "reading":
                        add_database(tar, path, Path(staging))
                    elif not (path.parent == scratch and ".sqlite" in path.name):  # Caches are made anew.
                        tar.add(path, recursive=False)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(archive)


def add_database(tar: tarfile.TarFile, path: Path, staging: Path) -> None:
    """A plain copy could catch it in the middle of a write."""
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(staging / path.name)) as copy:
            live.backup(copy)
        tar.add(staging / path.name, arcname=path)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    back_up(*(Path(argument).resolve() for argument in sys.argv[1:]))
