"""Writing files so that a kill, a full disk or a power cut leaves no half of one."""

import errno
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

_CANNOT_FLUSH = (errno.EINVAL, errno.ENOTSUP, errno.EBADF)
"""What file systems answer that have no way to flush a folder, such as some network shares."""


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file, so that a reader or a crash finds either all of the old bytes or all of the new."""
    make_folder(path.parent)
    temporary = path.with_name(f"{secrets.token_hex(8)}.tmp")
    try:
        write_durably(temporary, data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    flush_folder(path.parent)


def write_durably(path: Path, data: bytes, *, append: bool = False) -> None:
    """Write the bytes through to the disk. A new file's name is there once its folder is flushed."""
    with path.open("ab" if append else "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, so that they outlast a power cut."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush_folder(folder.parent)


def flush_folder(folder: Path) -> None:
    """Put on the disk which files were made, renamed or deleted in a folder."""
    if os.name == "nt":  # Windows cannot open a folder as a file.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_FLUSH:
            raise
    finally:
        os.close(descriptor)


def flush_parents(root: Path, paths: Iterable[str]) -> None:
    """Flush each folder from the root down to these files, once however many of them it holds."""
    folders: set[Path] = set()
    for path in paths:
        folders.update(Path(path).parents)
    for folder in sorted(folders):
        if (root / folder).is_dir():
            flush_folder(root / folder)
