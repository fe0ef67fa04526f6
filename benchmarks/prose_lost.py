"""Measures what share of a written wiki's prose is lost by removing, and by erasing, each of its sources.

    python benchmarks/prose_lost.py VAULT

It works on copies, and calls no model. Prose is counted in words, without the quotes that stand in for it.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import mean

from citewiki import Wiki
from citewiki.core.records.pages import Page
from citewiki.store.codec import decode


def prose_words(vault: Path) -> int:
    words = 0
    for record in (vault / "ledger/pages").rglob("*.json"):
        for statement in decode(Page, record.read_bytes()).statements:
            if statement.kind != "quote":
                words += len(statement.text.split())
    return words


def share_lost(vault: Path, source: str, *, erases: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "vault")
        shutil.copytree(vault, copy, ignore=shutil.ignore_patterns(".git", ".citewiki"))
        before = prose_words(copy)
        wiki = Wiki(copy)
        if erases:
            wiki.erase(source)
        else:
            wiki.remove(source)
        return 1 - prose_words(copy) / before


def main(vault: Path) -> None:
    if not prose_words(vault):
        sys.exit(f"{vault} has no prose. Give a vault that a model or a person has written.")
    origins = {claim.source: claim.origin for claim in Wiki(vault).claims()}
    removed = []
    erased = []
    print("| Source | Removed | Erased |\n|---|---|---|")
    for source, origin in sorted(origins.items(), key=lambda pair: pair[1]):
        removed.append(share_lost(vault, source, erases=False))
        erased.append(share_lost(vault, source, erases=True))
        print(f"| {Path(origin).name} | {removed[-1]:.0%} | {erased[-1]:.0%} |", flush=True)
    print(f"| Mean | {mean(removed):.0%} | {mean(erased):.0%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
