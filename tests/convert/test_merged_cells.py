"""Merged cells reach each row that they span, and only headings join the header."""

import pytest

from citewiki.convert.files import ExpansionError
from citewiki.convert.tables.merged_cells import Cell, lay_out, table_blocks


def read(*rows):
    """A cell is its text, or its text with the rows and the columns that it spans."""
    cell_rows = []
    for row in rows:
        cell_rows.append([Cell(cell) if isinstance(cell, str) else Cell(*cell) for cell in row])
    grid = lay_out(cell_rows)
    return [list(block.sentences) for block in table_blocks(grid)]


def test_a_title_is_no_header_and_two_header_rows_join():
    assert read(
        [("Stock count", 1, 3)],
        [("Depot", 2, 1), ("Coils", 1, 2)],
        ["10 mm", "20 mm"],
        [("Southquay", 2, 1), "4", "5"],
        [("closed", 1, 2)],
        [("Counted in May", 1, 3)],
    ) == [
        ["Stock count"],
        [
            "Depot | Coils, 10 mm | Coils, 20 mm",
            "Southquay | 4 | 5",
            "Southquay | closed | closed",
            "Counted in May |  | ",
        ],
    ]


def test_years_join_a_header_that_lacks_its_corner():
    table = read(["", ("Stock", 1, 2)], ["Item", "2030", "2031"], ["Rope", "4", "5"])
    assert table == [["Item | Stock, 2030 | Stock, 2031", "Rope | 4 | 5"]]


@pytest.mark.parametrize(
    "rows",
    [
        ([("Name", 1, 2), "Age"], ["Ada", "Quill", "36"], ["Bo", "Reed", "41"]),
        ([("Name", 1, 2), "Town"], ["Ada", "Quill", "Ely"], ["Bo", "Reed", "Rye"]),
        (["Item", ("Price", 1, 2)], ["Rope", "ask", "free"], ["Chain", "30", "40"]),
        ([("Name", 1, 2), ("Home", 1, 2)], ["Ada", "Quill", "Ely", "UK"], ["Bo", "Reed", "Rye", "UK"]),
        (
            [("Buyer", 1, 2), ("Seller", 1, 2)],
            ["Name:", "Ada", "Name:", "Bo"],
            ["Town:", "Ely", "Town:", "Rye"],
        ),
        (["", ("Price", 1, 2)], ["Rope", "10", "20"], ["Chain", "30", "40"]),
        (["", ("Term", 1, 2)], ["Ada", "1990", "1995"], ["Bo", "1995", "2000"]),
        ([("Southquay", 2, 1), "Rope", "10"], ["Chain", "90"], ["Northgate", "Buoy", "7"]),
    ],
)
def test_a_row_of_data_never_joins_the_header(rows):
    assert len(read(*rows)[0]) == 3


def test_spans_cannot_make_a_table_far_larger_than_its_file():
    with pytest.raises(ExpansionError):
        read([("a", 10**9, 10**9)] * 100, *[[]] * 100)


def test_two_header_rows_join_above_words():
    table = read(
        [("Staff", 1, 2), ("Place", 1, 2)], ["Name", "Role", "Pier", "Shed"], ["Ada", "Pilot", "East", "Red"]
    )
    assert table == [["Staff, Name | Staff, Role | Place, Pier | Place, Shed", "Ada | Pilot | East | Red"]]
