"""A table's headings tell masking what its cells hold. The model is scripted, and the logins are fiction."""

import io

import docx
import openpyxl
import pptx
import pytest
from reportlab.platypus import SimpleDocTemplate, Table

from support import scripted

ROWS = [
    ["System", "Owner", "Password", "Account number", "Seats"],
    ["Tarn Portal", "Mira Holt", "plain-words-only", "55120874", "31337"],
    ["Quay Office", "Ivo Lenz", "seven*green_boats", "66230985", "42"],
]
HIDDEN = ["plain-words", "green_boats", "55120874", "66230985"]


def saved_bytes(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def fill_table(table):
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text


def as_docx():
    document = docx.Document()
    fill_table(document.add_table(3, 5))
    return saved_bytes(document.save)


def as_pptx():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    fill_table(slide.shapes.add_table(rows=3, cols=5, left=0, top=0, width=9**7, height=9**6).table)
    return saved_bytes(deck.save)


def as_xlsx():
    book = openpyxl.Workbook()
    for row in [["Logins"], *ROWS]:
        book.active.append(row)
    return saved_bytes(book.save)


def as_markdown(rows=ROWS):
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def pad_cells(row):
    return [cell.ljust(20) for cell in row]


def as_aligned():
    return "\n".join("".join(pad_cells(row)) for row in ROWS)


def as_rst():
    rule = " ".join(["=" * 20] * 5)
    head, *body = [" ".join(pad_cells(row)) for row in ROWS]
    return "\n".join([rule, head, rule, *body, rule])


FORMATS = {
    "a.csv": lambda: "\n".join(map(",".join, ROWS)),
    "a.md": as_markdown,
    "a.txt": as_markdown,
    "aligned.txt": as_aligned,
    "fenced.md": lambda: f"The logins:\n\n```\n{as_aligned()}\n```\n",
    "sideways.md": lambda: as_markdown(list(zip(*ROWS, strict=True))),
    "german.csv": lambda: "Dienst;Name;db_passwort;Kontonr.;Zahl\n" + "\n".join(map(";".join, ROWS[1:])),
    "a.html": lambda: "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in ROWS) + "</table>",
    "a.rst": as_rst,
    "a.docx": as_docx,
    "a.pptx": as_pptx,
    "a.xlsx": as_xlsx,
    "a.pdf": lambda: saved_bytes(lambda file: SimpleDocTemplate(file).build([Table(ROWS)])),
}


@pytest.mark.parametrize("name", FORMATS)
def test_no_task_holds_a_value_that_its_heading_gives_away(vault, name):
    sent = str(scripted.ingest(vault, vault.source(name, FORMATS[name]()), "--mask"))
    assert "31337" in sent
    assert [value for value in HIDDEN if value in sent] == []
    assert "plain-words-only" in vault("search", "plain-words-only")["hits"][0]["text"]


def test_later_questions_are_masked_too(vault, tmp_path):
    vault.add("logins.md", as_markdown(), "--mask")
    vault("query", "Who owns Tarn Portal?", "--model", scripted.model(log=tmp_path / "tasks"), status=None)
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "Mira Holt" in sent
    assert [value for value in HIDDEN if value in sent] == []
