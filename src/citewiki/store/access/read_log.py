"""What the server was asked. It lies beside the roster, outside git, and takes no lock."""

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
                yield Read("", "", f"A damaged line: {line.decode(errors='replace').strip()}", 0)


def rewrite_requests(root: Path, worded: Callable[[str], str]) -> None:
    old = list(entries(root))
    if (new := [replace(own, what=worded(own.what)) for own in old]) != old:
        write_atomically(reads_file(root), b"".join(encode(own) + b"\n" for own in new))
        reads_file(root).chmod(0o600)
