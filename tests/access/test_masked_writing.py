"""Masked values in what writers and judges are sent. All people and numbers here are fiction."""

import json
import re

from support import scripted
from support.sample_sources import path_of
from support.scripted_sources import TRIAL, file_under

READ = file_under("Flywheel")
LETTER = """\
# Letter from Odile

The flywheel fund has the account number 00442871. The flywheel password is tide*4_Table for now.

Write about the flywheel to odile_@harbour.example or to +44 20 7946 0958.
"""
VALUES = ("00442871", "4_Table", "4\\\\_Table", "odile_", "odile\\\\_", "7946")
RESTATED = """\
{SECRET} opens the flywheel. [@{{password}}]

{PHONE} is the line. [@{{Write about}}]
**Password:** {SECRET} [@{{password}}] Type `{SECRET}`. [@{{password}}]

## Money in {ACCOUNT}

| Payee | Pay into | Mail |
|---|---|---|
| Fund | {ACCOUNT} | {EMAIL} [@{{account number}}, {{Write about}}] |
"""


def restate_values(task_input):
    """It repeats each value without the words that gave it away."""
    placeholders = re.finditer(r"\[([A-Z]+)_[A-Z]{6}\]", json.dumps(task_input))
    article = RESTATED.format(**{placeholder[1]: placeholder[0] for placeholder in placeholders})
    return scripted.writing({"Flywheel": article})(task_input)


def add(vault, name, text, *options, **overrides):
    return scripted.ingest(vault, vault.source(name, text), *options, read=READ, **overrides)


def test_a_value_that_a_writer_repeats_in_other_words_stays_masked_and_comes_back_unchanged(vault):
    tasks = add(vault, "letter.md", LETTER, "--mask", write=restate_values)
    passages = vault.page("Flywheel").partition("# Flywheel\n")[2].partition("\n## Sources")[0]
    assert "| Fund | 00442871 | odile\\_@harbour.example[^" in passages
    assert "tide\\*4_Table opens" in passages and "`tide*4_Table`" in passages

    later_tasks = add(vault, "trial.md", TRIAL)

    sent = json.dumps([task["input"] for task in (*tasks, *later_tasks)])
    assert [value for value in VALUES if value in sent] == []
    assert "letterfrom" not in sent, "The key of a masked source tells nothing of its title."
    assert all(line in vault.page("Flywheel") for line in passages.splitlines())
    judged = []
    for task in later_tasks:
        judged += [statement["text"] for statement in task["input"].get("statements", ())]
    assert judged
    old_passages = "opens|the line|Password:|Type|Pay into"
    assert not re.search(old_passages, str(judged)), "Old passages must be recognised, and not judged again."


def test_masking_leaves_sentence_numbers_and_citations_whole(vault):
    sentences = [f"The flywheel fund number {number} has its own account." for number in range(1, 104)]
    sentences += ["Flywheel password: tide4Table!", "The flywheel hums."]
    tasks = add(vault, "funds.md", " ".join(sentences), "--mask")
    task_input = next(task["input"] for task in tasks if task["kind"] == "write")
    assert len(scripted.sentences(task_input)) == len(sentences)
    assert "The flywheel hums.[^" in vault.page("Flywheel")
    assert "tide4Table" not in json.dumps(tasks)


def test_a_persons_edit_of_a_masked_passage_is_masked_for_the_writer(vault):
    add(vault, "letter.md", LETTER, "--mask")
    path = path_of(vault, "Flywheel")
    vault.write(path, vault.read(path).replace("has the account number 00442871.[", "is fed from 00442871.["))
    sent = json.dumps(add(vault, "trial.md", TRIAL))
    assert "is fed from [ACCOUNT_" in sent and "00442871" not in sent
