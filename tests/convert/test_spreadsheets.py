"""A spreadsheet's text is what its cells show."""

import io
import struct
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

from citewiki.convert import UnreadableError, convert

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


UNFOLLOWED_RULE = "conditional formats that may strike, hide or round values (1)"


def read(name, data):
    """Give the document, and its text as one line for each row or paragraph."""
    (document,) = convert(name, data)
    sentences = []
    for block in document.blocks:
        sentences.extend(block.sentences)
    return document, sentences


def left_out(document):
    return {warning.removeprefix("Left out: ").removesuffix(".") for warning in document.warnings}


def xlsx(fill, **options):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True, **options}) as book:
        fill(book, book.add_worksheet("Stock"))
    return saved.getvalue()


def relationships(**targets):
    entries = [
        f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    ]
    return f"<Relationships>{''.join(entries)}</Relationships>"


def test_check_supports_a_percentage_only_as_it_is_shown(vault):
    def fill(book, sheet):
        sheet.write_row("A1", ["Depot", "Occupancy"])
        sheet.write("A2", "Southquay")
        sheet.write("B2", 1.25, book.add_format({"num_format": "0%"}))

    vault.add("stock.xlsx", xlsx(fill))
    verdict = vault.plain("check", "Southquay occupancy is 1.25%.", "--judge", "rules", status=1).stdout
    assert verdict.startswith("Refuted.")
    assert "Southquay | 125%" in verdict


def test_xlsx_cells_read_as_they_are_shown(png):
    def fill(book, sheet):
        style = book.add_format
        labels = "Kind code price day hidden error rich struck tick on off lines picture"
        sheet.write_column("A1", labels.split())
        sheet.write("B1", "Value")
        sheet.write("B2", 742, style({"num_format": "00000"}))
        sheet.write("B3", -1234.5, style({"num_format": "[$£-809]#,##0.00;([$£-809]#,##0.00)"}))
        sheet.write("B4", 44623, style({"num_format": 14}))
        sheet.write("B5", 555, style({"num_format": ";;;"}))
        sheet.write_formula("B6", "=1/0", None, "#DIV/0!")
        raised = style({"font_script": 1})
        sheet.write_rich_string("B7", "10", raised, "6", " in 50 ", style({"font_name": "Symbol"}), "m", "l")
        sheet.write("B8", 40, style({"font_strikeout": True}))
        sheet.write("B9", "ü", style({"font_name": "Wingdings"}))
        sheet.insert_checkbox("B10", True)
        sheet.insert_checkbox("B11", False)
        sheet.write("B12", "10\n200")
        sheet.embed_image("B13", "gate.png", {"image_data": io.BytesIO(png), "description": "Gate"})
        sheet.set_footer("&LDraft for review&RPage &P of &N")

    document, lines = read("a.xlsx", xlsx(fill, date_1904=True))
    assert lines == [
        "Kind | Value",
        "code | 00742",
        "price | (£1,234.50)",
        "day | 2026-03-04",
        "hidden | ",
        "error | #DIV/0!",
        "rich | 10⁶ in 50 µl",
        "struck | ~~40~~",
        "tick | ✓",
        "on | [x]",
        "off | [ ]",
        "lines | 10; 200",
        "picture | [picture: Gate]",
        "Gate",
        "Draft for review",
    ]
    assert [image.data for image in document.images] == [png]
    assert left_out(document) == {"values that their format hides (1)"}


def test_conditional_formats_draw_icons_and_strike_text():
    def fill(book, sheet):
        for row, cells in enumerate([["Task", "State", "Score"], ["Paint", "Done", 0], ["Tar", "Open", 2]]):
            sheet.write_row(row, 0, cells)
        sheet.conditional_format("C2:C3", {"type": "icon_set", "icon_style": "3_symbols", "icons_only": True})
        struck = book.add_format({"font_strikeout": True})
        sheet.conditional_format("A2:A3", {"type": "formula", "criteria": '=$B2="done"', "format": struck})

    assert read("a.xlsx", xlsx(fill))[1][1:] == ["~~Paint~~ | Done | ✗", "Tar | Open | ✓"]


