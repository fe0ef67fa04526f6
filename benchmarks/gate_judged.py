"""What the rules and a judge together make of true and of false statements.

    python benchmarks/gate_judged.py FILE MODEL

FILE is as for gate.py. A false row is often a true one that was changed, so rows with the same evidence
are dealt out over two tasks.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import run

_TASKS = 2


def split_rows(rows: list[dict]) -> list[list[dict]]:
    random.Random(1).shuffle(rows)
    groups: list[list[dict]] = [[] for _ in range(_TASKS)]
    uses: Counter[str] = Counter()
    for row in rows:
        groups[uses[row["evidence"]] % _TASKS].append(row)
        uses[row["evidence"]] += 1
    return groups


def judge(rows: list[dict], model: str) -> list[bool]:
    citewiki = [sys.executable, "-m", "citewiki"]
    with tempfile.TemporaryDirectory() as folder:
        run([*citewiki, "init", folder], check=True, capture_output=True)
        batch = Path(folder) / "batch.jsonl"
        cases = []
        for row in rows:
            cases.append({key: row[key] for key in ("statement", "evidence", "title")})
        batch.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
        command = [*citewiki, "check", "--batch", batch, "--model", model, "--json"]
        printed = run(command, cwd=folder, capture_output=True, text=True).stdout
    return [json.loads(line)["supported"] for line in printed.splitlines()]


def main(file: str, model: str) -> None:
    lines = Path(file).read_text(encoding="utf-8").splitlines()
    groups = split_rows([json.loads(line) for line in lines])
    with ThreadPoolExecutor() as pool:
        verdicts = list(pool.map(lambda rows: judge(rows, model), groups))
    counts: Counter[tuple[bool, bool]] = Counter()
    for rows, passed in zip(groups, verdicts, strict=True):
        for row, is_passed in zip(rows, passed, strict=True):
            counts[row["supported"], is_passed] += 1
            if row["supported"] != is_passed:
                print(f"{'lost' if row['supported'] else 'let through'}: {row['statement']}")
    print(f"True kept: {counts[True, True]} of {counts[True, True] + counts[True, False]}")
    print(f"False stopped: {counts[False, False]} of {counts[False, False] + counts[False, True]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
