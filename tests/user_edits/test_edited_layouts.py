"""Edits in tables, lists, code and long passages.

These tests lay the page out themselves, so that they hold whatever a writer's reply looks like.
"""

import re

import pytest

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import footnote_of
from citewiki.render.layouts import page_types
from citewiki.render.page_layout import BLOCK, LINE, SPACE, Fragment, PageLayout
from citewiki.render.user_edits.locked_text import locked_text
from citewiki.store.codec import decode
from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, assert_rebuild_changes_nothing, path_of


class PageWithLayouts:
    """The ferry's page, laid out by the function that goes with the current version of its source."""

    def __init__(self, vault, monkeypatch):
        self.vault = vault
        self.layouts = []
        usual_lay_out = page_types.lay_out_subject

        def lay_out(page, view, schema):
            if page.title != "Zorvane" or not page.statements:
                return usual_lay_out(page, view, schema)
            layout = PageLayout.start(page, view, schema)
            version = re.search(r"version (\d+)", " ".join(quote.text for quote in page.quotes))
            layout.fragments += self.layouts[int(version[1])](page.statements)
            layout.footnotes.update(
                (footnote.label, footnote) for footnote in map(footnote_of, page.statements)
            )
            return layout

        monkeypatch.setattr(page_types, "lay_out_subject", lay_out)

    def show(self, layout):
        self.layouts.append(layout)
        text = f"{FERRY}\nZorvane is in version {len(self.layouts) - 1}.\n"
        scripted.ingest(self.vault, self.vault.source("ferry.md", text))
        self.path = path_of(self.vault, "Zorvane")
        return self.body

    @property
    def text(self):
        return self.vault.read(self.path)

    @property
    def body(self):
        return self.text.partition("# Zorvane\n\n")[2].partition("\n[^")[0].strip()

    def edit(self, old, new, opened_copy=None):
        text = opened_copy or self.text
        assert old in text
        self.vault.write(self.path, text.replace(old, new, 1))
        self.vault("rebuild")
        assert_rebuild_changes_nothing(self.vault)
        return self.body


@pytest.fixture
def page(built_once, monkeypatch):
    return PageWithLayouts(built_once(init_vault, "--no-git"), monkeypatch)


def table(header, *rows):
    def layout(statements):
        rule = "|---" * (header.count("|") - 1) + "|"
        fragments = [Fragment(("header:",), header), Fragment(("rule:",), rule, LINE)]
        for statement, row in zip(statements, rows, strict=False):
            fragments.append(Fragment((statement.id,), row, LINE))
        return fragments

    return layout


def cells(body):
    """Return a table's filled cells, by the label of their row and the heading of their column."""
    lines = []
    for line in body.split("\n"):
        lines.append([cell.strip() for cell in line.split("|")[1:-1]])
    header, _, *rows = lines
    cells_by_label = {}
    for label, *values in rows:
        columns = zip(header[1:], values, strict=True)
        cells_by_label[label] = {heading: value for heading, value in columns if value}
    return cells_by_label


BOATS = table("| Boat | Seats | Fuel |", "| Ferry | 40 | diesel |", "| Tug | 4 | coal |")
LATER = table("| Boat | Built | Fuel | Seats |", "| Tug | 1950 | coal | 5 |", "| Ferry | 1990 | gas | 40 |")
LATER_CELLS = {
    "Tug": {"Built": "1950", "Fuel": "coal", "Seats": "5"},
    "Ferry": {"Built": "1990", "Fuel": "gas", "Seats": "40"},
}


@pytest.mark.parametrize("is_late", [False, True])
def test_an_edited_cell_stays_under_its_heading_and_its_row_goes_on_updating(page, is_late):
    page.show(BOATS)
    opened_copy = page.text
    if is_late:
        page.show(LATER)
    page.edit("| Ferry | 40 | diesel |", "| Ferry |  38   | diesel    |", opened_copy)
    assert cells(page.show(LATER)) == LATER_CELLS | {"Ferry": LATER_CELLS["Ferry"] | {"Seats": "38"}}
    assert cells(page.edit("| 38 |", "| 40 |")) == LATER_CELLS