def test_merged_cells_and_hidden_content_keep_the_row_numbers():
    def fill(book, sheet):
        plain = book.add_format()
        for area, text in {"A1:E1": "Count", "A2:A3": "Depot", "B2:B3": "Item", "C2:E2": "Coils"}.items():
            sheet.merge_range(area, text, plain)
        sheet.write_row("C3", [2030, "SECRET", 2031])
        sheet.merge_range("A4:A6", "Southquay", plain)
        for row, cells in enumerate([["SECRET", 7, 7, 7], ["Rope", 1, 7, 2], ["Chain", 90, 7, 91]], 3):
            sheet.write_row(row, 1, cells)
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column("D:D", options={"hidden": True})
        sheet.write_comment("B5", "SECRET")
        sheet.insert_textbox("A9", "Tax is extra.")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"name": "Later", "categories": "=Stock!$B$5:$B$6", "values": "=Stock!$E$5:$E$6"})
        sheet.insert_chart("A20", chart)
        hidden = book.add_worksheet()
        hidden.write("A1", "SECRET")
        hidden.very_hidden()

    document, lines = read("a.xlsx", xlsx(fill))
    assert lines == [
        "Count",
        "Depot | Item | Coils, 2030 | Coils, 2031",
        "Southquay | Rope | 1 | 2",
        "Southquay | Chain | 90 | 91",
        "Tax is extra.",
        " | Later",
        "Rope | 2",
        "Chain | 91",
    ]
    assert str(document.blocks[1].place_of(2)) == "Stock, row 6"
    assert left_out(document) == {
        "hidden rows (1)",
        "hidden columns (1)",
        "comments (1)",
        "hidden sheets (1)",
    }


