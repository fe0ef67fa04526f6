"""How many true statements the gate keeps, and how many false ones it stops.

    python benchmarks/gate.py --data FOLDER [--rules-only] [--half first|second]

FOLDER/support/ holds JSON Lines files with the keys title, statement, evidence and supported. The title is
the source's title. Rules and thresholds were chosen on the first half, which is every other line.
"""

import argparse
import json
import random
import re
import time
from dataclasses import replace
from pathlib import Path

from citewiki.builtin.judge import Case, local_judge
from citewiki.grounding.rules import objection
from citewiki.records.documents import Metadata
from citewiki.records.sources import Evidence, Quote

HALVES = {"first": slice(0, None, 2), "second": slice(1, None, 2), "both": slice(None)}
YEAR = re.compile(r"(?<![\d.,$])\b(?:1[6-9]|20)\d\d\b(?![.,]\d)")


def load(path, half):
    """The true cases and the false ones."""
    cases = {True: [], False: []}
    for line in path.read_text(encoding="utf-8").splitlines()[HALVES[half]]:
        row = json.loads(line)
        evidence = Evidence(Quote("quote", "source", "block", row["evidence"]), Metadata(row["title"]))
        cases[row["supported"]].append(Case(row["statement"], [evidence]))
    return cases[True], cases[False]


def with_a_year_changed(cases):
    """By up to ten years either way. "Before 1990" may stay true, and then counts against the gate."""
    chance = random.Random(0)
    for case in cases:
        if years := list(YEAR.finditer(case.text)):
            year = chance.choice(years)
            other = int(year[0]) + chance.choice((-1, 1)) * chance.randint(1, 10)
            yield replace(case, text=f"{case.text[: year.start()]}{other}{case.text[year.end() :]}")


def shares_kept(cases, judge):
    """By the rules alone and, if there is a judge, by both."""
    kept = [case for case in cases if objection(case.text, case.evidence) is None]
    counts = [len(kept), *([judge.objections(kept).count(None)] if judge else [])]
    return [count / len(cases) for count in counts]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=HALVES, default="both")
    parser.add_argument("--rules-only", action="store_true")
    arguments = parser.parse_args()
    judge = None if arguments.rules_only else local_judge()
    if not judge and not arguments.rules_only:
        parser.error("the judge needs the extra 'local'; install it, or pass --rules-only")

    print("| Set | Measure | Cases | Rules |" + (" Rules and judge |" if judge else ""))
    print("|---" * (5 if judge else 4) + "|")
    for path in sorted((arguments.data / "support").glob("*.jsonl")):
        true, false = load(path, arguments.half)
        for measure, cases in (
            ("true kept", true),
            ("false stopped", false),
            ("one year changed, stopped", list(with_a_year_changed(true))),
        ):
            if cases:
                shares = [kept if cases is true else 1 - kept for kept in shares_kept(cases, judge)]
                figures = " | ".join(f"{share:.1%}" for share in shares)
                print(f"| {path.stem} | {measure} | {len(cases)} | {figures} |", flush=True)
    print(f"\n{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
