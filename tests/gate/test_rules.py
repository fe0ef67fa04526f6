"""The rules, through `citewiki check`. The cases are in cases.txt."""

import json
from pathlib import Path

import pytest

SECTIONS = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").split("\n## ")[1:]


def cases(section):
    for line in section.splitlines():
        mark, text = line[:2], line[2:]
        if mark == "= ":
            evidence = text
        elif mark in ("+ ", "- "):
            statement, _, reason = text.partition(" => ")
            yield {"statement": statement, "evidence": evidence}, reason


def verdicts(vault, questions):
    batch = vault.source("batch.jsonl", "\n".join(map(json.dumps, questions)))
    answer = vault("check", "--batch", batch, "--judge", "rules", status=None)
    return [json.loads(line) for line in answer.stdout.splitlines()]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_true_statements_stand_and_false_ones_get_their_reason(vault, section):
    questions, reasons = zip(*cases(section), strict=True)

    wrong = [
        (question["statement"], verdict["reason"])
        for question, reason, verdict in zip(questions, reasons, verdicts(vault, questions), strict=True)
        if verdict["supported"] == bool(reason) or reason not in (verdict["reason"] or "")
    ]

    assert wrong == []


def test_any_other_year_is_stopped(vault):
    evidence = "The mill opened in 1994."
    years = range(1900, 2100)
    questions = [{"statement": f"In {year} the mill was opened.", "evidence": evidence} for year in years]

    kept = [year for year, v in zip(years, verdicts(vault, questions), strict=True) if v["supported"]]

    assert kept == [1994]