def test_a_formula_that_was_never_calculated_is_marked():
    rows = [["Item", "Total"], ["Rope", "=6*7"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    without_value = io.BytesIO()
    book.save(without_value)
    with_placeholder = xlsx(
        lambda _, sheet: [sheet.write_row(index, 0, row) for index, row in enumerate(rows)]
    )
    for data in (without_value.getvalue(), with_placeholder):
        document, lines = read("a.xlsx", data)
        assert lines[1] == "Rope | [formula not converted]"
        assert left_out(document) == {"formulas that were saved without a value (1)"}


def test_form_controls_and_vast_ranges(zipped):
    with zipfile.ZipFile(io.BytesIO(xlsx(lambda *_: None))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    rows = [
        f'<row r="{number}" ht="{height}"><c t="inlineStr"><is><t>{text}</t></is></c></row>'
        for number, height, text in [
            (1, 15, "Check"),
            (2, 15, "Lights"),
            (3, 15, "Flares"),
            (1048576, 0, "SECRET"),
        ]
    ]
    parts["xl/worksheets/sheet1.xml"] = (
        '<worksheet><cols><col min="5" max="999999999" hidden="1"/></cols>'
        f"<sheetData>{''.join(rows)}</sheetData>"
        '<mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells></worksheet>'
    )
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationships(vmlDrawing="../controls.vml")
    box = (
        "<shape><textbox><div>On<br>board</div></textbox>"
        '<ClientData ObjectType="Checkbox"><Anchor>1,0,{},2,0,{}</Anchor>{}</ClientData></shape>'
    )
    parts["xl/controls.vml"] = (
        f"<xml>{box.format('0,18', '2,1', '<Checked>1</Checked>')}{box.format('2,0', '3,0', '')}</xml>"
    )
    assert read("a.xlsx", zipped(parts))[1] == ["Check", "Lights | [x] On board", "Flares | [ ] On board"]


def test_a_tick_that_is_stored_only_in_the_part_of_its_control(zipped):
    with zipfile.ZipFile(io.BytesIO(xlsx(lambda *_: None))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationships(vmlDrawing="../a.vml", ctrlProp="../b.xml")
    parts["xl/a.vml"] = '<shape><textbox><div>Paid</div></textbox><ClientData ObjectType="Checkbox"/></shape>'
    parts["xl/b.xml"] = '<formControlPr objectType="CheckBox" checked="Checked"/>'
    assert read("a.xlsx", zipped(parts))[1] == ["[x] Paid"]


def test_values_beyond_a_spacer_column_keep_their_labels():
    content = b'Accounts\nItem,,2030,2031\nRent,,10,="007"\nFuel,,30,40\n'
    assert read("a.csv", content)[1][1:] == ["Item | 2030 | 2031", "Rent | 10 | 007", "Fuel | 30 | 40"]


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Stock")
    sheet.header_str = b"&CHarbour office"
    sheet.footer_str = b"&P"
    for column, heading in enumerate(["Depot", "Share", "SECRET"]):
        sheet.write(0, column, heading)
    sheet.write_merge(1, 4, 0, 0, "Southquay")
    sheet.write(1, 1, 1.25, xlwt.easyxf(num_format_str="0%"))
    sheet.write_rich_text(2, 1, ["10", ("6", xlwt.easyfont("escapement superscript"))])
    sheet.write(3, 1, "SECRET")
    sheet.row(4).set_cell_error(1, "#DIV/0!")
    sheet.row(3).hidden = True
    sheet.col(2).width = 0
    book.add_sheet("Old").visibility = 2
    saved = io.BytesIO()
    book.save(saved)
    document, lines = read("a.xls", saved.getvalue())
    assert lines == [
        "Depot | Share",
        "Southquay | 125%",
        "Southquay | 10⁶",
        "Southquay | #DIV/0!",
        "Harbour office",
    ]
    assert left_out(document) == {"hidden rows (1)", "hidden columns (1)", "hidden sheets (1)"}


@pytest.mark.parametrize(
    "content", [b"Item\tCount\nRope\t4\n", b"<table><tr><th>Item<th>Count<tr><td>Rope<td>4</table>"]
)
def test_an_export_that_is_only_named_xls(content):
    assert read("a.xls", content)[1] == ["Item | Count", "Rope | 4"]


def test_xlsb(zipped):
    def record(kind, *fields):
        data = b"".join(fields)
        return (
            (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]))
            + bytes([len(data)])
            + data
        )

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(index, flags=0):
        return record(0, struct.pack("<IIHH", index, 0, 300, flags))

    def cell(kind, column, value, style=0):
        return record(kind, struct.pack("<II", column, style), value)

    fonts = [record(43, bytes(6), bytes([script]), bytes(14), string("Arial")) for script in (0, 1)]
    styles = [record(47, struct.pack("<HH", 0, number_format), bytes(12)) for number_format in (0, 9)]
    rule_styles = [record(507, struct.pack("<IHHHB", 0, 1, 29, 5, is_struck)) for is_struck in (0, 1)]
    sheet = [
        *(row(0), cell(6, 0, string("Depot")), cell(6, 1, string("Share"))),
        *(row(1), cell(6, 0, string("Southquay")), cell(2, 1, struct.pack("<i", 125 << 2 | 3), style=1)),
        *(row(2, flags=0x1000), cell(6, 1, string("SECRET"))),
        *(row(3), cell(7, 1, bytes(4))),
        record(176, struct.pack("<4I", 1, 3, 0, 0)),
        *(record(463, struct.pack("<III", 1, 0, style)) for style in (0, 1)),
    ]
    sheets = [
        record(156, struct.pack("<II", state, 1), string("worksheet"), string("Stock")) for state in (2, 0)
    ]
    parts = {
        "xl/workbook.bin": b"".join(sheets),
        "xl/_rels/workbook.bin.rels": relationships(worksheet="a.bin", styles="b.bin", sharedStrings="c.bin"),
        "xl/a.bin": b"".join(sheet),
        "xl/b.bin": b"".join([*fonts, record(617), *styles, *rule_styles]),
        "xl/c.bin": record(19, b"\1", string("106"), struct.pack("<IHH", 1, 2, 1)),
    }
    document, lines = read("a.xlsb", zipped(parts))
    assert lines == ["Depot | Share", "Southquay | 125%", "Southquay | 10⁶"]
    assert left_out(document) == {"hidden sheets (1)", "hidden rows (1)", UNFOLLOWED_RULE}


@pytest.fixture
def ods(zipped):
    def make(tables):
        names = ("office", "table", "text", "style")
        namespaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names
        )
        content = f"""<office:document-content {namespaces}
            xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
            xmlns:number="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"
            xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">
          <office:automatic-styles>
            <style:style style:name="up" style:family="text">
              <style:text-properties style:text-position="super 58%"/></style:style>
            <style:style style:name="gone" style:family="text">
              <style:text-properties style:text-line-through-type="single"/></style:style>
            <style:style style:name="off" style:family="table">
              <style:table-properties table:display="false"/></style:style>
            <style:style style:name="white" style:family="table-cell">
              <style:text-properties fo:color="#ffffff"/></style:style>
            <number:number-style style:name="empty"><number:text/></number:number-style>
            <style:style style:name="blank" style:family="table-cell" style:data-style-name="empty"/>
          </office:automatic-styles>
          <office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"""
        return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})

    return make


