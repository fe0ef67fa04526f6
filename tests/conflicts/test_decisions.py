"""A person settles or dismisses a conflict, and it stays so."""

import pytest

from support import scripted

LIGHT, HEAVY = "Orbit weighs 120 kg at launch.", "Orbit weighs 150 kg at launch."


@pytest.fixture
def conflict(vault):
    vault.add("a.md", f"# Orbit\n\n{LIGHT}\n")
    vault.add("b.md", f"# Orbit\n\n{HEAVY}\n")
    [found] = vault("conflicts")["conflicts"]
    return found["id"]


def states(vault):
    return [(own["id"], own["state"]) for own in vault("conflicts")["conflicts"]]


def test_settling_names_the_side_that_holds(vault, conflict):
    settled = vault("conflicts", "settle", conflict[:5], "--keep", "b.md", "--note", "We weighed it.")
    assert [side["quote"] for side in settled["sides"] if side["holds"]] == [HEAVY]
    assert vault("conflicts", "--state", "settled")["conflicts"] == [settled.json]
    assert vault("conflicts", "--state", "possible")["conflicts"] == []
    assert "We weighed it." in vault.read("wiki/log.md")
    assert "We weighed it." in vault.plain("conflicts").stdout


@pytest.mark.parametrize(("command", "state"), [("settle", "settled"), ("dismiss", "dismissed")])
def test_a_decision_outlives_versions_copies_models_and_rebuild(vault, conflict, command, state):
    vault("conflicts", command, conflict)
    vault.add("b.md", f"# Orbit\n\nOrbit is a small probe. {HEAVY}\n")
    vault.add("copy.md", f"# Orbit, again\n\n{LIGHT}\n")
    another = vault.source("another.md", f"# Orbit\n\nThe maker is sure. {HEAVY}\n")
    scripted.ingest(vault, another, reconcile=_all_about_weight)
    before = vault.files()
    vault("rebuild")
    assert states(vault) == [(conflict, state)]
    assert vault.files() == before


def _all_about_weight(given):
    sides = {g["group"]: [q["n"] for q in g["quotes"] if "weighs" in q["text"]] for g in given["groups"]}
    return {"conflicts": [{"group": group, "sides": own} for group, own in sides.items() if len(own) > 1]}


def test_a_new_figure_is_a_new_conflict(vault, conflict):
    vault("conflicts", "settle", conflict, "--keep", "a.md")
    vault.add("c.md", "# Orbit\n\nOrbit weighs 180 kg at launch.\n")
    assert sorted(state for _, state in states(vault)) == ["possible", "settled"]


def test_a_wrong_name_changes_nothing(vault, conflict):
    vault.add("c.md", "# Tessel\n\nTessel makes roof tiles.\n")
    before = vault.files()
    assert vault("conflicts", "dismiss", "000", status=2)["error"]["code"] == "not-found"
    assert "a.md" in vault("conflicts", "settle", conflict, "--keep", "c.md", status=2)["error"]["message"]
    assert vault.files() == before
