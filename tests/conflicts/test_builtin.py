"""Which differences `builtin` reports as conflicts, and which it leaves alone."""

import pytest

CONFLICTS = {
    "figure": ("Orbit weighs 120 kg at launch.", "Orbit weighs 122 kg at launch."),
    "date": ("Orbit was launched on 3 May 2031.", "Orbit was launched on 8 May 2031."),
    "year": ("Orbit was first built in 2029.", "Orbit was first built in 2030."),
    "negation": ("Orbit supports solar charging.", "Orbit does not support solar charging."),
    "a further clause": ("Orbit weighs 120 kg.", "Orbit weighs 150 kg, and flies in May."),
    "version": ("Orbit requires Python 3.9 to run.", "Orbit requires Python 3.12 to run."),
    "no name": ("The spring budget is 4,000 euros.", "The spring budget is 5,500 euros."),
    "German": ("Die Orbit wiegt beim Start 120 kg.", "Die Orbit wiegt beim Start 150 kg."),
}
AGREEMENTS = {
    "numbered things": ("Orbit 2 weighs 120 kg at launch.", "Orbit 3 weighs 150 kg at launch."),
    "numbered later": ("The battery of Orbit 2 lasts 9 hours.", "The battery of Orbit 3 lasts 12 hours."),
    "other names": ("Orbit weighs 120 kg at launch.", "Tessel weighs 150 kg at launch."),
    "other years": ("In 2030 Orbit sold 400 units.", "In 2031 Orbit sold 900 units."),
    "other units": ("Orbit has a range of 2 km.", "Orbit has a range of 2,000 metres."),
    "rounding": ("Orbit has about 650,000 users.", "Orbit has 652,723 users."),
    "a bound": ("Orbit has more than 300 users.", "Orbit has 340 users."),
    "a fuller date": ("Orbit was launched in May 2031.", "Orbit was launched on 8 May 2031."),
    "other words": ("Orbit carries 12 crates in winter.", "Orbit carries 18 crates in summer."),
    "numbered by a noun": ("Orbit is stored in hangar 12.", "Orbit is stored in hangar 14."),
    "references": ("Ruiz, A. Orbit Trials. Vela Press, 2029.", "Ruiz, A. Orbit Trials. Vela Press, 2030."),
    "changelog lines": ("Raised the Orbit timeout to 5 seconds.", "Raised the Orbit timeout to 9 seconds."),
    "releases": ("## 1.2\n\nOrbit waits 5 seconds.", "## 1.3\n\nOrbit waits 9 seconds."),
    "own results": ("We reach a score of 71% on Orbit.", "We reach a score of 78% on Orbit."),
    "rows": ("| Part | Mass |\n|-|-|\n| Orbit | 5 kg |", "| Part | Load |\n|-|-|\n| Orbit | 9 kg |"),
    "two denials": ("Orbit does not start in frost.", "Orbit fails to start in frost."),
}
SIBLINGS = [
    ("Sorting grain", "Finding weeds", "The model reaches {}% on Orbit."),
    ("Orbit 2", "Orbit 3", "The battery lasts {} hours under full load."),
    (
        "Harbour Lights (season 1)",
        "Harbour Lights (season 2)",
        "Harbour Lights aired {} episodes on Channel Vela.",
    ),
    ("Blue Tide", "Red Tide", "Vela Records sold {} copies of the album in its first week."),
]


def conflicts_between(vault, texts, titles=("Note 1", "Note 2")):
    for name, title, text in zip("ab", titles, texts, strict=True):
        vault.source(f"{name}.md", f"# {title}\n\n{text}\n")
    vault("ingest", vault.inbox)
    return vault("conflicts")["conflicts"]


@pytest.mark.parametrize("texts", CONFLICTS.values(), ids=CONFLICTS)
def test_a_difference_is_a_possible_conflict(vault, texts):
    [conflict] = conflicts_between(vault, texts)
    assert conflict["state"] == "possible"
    assert tuple(side["quote"] for side in conflict["sides"]) == texts


@pytest.mark.parametrize("texts", AGREEMENTS.values(), ids=AGREEMENTS)
def test_compatible_quotes_are_no_conflict(vault, texts):
    assert conflicts_between(vault, texts) == []


@pytest.mark.parametrize(("title", "other_title", "text"), SIBLINGS)
def test_figures_of_sibling_subjects_are_no_conflict(vault, title, other_title, text):
    assert conflicts_between(vault, (text.format(12), text.format(18)), (title, other_title)) == []


def test_notes_with_different_titles_are_compared(vault):
    assert conflicts_between(vault, CONFLICTS["figure"], ("Vendor brochure", "Workshop findings"))


def test_a_third_figure_joins_the_conflict(vault):
    [first] = conflicts_between(vault, CONFLICTS["figure"])
    vault.add("c.md", "# Note 3\n\nOrbit weighs 180 kg at launch.\n")
    [joined] = vault("conflicts")["conflicts"]
    assert (joined["id"], len(joined["sides"])) == (first["id"], 3)
