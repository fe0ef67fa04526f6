"""Prints a seeded sample of a wiki's passages, each with its quotes, for a fresh judge to audit.

python benchmarks/landed_passages.py VAULT COUNT
"""

import random
import sys
from pathlib import Path

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.store.codec import decode


def describe_passage(page: Page, statement: Statement) -> str:
    lines = [f"{' > '.join([page.title, *statement.position.headings])} ({statement.kind})", statement.text]
    lines += [block.code for block in statement.code]
    lines += [f"  quote: {quote.text}" for quote in page.quotes if quote.id in statement.cites]
    return "\n".join(lines)


def main(vault: Path, count: int) -> None:
    passages = []
    for record in sorted((vault / "ledger/pages").rglob("*.json")):
        page = decode(Page, record.read_bytes())
        passages += [
            describe_passage(page, statement) for statement in page.statements if statement.kind != "quote"
        ]
    chosen = sorted(random.Random(0).sample(range(len(passages)), min(count, len(passages))))
    print(f"{len(chosen)} of {len(passages)} passages")
    for number, index in enumerate(chosen, 1):
        print(f"\n[{number}] {passages[index]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
