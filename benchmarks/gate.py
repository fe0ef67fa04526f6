"""What the gate says of true and of false statements, with no language model.

    python benchmarks/gate.py FILE... [--local] [--sample N]

Each FILE is JSON Lines with the keys statement, evidence, title (of the evidence's source) and supported.
A false row may say in `how` what was changed. Rows with `"how": "number"` are also counted apart.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from pathlib import Path

from citewiki.core.records.documents import Metadata
from citewiki.core.records.sources import Evidence, Quote
from citewiki.grounding.rules import examine
from citewiki.grounding.verdict import verdict_without_judge
from citewiki.llm.backends.builtin.judge import local_judge

YEAR = re.compile(r"(?<![\d.,$])\b(?:1[6-9]|20)\d\d\b(?![.,]\d)")
COLUMNS = {"refuse": "Refused", "doubt": "Doubted", "supported": "Supported", "refuted": "Refuted"}
WITH_LOCAL_MODEL = "Supported, with the local model"


def load_rows(path, sample):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    if sample and sample < len(rows):
        return random.Random(0).sample(rows, sample)
    return rows


def with_a_year_changed(rows):
    """Change a year that the evidence gives by up to ten years. "Before 1990" may then stay true."""
    rng = random.Random(0)
    changed = []
    for row in rows:
        statement = row["statement"]
        years = [year for year in YEAR.finditer(statement) if year[0] in f"{row['evidence']} {row['title']}"]
        if years:
            year = rng.choice(years)
            other = int(year[0]) + rng.choice((-1, 1)) * rng.randint(1, 10)
            changed.append(
                row | {"statement": f"{statement[: year.start()]}{other}{statement[year.end() :]}"}
            )
    return changed


def group_rows(rows):
    true_rows = [row for row in rows if row["supported"]]
    false_rows = [row for row in rows if not row["supported"]]
    return {
        "True": true_rows,
        "False": false_rows,
        "False by a number": [row for row in false_rows if row.get("how") == "number"],
        "True, with a year changed": with_a_year_changed(true_rows),
        "The evidence itself": [row | {"statement": row["evidence"]} for row in true_rows],
    }


def count_outcomes(rows, judge):
    counts = Counter()
    for row in rows:
        evidence = (Evidence(Quote("quote", "source", "block", row["evidence"]), Metadata(row["title"])),)
        if finding := examine(row["statement"], evidence):
            counts[COLUMNS[finding.outcome]] += 1
        verdict, _ = verdict_without_judge(row["statement"], evidence)
        if verdict != "unverified":
            counts[COLUMNS[verdict]] += 1
        if verdict == "supported" or (
            verdict == "unverified" and judge and judge.confirms(row["statement"], evidence)
        ):
            counts[WITH_LOCAL_MODEL] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--local", action="store_true", help="also ask the local entailment model")
    parser.add_argument("--sample", type=int, metavar="N", help="use at most N rows of each file")
    arguments = parser.parse_args()
    judge = local_judge() if arguments.local else None
    if arguments.local and not judge:
        parser.error("--local needs the extra 'local'")

    columns = list(COLUMNS.values())
    if judge:
        columns.append(WITH_LOCAL_MODEL)
    print(f"| Set | Statements | Cases | {' | '.join(columns)} |")
    print("|---" * (3 + len(columns)) + "|")
    for path in arguments.files:
        for name, rows in group_rows(load_rows(path, arguments.sample)).items():
            if rows:
                counts = count_outcomes(rows, judge)
                shares = " | ".join(f"{counts[column] / len(rows):.1%}" for column in columns)
                print(f"| {path.stem} | {name} | {len(rows)} | {shares} |", flush=True)
    print(f"\n{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
