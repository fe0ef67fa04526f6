"""`lint --deep`, and what a user with closed sources sees."""

import json

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.lint_findings import append, found, messages
from support.sample_sources import add_as_quotes, assert_sound

ADVICE = {"gaps": ["No fare is given."], "questions": ["Who owns it?"], "sources": ["A timetable."]}
CONFLICT = {"conflicts": [{"group": 1, "question": "How many fit?", "state": "open"}]}


@pytest.fixture
def disputed_vault(built_once):
    """Two sources give different figures, and name the boat in different ways."""
    return built_once(build_disputed_vault)


def build_disputed_vault(root):
    vault = init_vault(root, "--no-git")
    sources = {
        "a.md": "Zorvane carries forty passengers across the northern strait.",
        "b.md": "Quillon says the old boat carries sixty passengers across the northern strait.",
    }
    for name, text in sources.items():
        add_as_quotes(vault, name, text)
    vault("config", "model", "agent")
    assert all(conflict["state"] == "possible" for conflict in vault("conflicts")["conflicts"])
    return vault


def test_an_agent_finds_contradictions_and_gaps_once(disputed_vault):
    disputed_vault("lint", "--deep", "--model", "agent", status=3)
    tasks = scripted.answer_all(disputed_vault, reconcile=CONFLICT, review=ADVICE)
    assert sorted(task["kind"] for task in tasks) == ["reconcile", "review", "review"]
    (conflict,) = disputed_vault("conflicts")["conflicts"]
    assert {"forty" in side["quote"] for side in conflict["sides"]} == {True, False}
    assert conflict["id"] in found(disputed_vault, "open-conflict")[0]["advice"]
    assert_sound(disputed_vault)
    assert "No fare" in messages(disputed_vault, "gap", "--deep", "--model", "agent")
    assert disputed_vault("tasks", "next")["task"] is None
    assert "Who owns" in messages(disputed_vault, "next-question")
    disputed_vault("remove", "a.md")
    assert len(found(disputed_vault, "next-source")) == 1


def test_only_deep_calls_a_model_and_it_is_bounded(vault, tmp_path):
    names = [f"Zor{letter}ane" for letter in "abcdefghijklmn"]
    scripted.ingest(vault, vault.source("many.md", " ".join(f"{name} is a ferry." for name in names)))
    log = tmp_path / "log"
    model = scripted.model(log=log)
    vault("lint", "--model", model)
    assert not scripted.logged(log)
    assert vault("lint", "--deep", status=2)["error"]["code"] == "needs-model"
    for price, status in (("nan,1", 2), ("-1,0", 2), ("1,1", 3)):
        vault("lint", "--deep", "--model", model, "--max-cost", "0", "--price", price, status=status)
    calls = [vault("lint", "--deep", "--model", model)["review"]["usage"]["calls"] for _ in range(3)]
    assert calls == [12, 2, 0]


def test_findings_reveal_nothing_of_a_closed_source(disputed_vault):
    vault = disputed_vault
    secret = vault.source("secret.md", "Zorvanne carries ninety passengers. Zorvane hides the Blackbox.")
    scripted.ingest(vault, secret, "--access", "board")
    vault("lint", "--deep", "--model", "agent", status=3)
    scripted.answer_all(
        vault, reconcile=CONFLICT, review=lambda task_input: {"gaps": [json.dumps(task_input["claims"])]}
    )
    append(vault, "wiki/concepts/Blackbox.md", "[[Blackbox plans]]")
    secret.write_text("Changed.")
    vault("users", "add", "ann", "--role", "reviewer")
    owners_report = vault("lint", status=None)
    outsiders_report = vault("lint", "--user", "ann", status=None)
    assert outsiders_report["findings"]
    for word in ("Zorvanne", "Blackbox", "secret", "ninety"):
        assert word in owners_report.stdout
        assert word not in outsiders_report.stdout
    vault("lint", "--dismiss", found(vault, "dead-link")[0]["id"], "--user", "ann", status=2)


def test_numbered_siblings_are_no_conflict(vault):
    for number, hours in ((2, 12), (3, 18)):
        text = f"# Orbit {number}\n\nThe battery of Orbit {number} lasts {hours} hours under full load.\n"
        vault.add(f"{number}.md", text)
    vault("lint", "--deep", "--model", "agent", status=3)
    tasks = scripted.answer_all(vault, reconcile=CONFLICT, review=ADVICE)
    assert "reconcile" in {task["kind"] for task in tasks}
    assert vault("conflicts")["conflicts"] == []
