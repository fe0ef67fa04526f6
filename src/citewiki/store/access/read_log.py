"""The log of what the server was asked. It lies beside the roster, outside git, and takes no lock."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from citewiki.store.access.roster import roster_file
from citewiki.store.codec import decode, encode
from citewiki.store.disk import write_atomically

READ = "read"


@dataclass(frozen=True)
class Read:
    """One request."""

    time: str
    by: str
    what: str
    status: int


def reads_file(root: Path) -> Path:
    return roster_file(root).with_suffix(".reads.jsonl")


def create(root: Path) -> None:
    reads_file(root).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    reads_file(root).touch(mode=0o600)


def append(root: Path, read: Read) -> None:
    with reads_file(root).open("ab", buffering=0) as file:
        file.write(encode(read) + b"\n")


def entries(root: Path) -> Iterator[Read]:
    with suppress(FileNotFoundError), reads_file(root).open("rb") as file:
        for line in file:
            try:
                yield decode(Read, line)
            except ValueError:
                yield Read(
                    time="", by="", what=f"A damaged line: {line.decode(errors='replace').strip()}", status=0
                )


def rewrite_requests(root: Path, rewrite: Callable[[str], str]) -> None:
    """Pass the text of each request through a function, as when a source is erased."""
    old_reads = list(entries(root))
    new_reads = [replace(read, what=rewrite(read.what)) for read in old_reads]
    if new_reads != old_reads:
        write_atomically(reads_file(root), b"".join(encode(read) + b"\n" for read in new_reads))
        reads_file(root).chmod(0o600)
