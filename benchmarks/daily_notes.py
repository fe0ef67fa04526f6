"""What daily notes with one changing number cost, at two sizes, with `builtin`.

python benchmarks/daily_notes.py [SMALL LARGE]
"""

import datetime
import os
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from citewiki import Wiki

_FIRST_DAY = datetime.date(2031, 1, 1)


@dataclass(frozen=True)
class Cost:
    seconds: float
    """CPU of the ingest, with that of its child processes."""
    disk: int
    """Bytes in the vault, with its git history and index."""
    conflicts: int
    pages_rewritten: int
    """By one more note, with indexes and parts."""


def write_note(folder: Path, number: int) -> Path:
    day = _FIRST_DAY + datetime.timedelta(number)
    tickets = random.Random(number).randrange(10, 5000)
    path = folder / f"{day}.md"
    path.write_text(f"# {day}\n\nThe Ombry helpdesk has {tickets} open tickets.\n\nIlse Varga is on call.\n")
    return path


def measure(notes: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "notes")
        root = Path(scratch, "vault")
        folder.mkdir()
        for number in range(notes):
            write_note(folder, number)
        wiki = Wiki.init(root)
        start = _cpu_seconds()
        wiki.ingest(folder)
        seconds = _cpu_seconds() - start
        disk = sum(path.stat().st_size for path in root.rglob("*") if path.is_file())
        before = _pages(root)
        wiki.ingest(write_note(folder, notes))
        rewritten = [path for path, data in _pages(root).items() if before.get(path) != data]
        return Cost(seconds, disk, len(wiki.conflicts()), len(rewritten))


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _pages(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in (root / "wiki").rglob("*.md")}


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or [40, 400]
    measure(3)  # Imports are paid for here, and not by the first size.
    costs = [measure(notes) for notes in sizes]
    for notes, cost in zip(sizes, costs, strict=True):
        print(
            f"{notes} notes: {cost.seconds:.1f} CPU seconds, {cost.disk / 1e6:.2f} MB, "
            f"{cost.conflicts} conflicts; one more rewrites {cost.pages_rewritten} pages"
        )
    cpu_ratio = costs[-1].seconds / costs[0].seconds
    disk_ratio = costs[-1].disk / costs[0].disk
    print(f"{cpu_ratio:.1f} times the CPU, and {disk_ratio:.1f} times the disk")


if __name__ == "__main__":
    main()
