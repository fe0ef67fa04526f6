"""Opens ZIP archives in memory, within the limits. No entry is ever written to disk."""

import io
from typing import Any
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile, ZipInfo

from citewiki.convert.files import (
    GIVE_PASSWORD,
    LARGEST_FILE,
    LARGEST_UNPACKED,
    MOST_ENTRIES,
    SPLIT_IT,
    ArchiveLimitError,
    File,
    PastLimitError,
)
from citewiki.text.sentences import one_line, shorten

HIGHEST_RATIO = 200
"""Unpacked to packed size. Documents stay far below it, and a run of one byte comes to 1,000 or more."""
LARGEST_AT_ANY_RATIO = 32 * 2**20
_SMALL_READ = 64
_TOO_DENSE = f"unpacks to more than {HIGHEST_RATIO} times its packed size"


def open_archive(file: File, *, skips_large_entries: bool = False) -> ZipFile:
    """Check the sizes that the archive declares, before anything is unpacked.

    A caller that `skips_large_entries` must read no entry that has a `size_problem`.
    """
    archive = ZipFile(io.BytesIO(file.data))
    entries = archive.infolist()
    if len(entries) > MOST_ENTRIES:
        cause = f"it has more than the limit of {MOST_ENTRIES:,} entries"
        raise ArchiveLimitError(file.name, cause, SPLIT_IT)
    unpacked_size = 0
    for entry in entries:
        problem = size_problem(entry)
        if not problem:
            unpacked_size += entry.file_size
        elif not skips_large_entries:
            name = shorten(one_line(entry.filename), 200)
            raise PastLimitError(file.name, f"its part {name} {problem}", SPLIT_IT)
    file.unpacked.append(unpacked_size)
    if sum(file.unpacked) > LARGEST_UNPACKED:
        cause = f"it unpacks to more than the limit of {LARGEST_UNPACKED >> 20} MB"
        raise ArchiveLimitError(file.name, cause, SPLIT_IT)
    if _is_too_dense(sum(file.unpacked), file.outer_size or len(file.data)):
        raise ArchiveLimitError(file.name, f"it {_TOO_DENSE}", SPLIT_IT)
    if any(entry.flag_bits & 1 for entry in entries) and not file.options.password:
        raise file.unreadable("it is locked with a password", GIVE_PASSWORD)
    archive.setpassword(file.options.password.encode())
    return archive


def size_problem(entry: ZipInfo) -> str | None:
    """Say why the entry may not be unpacked, in words that follow its name."""
    if entry.file_size > LARGEST_FILE:
        return f"unpacks to more than the limit of {LARGEST_FILE >> 20} MB"
    if _is_too_dense(entry.file_size, entry.compress_size):
        return _TOO_DENSE
    return None


def _is_too_dense(unpacked_size: int, packed_size: int) -> bool:
    return unpacked_size > max(LARGEST_AT_ANY_RATIO, HIGHEST_RATIO * packed_size)


def entry_names(file: File) -> list[str]:
    return ZipFile(io.BytesIO(file.data)).namelist()


def read_entry(archive: ZipFile, name: str) -> bytes:
    """Unpack no more than the entry declares, even if it holds more."""
    entry = archive.getinfo(name)
    stream: Any
    with archive.open(name) as stream:
        if entry.compress_type not in (ZIP_BZIP2, ZIP_LZMA):
            return bytes(stream.read(entry.file_size + 1))
        # With these methods zipfile unpacks all that it has read, and 4 KB can hold gigabytes.
        stream.MIN_READ_SIZE = _SMALL_READ
        content = bytearray()
        while piece := stream.read(_SMALL_READ):
            content += piece
        return bytes(content)