def test_an_added_row_and_column_and_a_retitled_one_follow_the_table(page):
    page.edit(
        page.show(BOATS),
        "| Boat | Places | Fuel | Seen |\n| --- | --- | --- | --- |\n| Ferry | 40 | diesel | May |\n"
        "| Raft | 2 | none | |\n| Tug | 4 | coal | |",
    )
    page.show(LATER)
    assert cells(page.edit("May", "June")) == {
        "Tug": {"Built": "1950", "Fuel": "coal", "Places": "5"},
        "Ferry": {"Built": "1990", "Fuel": "gas", "Places": "40", "Seen": "June"},
        "Raft": {"Fuel": "none", "Places": "2"},
    }


@pytest.mark.parametrize(
    "later",
    [
        table("| Boat | Fuel |", "| Ferry | gas |"),
        table("| Boat | Seats | Fuel |", "| Tug | 5 | gas |"),
        lambda statements: [],
    ],
    ids=["column", "row", "table"],
)
def test_an_edited_cell_outlives_its_place_and_keeps_nothing_else(page, later):
    page.show(BOATS)
    page.edit("| 40 |", "| 38 |")
    assert cells(page.show(later))["Ferry"]["Seats"] == "38"
    assert cells(page.edit("| 38 |", "| 37 |"))["Ferry"]["Seats"] == "37"
    assert not re.search("diesel|coal", page.body)


def test_an_older_copy_brings_back_no_table(page):
    page.show(BOATS)
    opened_copy = page.text
    page.show(lambda statements: [])
    assert page.edit("| Boat", "Mine.\n\n| Boat", opened_copy) == "Mine."


def test_a_deleted_row_stays_deleted_and_the_header_goes_with_the_last(page):
    page.show(BOATS)
    assert list(cells(page.edit("| Tug | 4 | coal |\n", ""))) == ["Ferry"]
    assert page.edit(page.body, "Mine.") == "Mine."


def article(seats, call="board()"):
    def layout(statements):
        def passage(number, text, joint):
            label = footnote_of(statements[number]).label
            return Fragment((statements[number].id,), f"{text}[^{label}]", joint, (label,))

        return [
            Fragment(("#use",), "## Use"),
            passage(0, "- It is a ferry.", BLOCK),
            passage(1, "It is made of oak.", SPACE),
            passage(-1, f"  - The deck is open. It has {seats} seats. The bow is red.", LINE),
            Fragment((f"code:{call}",), f"```python\n{call}\n\nleave()\n```"),
        ]

    return layout


def without_marks(body):
    return re.sub(r"\[\^\w+\]", "", body)


def test_the_first_sentence_of_an_item_and_a_block_of_code_stay_deleted(page):
    body = page.show(article(40))
    page.edit(re.search(r"It is a ferry\S* ", body)[0], "")
    page.edit("```python\nboard()\n\nleave()\n```\n", "")
    assert without_marks(page.show(article(50))) == (
        "## Use\n\n- It is made of oak.\n  - The deck is open. It has 50 seats. The bow is red."
    )


@pytest.mark.parametrize("is_late", [False, True])
def test_only_the_edited_sentence_of_a_passage_outlives_it(page, is_late):
    page.show(article(40))
    opened_copy = page.text
    if is_late:
        page.show(article(50, "embark()"))
    page.edit("The deck is open.", "The deck is open to gulls.", opened_copy)
    body = page.show(article(60, "embark()"))
    counts = {"to gulls": 1, "40": 0, "60": 1, "bow is red": 1, "board": 0, "```": 2}
    assert {text: body.count(text) for text in counts} == counts


def test_a_writer_can_learn_what_is_locked(page):
    body = page.show(article(40))
    page.edit(re.search(r"It is a ferry\S* ", body)[0], "")
    page.edit("made of oak", "made of old oak")
    page.edit("## Use", "My own words.\n\n## Use")
    records = (decode(Page, data) for data in page.vault.files("ledger/pages").values())
    (record,) = [record for record in records if record.path == page.path]
    locked = locked_text(record)
    assert locked.deleted == {record.statements[0].id}
    assert list(locked.edited) == [record.statements[1].id]
    assert "old oak" in locked.edited[record.statements[1].id]
    assert locked.added == ("My own words.",)
