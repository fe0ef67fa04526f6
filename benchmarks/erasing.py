"""What an erasure costs in a small wiki and in a large one, and whether a search of bytes finds a trace.

    python benchmarks/erasing.py --data FOLDER

A made-up letter arrives first, and PEPs follow in three commits. CPU time includes git's.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from citewiki import Wiki

LETTER = """# Quvoxtitle letter

Ada Quvoxname built the wheel for PyPI. Ada Quvoxname says that setuptools breaks the quvoxword build.
"""
MARKER = b"quvox"
COMMITS = 3


def cpu_seconds(work, *arguments):
    start = sum(os.times()[:4])
    work(*arguments)
    return sum(os.times()[:4]) - start


def count_traces(root):
    """Count the marker in the names and bytes of all files, and in git's objects."""
    files = [path for path in root.rglob("*") if path.is_file()]
    objects = subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=root)
    contents = [objects, *(bytes(file) + file.read_bytes() for file in files)]
    return sum(content.lower().count(MARKER) for content in contents)


def report(folder, peps):
    wiki = Wiki.init(folder / "vault")
    letter = folder / "quvoxfile.md"
    letter.write_text(LETTER, encoding="utf-8")
    wiki.ingest(letter)
    ingest_seconds = 0
    for start in range(COMMITS):
        ingest_seconds += cpu_seconds(wiki.ingest, *peps[start::COMMITS])
    before = count_traces(wiki.root)
    erase_seconds = cpu_seconds(wiki.erase, letter)
    share = erase_seconds / ingest_seconds
    print(f"{len(peps)} PEPs: erasing takes {erase_seconds:.1f} CPU seconds, {share:.2f} of the ingest")
    print(f"  {before:,} traces before, {count_traces(wiki.root)} after, verify says {wiki.verify().ok}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    peps = sorted((parser.parse_args().data / "peps" / "docs").iterdir())
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=f"{folder}/config", CITEWIKI_LOCAL="off", CITEWIKI_MODEL="builtin")
        report(Path(folder, "small"), peps[::17])
        report(Path(folder, "large"), peps)


if __name__ == "__main__":
    main()
