"""A vault in which format 1 fused some names and kept others apart. tools/format1_names_vault.py made it."""

import pytest

from support.subjects import quotes, subjects

PAGES = {
    "Andrea Keller": {"Andrea Keller keeps the lighthouse."},
    "Andreas Keller": {"Andreas Keller steers the ferry."},
    "anger": {"The crew showed anger at the delay."},
    "Angers": {"Angers is the home town of the cook."},
    "Calorie": {"A calorie is a unit of energy.", "Calories are counted in the galley."},
    "Lukas Weber": {"Lukas Weber mends the nets."},
    "Luka Weber": {"Luka Weber paints the hull."},
    "Cookie": {"A cookie is baked on Sundays."},
    "Brownie": {"A brownie is baked on Mondays."},
    "Brownies": {"Brownies are the young scouts on board."},
    "Orlo Works": {"Orlo Works builds the pumps.", "Orlo Foundry casts the valves."},
    "Tarn Millers": {"Tarn Mills grinds the flour."},
}


@pytest.fixture
def old_vault(stored_vault):
    return stored_vault("format-1-names")


def test_the_upgrade_gives_each_subject_one_page_and_keeps_paths_and_decisions(old_vault):
    paths = set(old_vault.files("wiki"))
    decisions = {decision["id"] for decision in old_vault("decisions")["decisions"]}
    assert quotes(old_vault, "Orlo Yards") == PAGES["Orlo Works"]

    old_vault("rebuild")

    assert {title: quotes(old_vault, title) for title in subjects(old_vault)} == PAGES
    assert paths <= set(old_vault.files("wiki"))
    assert {decision["id"] for decision in old_vault("decisions")["decisions"]} == decisions
    assert quotes(old_vault, "Orlo Yards") == PAGES["Orlo Works"]
    assert "My own remark." in old_vault.page("Calories")
    assert "My own remark." in old_vault.read("wiki/entities/Andrea Keller.md")
    assert "steers the ferry" not in old_vault.read("wiki/entities/Andrea Keller.md")
    assert "Andreas Keller steers the ferry." in old_vault("show", "Andreas Keller", "--draft")["markdown"]
    assert old_vault("lint", "--only", "dead-link")["findings"] == []
    old_vault("verify")

    upgraded = old_vault.files()
    old_vault("rebuild")
    assert old_vault.files("wiki") == {
        path: data for path, data in upgraded.items() if path.startswith("wiki/")
    }


def test_a_later_source_finds_the_upgraded_pages(old_vault):
    old_vault.add("diary.md", "# Diary\n\nOn Monday we met Lukas Weber and Andreas Keller at Orlo Yards.")
    pages = subjects(old_vault)
    titles = {title for title in PAGES if "diary" in " ".join(pages[title]["origins"])}
    assert titles == {"Lukas Weber", "Andreas Keller", "Orlo Works"}
