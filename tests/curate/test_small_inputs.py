"""Names that look alike, and leads, in notes of a line or two."""

import pytest

from support import scripted
from support.subjects import subjects

# Each note as its heading and its text, then the pages with how many of the notes each draws on.
CASES = {
    "a figure": (
        {"Orbit 2": "The Orbit 2 battery lasts 10 hours.", "Orbit 3": "The Orbit 3 battery lasts 14 hours."},
        {"Orbit 2": 1, "Orbit 3": 1},
    ),
    "a numeral": (
        {"Tern II": "Tern II carries 12 people.", "Tern III": "Tern III carries 15 people."},
        {"Tern II": 1, "Tern III": 1},
    ),
    "closing signs": (
        {"R": "R is a language for statistics.", "R++": "R++ is a language.", "Q#": "Q# runs on simulators."},
        {"R": 1, "R++": 1, "Q#": 1},
    ),
    "a star": (
        {"F": "F is a subset of Fortran.", "F*": "F* is a language for proofs."},
        {"F": 1, "F*": 1},
    ),
    "an opening dot": (
        {
            ".NET": ".NET is a platform. .NET runs everywhere.",
            "Net": "A net is a mesh. Nets catch fish.",
        },
        {".NET": 1, "net": 1},
    ),
    "a legal form": (
        {
            "Tessel GmbH": "Tessel GmbH is a maker of tiles.",
            "Tessel": "Tessel employs 40 people.",
            "Tessel Pty Ltd": "Tessel Pty Ltd owns a kiln.",
        },
        {"Tessel": 3},
    ),
    "a legal form that is a word too": (
        {
            "Valmora AB": "Valmora AB is a maker of drones.",
            "Valmora": "Valmora employs 40 people.",
            "Valmora A/S": "Valmora A/S owns a kiln.",
        },
        {"Valmora": 3},
    ),
    "a plural": (
        {"Solar cell": "A solar cell is a kind of diode.", "Solar cells": "Solar cells degrade in heat."},
        {"solar cell": 2},
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("has_heading", "backwards"), [(True, False), (False, True)])
def test_builtin_gives_each_subject_one_page(vault, case, has_heading, backwards):
    notes, pages = CASES[case]
    for number, (heading, text) in sorted(enumerate(notes.items()), reverse=backwards):
        vault.add(f"note-{number}.md", f"# {heading}\n\n{text}" if has_heading else text)
    assert {title: len(page["origins"]) for title, page in subjects(vault).items()} == pages
    assert vault("conflicts")["conflicts"] == []
    assert vault("lint", "--only", "duplicate-subject")["findings"] == []


@pytest.mark.parametrize("case", CASES)
def test_a_model_that_takes_look_alikes_for_one_subject_is_overruled(vault, case):
    notes, pages = CASES[case]
    names = list(notes)
    is_numbered = case in ("a figure", "a numeral")

    def read(task_input):
        name = task_input["source"]["title"]
        claims = [{"sentences": [sentence["n"]], "about": [name]} for sentence in task_input["sentences"]]
        aliases = [*names, name.split()[0]] if is_numbered else []
        return {"subjects": [{"name": name, "aliases": aliases}], "claims": claims}

    def reconcile(task_input):
        conflicts = []
        for group in task_input["groups"]:
            conflicts.append({"group": group["group"], "question": "Which?", "state": "open"})
        return {"conflicts": conflicts}

    link = {"same": [{"name": name, "subject": names[0]} for name in names[1:]]}
    for number, (heading, text) in enumerate(notes.items()):
        note = vault.source(f"note-{number}.md", f"# {heading}\n\n{text}")
        scripted.ingest(
            vault, note, read=read, link=link, reconcile=reconcile if is_numbered else {"conflicts": []}
        )
    source_counts = {title.casefold(): len(page["origins"]) for title, page in subjects(vault).items()}
    assert source_counts == {title.casefold(): count for title, count in pages.items()}
    assert vault("conflicts")["conflicts"] == []


def test_a_letter_with_a_sign_has_its_own_file_and_no_conflict(vault):
    for year, name in enumerate(("C", "C--", "C*"), 1990):
        vault.add(f"{year}.md", f"# {name}\n\n{name} is a language. {name} was designed in {year}.")
    assert sorted(vault.files("wiki/entities")) == [
        f"wiki/entities/{stem}.md" for stem in ("C star", "C--", "C")
    ]
    assert vault("lint", "--only", "duplicate-subject")["findings"] == []
    assert vault("conflicts")["conflicts"] == []


@pytest.mark.parametrize(
    "mention",
    [
        "We sold Tessel* last year.",
        "We like Tessel-- it is cheap.",
        "We chose *the old Plan B* last year.",
        "We chose Plan B--and were glad.",
    ],
)
def test_a_footnote_emphasis_or_a_dash_is_no_part_of_a_name(vault, mention):
    name = "Tessel" if "Tessel" in mention else "Plan B"
    vault.add("about.md", f"# {name}\n\n{name} is a tile.")
    vault.add("diary.txt", f"It rained all day. {mention}")
    assert {title: len(page["origins"]) for title, page in subjects(vault).items()} == {name: 2}


@pytest.mark.parametrize(
    ("remark", "definition"),
    [
        ("is a long way from town", "The Velmar Array, a radio telescope in Chile, has 40 dishes."),
        ("is a two-hour drive away", "The Velmar Array (a radio telescope in Chile) has 40 dishes."),
        ("was a pain to reach", "The Velmar Array, the largest telescope in Chile, has 40 dishes."),
        ("is a lovely spot for lunch", "The Velmar Array — a radio telescope in Chile — has 40 dishes."),
    ],
)
def test_an_apposition_defines_better_than_a_remark(vault, remark, definition):
    vault.add("a.md", f"# Diary\n\nThe Velmar Array {remark}. We saw the Velmar Array on Tuesday.")
    vault.add("b.md", f"# Observatories\n\n{definition} The Velmar Array opened in 2009.")
    assert subjects(vault)["Velmar Array"]["summary"] == definition


MENTION = "# Quillon\n\nQuillon is the reason that we were late. Quillon sent an invoice.\n"


@pytest.mark.parametrize(
    "definition",
    [
        "Quillon is a maker of tide gauges.",
        "Founded in 1990, Quillon is a maker of tide gauges.",
        "Quillon, a maker of tide gauges, has 12 staff.",
    ],
)
@pytest.mark.parametrize("is_written", [False, True])
def test_the_lead_gives_the_definition_that_came_after_a_mention(vault, definition, is_written):
    write = scripted.writing({"Quillon": f"{definition} [@{{maker of}}]"})
    for name, text in (("diary.md", MENTION), ("about.md", definition)):
        if is_written:
            scripted.ingest(vault, vault.source(name, text), write=write)
        else:
            vault.add(name, text)
    assert subjects(vault)["Quillon"]["summary"] == definition
    assert "maker of tide gauges" in vault.page("Quillon").partition("# Quillon\n\n")[2].partition(".")[0]
