"""A person settles or dismisses a conflict, and it stays so."""

import pytest

from support import scripted
from support.empty_vaults import init_vault

LIGHT = "Orbit weighs 120 kg at launch."
HEAVY = "Orbit weighs 150 kg at launch."


@pytest.fixture
def vault(built_once):
    return built_once(build_disagreement)


def build_disagreement(root):
    vault = init_vault(root, "--no-git")
    vault.add("a.md", f"# Orbit\n\n{LIGHT}\n")
    vault.add("b.md", f"# Orbit\n\n{HEAVY}\n")
    return vault


@pytest.fixture
def conflict_id(vault):
    [conflict] = vault("conflicts")["conflicts"]
    return conflict["id"]


def states(vault):
    return [(conflict["id"], conflict["state"]) for conflict in vault("conflicts")["conflicts"]]


def test_settling_names_the_side_that_holds(vault, conflict_id):
    settled = vault("conflicts", "settle", conflict_id[:5], "--keep", "b.md", "--note", "We weighed it.")
    assert [side["quote"] for side in settled["sides"] if side["holds"]] == [HEAVY]
    assert vault("conflicts", "--state", "settled")["conflicts"] == [settled.json]
    assert vault("conflicts", "--state", "possible")["conflicts"] == []
    assert "We weighed it." in vault.read("wiki/log.md")
    assert "We weighed it." in vault.plain("conflicts").stdout


@pytest.mark.parametrize(("command", "state"), [("settle", "settled"), ("dismiss", "dismissed")])
def test_a_decision_outlives_versions_copies_models_and_rebuild(vault, conflict_id, command, state):
    vault("conflicts", command, conflict_id)
    vault.add("b.md", f"# Orbit\n\nOrbit is a small probe. {HEAVY}\n")
    vault.add("copy.md", f"# Orbit, again\n\n{LIGHT}\n")
    another = vault.source("another.md", f"# Orbit\n\nThe maker is sure. {HEAVY}\n")
    scripted.ingest(vault, another, reconcile=dispute_all_weights)
    before = vault.files()
    vault("rebuild")
    assert states(vault) == [(conflict_id, state)]
    assert vault.files() == before


def dispute_all_weights(task_input):
    conflicts = []
    for group in task_input["groups"]:
        sides = [quote["n"] for quote in group["quotes"] if "weighs" in quote["text"]]
        if len(sides) > 1:
            conflicts.append({"group": group["group"], "sides": sides})
    return {"conflicts": conflicts}


def test_a_new_figure_is_a_new_conflict(vault, conflict_id):
    vault("conflicts", "settle", conflict_id, "--keep", "a.md")
    vault.add("c.md", "# Orbit\n\nOrbit weighs 180 kg at launch.\n")
    assert sorted(state for _, state in states(vault)) == ["possible", "settled"]


def test_a_wrong_name_changes_nothing(vault, conflict_id):
    vault.add("c.md", "# Tessel\n\nTessel makes roof tiles.\n")
    before = vault.files()
    assert vault("conflicts", "dismiss", "000", status=2)["error"]["code"] == "not-found"
    assert "a.md" in vault("conflicts", "settle", conflict_id, "--keep", "c.md", status=2)["error"]["message"]
    assert vault.files() == before