def ods_cell(text, attributes="", before=""):
    return f"<table:table-cell {attributes}>{before}<text:p>{text}</text:p></table:table-cell>"


def ods_row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def test_ods(ods):
    covered = "<table:covered-table-cell/>"
    comment = "<office:annotation><text:p>SECRET</text:p></office:annotation>"
    vast_cell = '<table:table-cell table:number-columns-repeated="999999999"/>'
    rich_text = (
        '10<text:span text:style-name="up">6</text:span> <text:span text:style-name="gone">old</text:span>'
    )
    entries = [
        f'<c:formatting-entry c:show-value="false" c:type="number" c:value="{limit}"/>' for limit in range(3)
    ]
    rows = [
        ods_row(ods_cell("Depot", before=comment), ods_cell("Share")),
        ods_row(
            ods_cell("Southquay", 'table:number-rows-spanned="4"'), ods_cell("125%", 'office:value="1.25"')
        ),
        ods_row(covered, ods_cell("SECRET"), attributes='table:visibility="filter"'),
        ods_row(covered, ods_cell(rich_text), vast_cell),
        ods_row(covered, ods_cell("2", 'office:value="2"')),
        ods_row(vast_cell, attributes='table:number-rows-repeated="1000000"'),
        ods_row(ods_cell("Northgate"), ods_cell("4"), ods_cell("", 'office:value="555"')),
        "<c:conditional-formats><c:conditional-format c:target-range-address=\"'A b'.B5:'A b'.B5\">"
        f'<c:icon-set c:icon-set-type="3Symbols">{"".join(entries)}</c:icon-set>'
        "</c:conditional-format></c:conditional-formats>",
    ]
    hidden_sheet = f'<table:table table:style-name="off">{ods_row(ods_cell("SECRET"))}</table:table>'
    document, lines = read(
        "a.ods", ods(f'<table:table table:name="A b">{"".join(rows)}</table:table>{hidden_sheet}')
    )
    assert lines == [
        "Depot | Share",
        "Southquay | 125%",
        "Southquay | 10⁶ ~~old~~",
        "Southquay | ✓",
        "Northgate | 4",
    ]
    assert document.blocks[0].place_of(4).row == 1000006
    assert left_out(document) == {
        "comments (1)",
        "hidden rows (1)",
        "values that their format hides (1)",
        "hidden sheets (1)",
    }


def test_a_check_box_on_the_page_is_read_in_the_row_that_it_lies_on(ods):
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    table = f"""<table:table xmlns:form="{prefix}:form:1.0" xmlns:draw="{prefix}:drawing:1.0"
        xmlns:svg="{prefix}:svg-compatible:1.0">
      <office:forms><form:checkbox form:id="box" form:current-state="checked"/></office:forms>
      <table:shapes>
        <draw:control draw:control="box" svg:x="70pt" svg:y="11pt" svg:height="13pt"/>
      </table:shapes>
      <table:table-column table:number-columns-repeated="9"/>
      {ods_row(ods_cell("Item"), ods_cell("Done"))}{ods_row(ods_cell("Lights"))}{ods_row(ods_cell("Flares"))}
    </table:table>"""
    assert read("a.ods", ods(table))[1] == ["Item | Done", "Lights | [x]", "Flares | "]


