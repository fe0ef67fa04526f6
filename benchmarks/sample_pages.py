"""Prints random subject pages of a wiki and all its disagreements, for somebody to label.

    python benchmarks/sample_pages.py VAULT [--pages 100] [--seed 1] > sample.md

Ingest material that the rules were not tuned on with `builtin` first. A page counts as a real topic if a
reader of those sources might look it up. A disagreement counts as real if its quotes cannot both be true.
"""

import argparse
import random
from pathlib import Path

from citewiki import Wiki


def one_line(text):
    return " ".join(text.split())


def print_pages(wiki, count, seed):
    pages = [page for page in wiki.pages() if page.type in ("entity", "concept")]
    pages.sort(key=lambda page: page.path)
    sample = random.Random(seed).sample(pages, min(count, len(pages)))
    print(f"# {len(sample)} of {len(pages)} subject pages\n")
    for number, page in enumerate(sample, 1):
        claim = wiki.claims(page=page.path)[0]
        print(f"{number}. **{page.title}**")
        print(f"   - Lead: {one_line(page.summary) or '(none)'}")
        print(f"   - First quote, from {Path(claim.origin).name}: {one_line(claim.quote)}")


def print_disagreements(wiki):
    conflicts = wiki.conflicts()
    print(f"\n# {len(conflicts)} disagreements\n")
    for number, conflict in enumerate(conflicts, 1):
        print(f"{number}. {conflict.question}")
        for side in conflict.sides:
            print(f"   - {Path(side.origin).name}: {one_line(side.quote)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    wiki = Wiki(options.vault)
    print_pages(wiki, options.pages, options.seed)
    print_disagreements(wiki)


if __name__ == "__main__":
    main()
