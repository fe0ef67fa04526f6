"""The rules, through `citewiki check`. The cases are in cases.txt."""

import json
from pathlib import Path

import pytest

SECTIONS = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").split("\n## ")[1:]
NO_OBJECTION = "only a judge can tell"


def parse_cases(section):
    for line in section.splitlines()[1:]:
        mark, _, text = line.partition(" ")
        if mark == "=":
            evidence = text
        elif mark:
            statement, _, reason = text.partition(" => ")
            yield {"statement": statement, "evidence": evidence}, mark, reason


def check_batch(vault, questions):
    batch = vault.source("batch.jsonl", "\n".join(map(json.dumps, questions)))
    answer = vault("check", "--batch", batch, "--judge", "rules", status=None)
    return [json.loads(line) for line in answer.stdout.splitlines()]


def marks_that_fit(result):
    if result["verdict"] == "supported":
        return "!+"
    if result["verdict"] == "refuted":
        return "-"
    return "+~" if NO_OBJECTION in result["reason"] else "?"


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_each_statement_gets_its_verdict_and_its_reason(vault, section):
    questions, marks, reasons = zip(*parse_cases(section), strict=True)

    mismatches = []
    for question, mark, reason, result in zip(
        questions, marks, reasons, check_batch(vault, questions), strict=True
    ):
        assert result["supported"] == (result["verdict"] == "supported")
        if mark not in marks_that_fit(result) or reason not in result["reason"]:
            mismatches.append((question["statement"], result["verdict"], result["reason"]))

    assert mismatches == []


def test_any_other_year_is_refuted(vault):
    evidence = "The mill opened in 1994."
    years = range(1900, 2100)
    questions = [{"statement": f"In {year} the mill was opened.", "evidence": evidence} for year in years]

    results = dict(zip(years, check_batch(vault, questions), strict=True))

    assert [year for year, result in results.items() if result["verdict"] != "refuted"] == [1994]


@pytest.mark.parametrize(
    ("statement", "word", "status"),
    [
        ("The mill opened in 1994.", "Supported.", 0),
        ("The mill opened in 1995.", "Refuted.", 1),
        ("The mill is old.", "Unverified.", 1),
    ],
)
def test_only_a_supported_statement_exits_with_0(vault, statement, word, status):
    result = vault.plain("check", statement, "--evidence", "The mill opened on 3 May 1994.", status=status)

    assert result.stdout.startswith(word)
