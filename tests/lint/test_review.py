"""`lint --deep`, and what a user with closed sources sees."""

import json

import pytest

from support import scripted
from support.lint_findings import append, found, messages
from support.sample_sources import add_as_quotes, assert_sound

ADVICE = {"gaps": ["No fare is given."], "questions": ["Who owns it?"], "sources": ["A timetable."]}
CONFLICT = {"conflicts": [{"group": 1, "question": "How many fit?", "state": "open"}]}


@pytest.fixture
def strangers(vault):
    for name, text in {
        "a.md": "Zorvane carries forty passengers across the northern strait.",
        "b.md": "Quillon says the old boat carries sixty passengers across the northern strait.",
    }.items():
        add_as_quotes(vault, name, text)
    vault("config", "model", "agent")
    assert all(own["state"] == "possible" for own in vault("conflicts")["conflicts"])
    return vault


def test_an_agent_finds_contradictions_and_gaps_once(strangers):
    strangers("lint", "--deep", "--model", "agent", status=3)
    tasks = scripted.answer_all(strangers, reconcile=CONFLICT, review=ADVICE)
    assert sorted(task["kind"] for task in tasks) == ["reconcile", "review", "review"]
    (conflict,) = strangers("conflicts")["conflicts"]
    assert {"forty" in side["quote"] for side in conflict["sides"]} == {True, False}
    assert conflict["id"] in found(strangers, "open-conflict")[0]["advice"]
    assert_sound(strangers)
    assert "No fare" in messages(strangers, "gap", "--deep", "--model", "agent")
    assert strangers("tasks", "next")["task"] is None
    assert "Who owns" in messages(strangers, "next-question")
    strangers("remove", "a.md")
    assert len(found(strangers, "next-source")) == 1


def test_only_deep_calls_a_model_and_it_is_bounded(vault, tmp_path):
    names = [f"Zor{letter}ane" for letter in "abcdefghijklmn"]
    scripted.ingest(vault, vault.source("many.md", " ".join(f"{name} is a ferry." for name in names)))
    model = scripted.model(log=(log := tmp_path / "log"))
    vault("lint", "--model", model)
    assert not scripted.logged(log)
    assert vault("lint", "--deep", status=2)["error"]["code"] == "needs-model"
    for price, status in (("nan,1", 2), ("-1,0", 2), ("1,1", 3)):
        vault("lint", "--deep", "--model", model, "--max-cost", "0", "--price", price, status=status)
    calls = [vault("lint", "--deep", "--model", model)["review"]["usage"]["calls"] for _ in range(3)]
    assert calls == [12, 2, 0]


def test_findings_reveal_nothing_of_a_closed_source(strangers):
    vault = strangers
    secret = vault.source("secret.md", "Zorvanne carries ninety passengers. Zorvane hides the Blackbox.")
    scripted.ingest(vault, secret, "--access", "board")
    vault("lint", "--deep", "--model", "agent", status=3)
    scripted.answer_all(
        vault, reconcile=CONFLICT, review=lambda given: {"gaps": [json.dumps(given["claims"])]}
    )
    append(vault, "wiki/concepts/Blackbox.md", "[[Blackbox plans]]")
    secret.write_text("Changed.")
    vault("users", "add", "ann", "--role", "reviewer")
    everything, hers = (vault("lint", *user, status=None) for user in ((), ("--user", "ann")))
    assert hers["findings"]
    for word in ("Zorvanne", "Blackbox", "secret", "ninety"):
        assert word in everything.stdout
        assert word not in hers.stdout
    vault("lint", "--dismiss", found(vault, "dead-link")[0]["id"], "--user", "ann", status=2)


def test_numbered_siblings_are_no_conflict(vault):
    for number, hours in ((2, 12), (3, 18)):
        text = f"# Orbit {number}\n\nThe battery of Orbit {number} lasts {hours} hours under full load.\n"
        vault.add(f"{number}.md", text)
    vault("lint", "--deep", "--model", "agent", status=3)
    tasks = scripted.answer_all(vault, reconcile=CONFLICT, review=ADVICE)
    assert "reconcile" in {task["kind"] for task in tasks}
    assert vault("conflicts")["conflicts"] == []
