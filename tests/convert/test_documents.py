"""PDF, office files, tables, notebooks and images."""

import base64
import datetime
import io
import json

import docx
import openpyxl
import pptx
import pytest

from citewiki.convert import Options, UnreadableError, convert

LEFT = [
    "The weir was built to hold the river back in",
    "summer, when the mills were short of water and",
    "the barges lay idle. Its keeper did the mainte-",
]
RIGHT = [
    "nance alone, with a long pole and a wooden-",
    "handled winch that he had brought with him from",
    "the coast when he was still a young man.",
]


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def column(x, lines):
    return [(x, 700 - 12 * number, line) for number, line in enumerate(lines)]


def table_page(rows):
    """Return the position and the text of each cell, for a page that shows these rows."""
    page = []
    for row_number, row in enumerate(rows):
        for column_number, cell in enumerate(row):
            page.append((72 + 120 * column_number, 700 - 14 * row_number, cell))
    return page


@pytest.mark.parametrize(
    "order", [list, lambda lines: sorted(lines, key=lambda line: -line[1])], ids=["by column", "by row"]
)
def test_columns_are_read_in_order_and_words_rejoined(text, pdf, order):
    found = text("a.pdf", pdf(order(column(72, LEFT) + column(320, RIGHT))))
    assert "back in summer, when" in found
    assert "did the maintenance alone, with a long pole and a wooden-handled winch" in found


def test_a_pdf_table_keeps_its_rows(text, pdf):
    rows = [("Weir", "Height", "Built"), ("Upper Mill", "4.5", "1871"), ("Lock End", "3", "1902")]
    page = table_page(rows)
    assert "| Upper Mill | 4.5 | 1871 |\n| Lock End | 3 | 1902 |" in text("a.pdf", pdf(page))


def test_an_empty_cell_shifts_no_other(text, pdf):
    rows = [("Weir", "Gates", "Locks", "Built"), ("Upper", "", "2", "1871"), ("Lower", "3", "0", "")]
    page = table_page(rows)
    assert "| Upper |  | 2 | 1871 |\n| Lower | 3 | 0 |  |" in text("a.pdf", pdf(page))


def test_running_heads_go_and_sentences_cross_pages(text, pdf, where):
    bodies = [
        "The spring flood of that year carried away the",
        "footbridge. An otter was seen.",
        "Nothing else befell.",
    ]
    pages = [
        [(72, 760, "River Board Report"), (72, 680, body), (300, 40, str(page_number))]
        for page_number, body in enumerate(bodies, 71)
    ]
    found = text("a.pdf", pdf(*pages))
    assert "carried away the footbridge." in found
    assert found.count("River Board Report") == 1
    assert "\n72 " not in found
    assert "p. 2" in where("otter")


def test_a_locked_pdf_needs_its_password(vault, pdf):
    locked = pdf([(72, 700, "The key is under the stone.")], encrypt="pike")
    assert "--password" in vault.add("a.pdf", locked, status=1)["sources"][0]["error"]
    with pytest.raises(UnreadableError, match="password is wrong"):
        convert("a.pdf", locked, Options(password="perch"))
    assert convert("a.pdf", locked, Options(password="pike"))[0].blocks[0].sentences == (
        "The key is under the stone.",
    )


def test_pages_without_text_are_named(vault, pdf):
    (source,) = vault.add("a.pdf", pdf([(72, 700, "Some words.")], [], []))["sources"]
    assert "pages 2–3" in source["warnings"][0]


def test_a_scanned_page_is_read_by_ocr_and_marked(pdf, picture):
    typeset, scanned = convert("a.pdf", pdf([(72, 700, "Some words.")], picture))[0].blocks
    assert typeset.voice == "author"
    assert (scanned.voice, scanned.place.page, scanned.sentences) == ("ocr", 2, ("The sluice opens at dawn",))


def test_an_image_is_kept_and_read(png):
    (document,) = convert("sign.PNG", png)
    shown, read = document.blocks
    assert {image.name: image.data for image in document.images} == {shown.image: png}
    assert (read.voice, read.sentences) == ("ocr", ("The sluice opens at dawn",))


