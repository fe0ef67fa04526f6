"""Opens ZIP archives in memory, within the limits. No entry is ever written to disk."""

import io
from zipfile import ZipFile

from citewiki.convert.files import (
    GIVE_PASSWORD,
    LARGEST_UNPACKED,
    MOST_ENTRIES,
    SPLIT_IT,
    File,
    PastLimitError,
)


def open_archive(file: File) -> ZipFile:
    """The declared sizes can be trusted: zipfile never yields more than an entry declares."""
    archive = ZipFile(io.BytesIO(file.data))
    entries = archive.infolist()
    if len(entries) > MOST_ENTRIES:
        raise PastLimitError(file.name, f"it has more than the limit of {MOST_ENTRIES:,} entries", SPLIT_IT)
    file.unpacked.append(sum(entry.file_size for entry in entries))
    if sum(file.unpacked) > LARGEST_UNPACKED:
        cause = f"it unpacks to more than the limit of {LARGEST_UNPACKED >> 20} MB"
        raise PastLimitError(file.name, cause, SPLIT_IT)
    if any(entry.flag_bits & 1 for entry in entries) and not file.options.password:
        raise file.unreadable("it is locked with a password", GIVE_PASSWORD)
    archive.setpassword(file.options.password.encode())
    return archive


def entry_names(file: File) -> list[str]:
    return ZipFile(io.BytesIO(file.data)).namelist()


def read_entry(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size + 1)