def test_a_value_that_is_repeated_without_end_is_refused(ods):
    row = ods_row(
        ods_cell("x", 'table:number-columns-repeated="16384"'),
        attributes='table:number-rows-repeated="1000000"',
    )
    with pytest.raises(UnreadableError, match="far larger than the file"):
        convert("a.ods", ods(f"<table:table>{row}</table:table>"))


def test_a_white_value_is_hidden_unless_something_may_colour_its_cell():
    def fill(book, sheet):
        white = book.add_format({"font_color": "white"})
        sheet.write_row(0, 0, ["Item", "Count"], book.add_format({"font_color": "white", "bg_color": "navy"}))
        sheet.write_column(1, 0, ["Rope", "Chain"])
        sheet.write_column(1, 1, [555, 9], white)
        red = book.add_format({"bg_color": "red"})
        sheet.conditional_format("B3", {"type": "cell", "criteria": ">", "value": 5, "format": red})
        sheet.set_footer("&LConfidential, page &P&R&P of &N")

    document, lines = read("a.xlsx", xlsx(fill))
    assert lines == ["Item | Count", "Rope | ", "Chain | 9", "Confidential"]
    assert left_out(document) == {"values that their format hides (1)"}


def test_xls_hides_white_values_and_reports_a_rule_that_strikes():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Stock")
    sheet.header_str = sheet.footer_str = b""
    sheet.write(0, 0, "Rope")
    sheet.write(0, 1, "SECRET", xlwt.easyxf("font: colour white"))
    font = bytes(68) + b"\x80" + bytes(49)
    rule = struct.pack("<BBHHIH", 1, 5, 3, 0, 0x04000000, 0) + font + b"\x1e\x05\x00"
    stream = book.get_biff_data()
    end_of_sheet = len(stream) - 4
    stream = stream[:end_of_sheet] + struct.pack("<HH", 0x1B1, len(rule)) + rule + stream[end_of_sheet:]
    document, lines = read("a.xlsx", stream)
    assert lines == ["Rope"]
    assert left_out(document) == {UNFOLLOWED_RULE, "values that their format hides (1)"}


def test_ods_hides_white_values_and_follows_a_rule_that_hides(ods):
    rows = [
        ods_row(ods_cell("Item"), ods_cell("Count")),
        ods_row(ods_cell("Rope"), ods_cell("555", 'table:style-name="white"')),
        ods_row(ods_cell("Chain"), ods_cell("9", 'office:value="9"')),
        ods_row(ods_cell("Buoy"), ods_cell("2", 'office:value="2"')),
        '<c:conditional-formats><c:conditional-format c:target-range-address="A.B3:A.B4">'
        '<c:condition c:apply-style-name="blank" c:value="&gt;5"/>'
        "</c:conditional-format></c:conditional-formats>",
    ]
    lines = read("a.ods", ods(f'<table:table table:name="A">{"".join(rows)}</table:table>'))[1]
    assert lines == ["Item | Count", "Rope | ", "Chain | ", "Buoy | 2"]


def test_a_table_of_words_with_two_header_rows_below_another():
    def fill(book, sheet):
        sheet.write_row(0, 0, ["Pier", "Name", "Role"])
        sheet.write_row(1, 0, ["East", "Ada", "Pilot"])
        sheet.merge_range(3, 0, 3, 1, "Boat")
        sheet.merge_range(3, 2, 3, 3, "Place")
        sheet.write_row(4, 0, ["Name", "Kind", "Pier", "Shed"])
        sheet.write_row(5, 0, ["Tern", "Tug", "East", "Red"])

    lines = read("a.xlsx", xlsx(fill))[1]
    assert lines[2:] == ["Boat, Name | Boat, Kind | Place, Pier | Place, Shed", "Tern | Tug | East | Red"]