def test_word(text, png):
    document = docx.Document()
    document.add_heading("Weirs", 1)
    paragraph = document.add_paragraph("They hold water.")
    document.add_comment(paragraph.runs, "Not always.", author="Ida")
    for cell, words in zip(
        document.add_table(2, 2)._cells, ["Weir", "Type", "Upper", "int | None"], strict=True
    ):
        cell.text = words
    document.add_picture(io.BytesIO(png))
    found = text("a.docx", saved(document))
    assert all(part in found for part in ("# Weirs", "They hold water.", "| Upper | int | None |"))
    assert "Not always." not in found
    assert "| Weir | Type |\n" in found
    assert convert("a.docx", saved(document))[0].images[0].data == png


def test_opendocument_with_a_footnote(text, zipped):
    content = (
        '<o:document-content xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
        'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><o:body><o:text><t:p>It holds.'
        '<t:note t:id="n" t:note-class="footnote"><t:note-body><t:p>Mostly.</t:p></t:note-body></t:note>'
        "</t:p></o:text></o:body></o:document-content>"
    )
    found = text(
        "a.odt", zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    )
    assert "It holds.[1]" in found
    assert "[1] Mostly." in found


def test_a_book_follows_its_spine(text, zipped):
    item = '<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>'
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<dc:title>River Days</dc:title></metadata><manifest>"
        + "".join(item.format(name=name) for name in "ab")
        + '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>'
    )
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{}</p></body></html>'
    entries = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="p.opf"/></rootfiles></container>',
        "p.opf": package,
        "a.xhtml": page.format("Dusk fell."),
        "b.xhtml": page.format("Dawn broke."),
    }
    found = text("a.epub", zipped(entries))
    assert found.index("# River Days") < found.index("Dawn broke.") < found.index("Dusk fell.")


def test_slides_and_notes_are_cited_by_slide(text, where):
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6, 1, 1)]
    slides[0].shapes.title.text = "Weirs"
    slides[2].placeholders[1].text = "Herons wait."
    slides[1].element.set("show", "0")
    slides[3].placeholders[1].text = "Otters swim."
    slides[3].notes_slide.notes_text_frame.text = "Mention the eels."
    text("a.pptx", saved(deck))
    assert "slide 3" in where("herons")
    assert "slide 4" in where("otters")
    assert "slide 4, notes" in where("eels")


def test_a_sheet_row_knows_its_number():
    book = openpyxl.Workbook()
    book.active.title = "Levels"
    for row in (
        ["Spring survey"],
        [],
        ["Weir", "Level", "Read"],
        [],
        ["Upper", 4.0, datetime.date(2026, 3, 4)],
    ):
        book.active.append(row)
    title, table = convert("a.xlsx", saved(book))[0].blocks
    assert title.sentences == ("Spring survey",)
    assert table.sentences == ("Weir | Level | Read", "Upper | 4 | 2026-03-04")
    assert str(table.place_of(1)) == "Levels, row 5"


@pytest.mark.parametrize(
    "content",
    [
        'Weir,Level\nUpper,"4,5"\nLower,"3,1"\n',
        "Weir;Level\nUpper;4,5\nLower;3,1\n",
        "Weir\tLevel\r\nUpper\t4,5\r\nLower\t3,1",
        "sep=;\nWeir;Level\nUpper;4,5\nLower;3,1\n",
        "Survey, spring\n\nWeir;Level\n;\nUpper;4,5\n\nLower;3,1\n;\n",
    ],
)
def test_csv_as_people_save_it(text, content):
    assert "| Weir | Level |\n|---|---|\n| Upper | 4,5 |\n| Lower | 3,1 |" in text("a.csv", content)


def test_notebook(text, png):
    outputs = [{"text": ["4.5 metres\n"]}, {"data": {"image/png": base64.b64encode(png).decode()}}]
    cells = [
        {"cell_type": "markdown", "source": ["The level ", "*rose*."]},
        {"cell_type": "code", "source": "print(level)", "outputs": outputs},
    ]
    found = text("a.ipynb", json.dumps({"cells": cells}))
    assert all(part in found for part in ("The level rose.", "print(level)", "4.5 metres"))


def test_the_path_that_word_stores_with_a_picture_stays_out(png):
    document = docx.Document()
    run = document.add_paragraph("The sluice was rebuilt in 2031. ").add_run()
    run.add_picture(io.BytesIO(png))._inline.docPr.set("descr", r"C:\Users\clerk\Scans\sluice 7.png")
    saved = io.BytesIO()
    document.save(saved)
    (converted,) = convert("sluice.docx", saved.getvalue())
    text = " ".join(" ".join(block.sentences) for block in converted.blocks)
    assert "2031" in text
    assert "clerk" not in text
    assert len(converted.images) == 1
