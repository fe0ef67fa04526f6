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
def old(stored_vault):
    return stored_vault("format-1-names")


def test_the_upgrade_gives_each_subject_one_page_and_keeps_paths_and_decisions(old):
    paths = set(old.files("wiki"))
    decisions = {decision["id"] for decision in old("decisions")["decisions"]}
    assert quotes(old, "Orlo Yards") == PAGES["Orlo Works"]

    old("rebuild")

    assert {title: quotes(old, title) for title in subjects(old)} == PAGES
    assert paths <= set(old.files("wiki"))
    assert {decision["id"] for decision in old("decisions")["decisions"]} == decisions
    assert quotes(old, "Orlo Yards") == PAGES["Orlo Works"]
    assert "My own remark." in old.page("Calories")
    assert "My own remark." in old.read("wiki/entities/Andrea Keller.md")
    assert "steers the ferry" not in old.read("wiki/entities/Andrea Keller.md")
    assert "Andreas Keller steers the ferry." in old("show", "Andreas Keller", "--draft")["markdown"]
    assert old("lint", "--only", "dead-link")["findings"] == []
    old("verify")

    upgraded = old.files()
    old("rebuild")
    assert old.files("wiki") == {path: data for path, data in upgraded.items() if path.startswith("wiki/")}


def test_a_later_source_finds_the_upgraded_pages(old):
    old.add("diary.md", "# Diary\n\nOn Monday we met Lukas Weber and Andreas Keller at Orlo Yards.")
    pages = subjects(old)
    drawing_on_it = {title for title in PAGES if any("diary" in origin for origin in pages[title]["origins"])}
    assert drawing_on_it == {"Lukas Weber", "Andreas Keller", "Orlo Works"}
