"""Lays out pairs of pages for a blind comparison, in both orders.

    python benchmarks/blind_pairs.py OUT OURS.md THEIRS.md [OURS.md THEIRS.md ...]

Give OUT/x to one fresh judge and OUT/y to another. Properties, citation marks and the closing lists
of links are removed, links become plain text, and a folded callout shows its title alone, as in Obsidian.
The key is printed.
"""

import re
import sys
from pathlib import Path

REMOVALS = (
    r"(?s)\A---\n.*?\n---\n",
    r"(?ms)^(?:## (?:Related|Sources|Main subjects)$|\[\^~?\w+\]:).*",
    r"\[\^~?\w+\]",
    r" ?\((?:\[\[[^\]|]+\]\][,;]? ?)+\)",
)


def as_a_reader_sees(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    for pattern in REMOVALS:
        text = re.sub(pattern, "", text)
    text = re.sub(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]", r"\1", text)
    return re.sub(r"(?m)^(> \[!\w+\]- .*\n)(?:> - .*\n)+", r"\1", text).strip() + "\n"


def main(out: str, *pages: str) -> None:
    for order, name in enumerate("xy"):
        folder = Path(out) / name
        folder.mkdir(parents=True)
        for number, pair in enumerate(zip(pages[::2], pages[1::2], strict=True), 1):
            letters = "AB" if (number + order) % 2 else "BA"
            for letter, page in zip(letters, pair, strict=True):
                (folder / f"pair{number}-{letter}.md").write_text(
                    as_a_reader_sees(Path(page)), encoding="utf-8"
                )
            print(f"{name}, pair {number}: ours is {letters[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
