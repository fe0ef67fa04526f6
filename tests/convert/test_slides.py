"""PowerPoint packages read as their slides show."""

import datetime
import io

import pptx
import pytest
from lxml import etree
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.util import Inches

from citewiki.convert import convert

NAMESPACES = (
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main" '
    'xmlns:d="http://schemas.openxmlformats.org/drawingml/2006/diagram"'
)
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def slide(deck):
    return deck.slides.add_slide(deck.slide_layouts[6])


def saved(deck):
    stream = io.BytesIO()
    deck.save(stream)
    return stream.getvalue()


def read(deck):
    return convert("a.pptx", saved(deck))[0]


def lines(document):
    sentences = []
    for block in document.blocks:
        sentences.extend(block.sentences)
    return sentences


def inches(*lengths):
    return [Inches(length) for length in lengths]


def add_text(shapes, text, *box):
    shape = shapes.add_textbox(*inches(*box))
    shape.text = text
    return shape


def add_xml(slide, xml):
    slide.shapes._spTree.extend(etree.fromstring(f"<all {NAMESPACES}>{xml}</all>"))


def run(text, attributes="", children=""):
    return f"<a:r><a:rPr {attributes}>{children}</a:rPr><a:t>{text}</a:t></a:r>"


def text_shape(*paragraphs):
    return (
        f"<p:sp><p:txBody>{''.join(f'<a:p>{paragraph}</a:p>' for paragraph in paragraphs)}</p:txBody></p:sp>"
    )


def add_part(slide, name, kind, xml):
    part = Part(PackURI(name), "application/xml", slide.part.package, xml.encode())
    return slide.part.relate_to(part, f"{RELATIONSHIPS}/{kind}")


def test_characters_keep_their_meaning(deck, slide):
    fraction = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>8</m:t></m:r></m:den></m:f>"
    add_xml(
        slide,
        text_shape(
            run("10") + run("6", 'baseline="30000"') + run(" cells in H") + run("2", 'baseline="-25000"'),
            run("50 ") + run("m", children='<a:latin typeface="Symbol"/>') + run("g"),
            run("Age \uf0b375", children='<a:sym typeface="Symbol"/>'),
            run("Fee ") + run("40", 'strike="sngStrike"') + run(" 55"),
            run("Berths\t12\t345"),
            run("Seen") + run("unseen", children="<a:noFill/>"),
        )
        + '<mc:AlternateContent><mc:Choice Requires="a14">'
        + text_shape(run("A share of ") + f"<a14:m><m:oMath>{fraction}</m:oMath></a14:m>")
        + f"</mc:Choice><mc:Fallback>{text_shape(run('Fallback'))}</mc:Fallback></mc:AlternateContent>",
    )
    document = read(deck)
    assert lines(document) == [
        "10⁶ cells in H₂",
        "50 µg",
        "Age ≥75",
        "Fee ~~40~~ 55",
        "Berths 12; 345",
        "Seen",
        r"A share of $\frac{1}{8}$",
    ]
    assert document.warnings == ("Left out: passages of hidden text (1).",)


def test_list_labels_are_as_shown(deck, slide):
    def item(text, bullet, level=0):
        return f'<a:pPr lvl="{level}">{bullet}</a:pPr>{run(text) if text else ""}'

    number = '<a:buAutoNum type="arabicPeriod" startAt="3"/>'
    letter = '<a:buAutoNum type="alphaLcParenBoth"/>'
    add_xml(
        slide,
        text_shape(
            item("Moor", number),
            item("Bow", letter, 1),
            item("Stern", letter, 1),
            item("", number),
            item("Unload", number),
            item("Crates", letter, 1),
            item("Insured", '<a:buFont typeface="Wingdings"/><a:buChar char="o"/>'),
        ),
    )
    assert [(block.level, block.number, *block.sentences) for block in read(deck).blocks] == [
        (1, 3, "Moor"),
        (2, 0, "(a) Bow"),
        (2, 0, "(b) Stern"),
        (1, 4, "Unload"),
        (2, 0, "(a) Crates"),
        (1, 0, "☐ Insured"),
    ]


def test_a_slide_is_read_from_its_title_and_by_columns(deck, slide):
    add_text(slide.shapes, "Opening", 1, 1, 8, 1)
    columns = deck.slides.add_slide(deck.slide_layouts[5])
    add_text(columns.shapes, "Conclusion", 1, 6, 8, 1)
    add_text(columns.shapes, "Slow", 5.5, 3, 3.5, 2)
    add_text(columns.shapes, "Quick", 1, 3, 3.5, 2)
    add_text(columns.shapes, "Barge", 5.5, 2.4, 3.5, 0.5)
    add_text(columns.shapes, "Ferry", 1, 2.4, 3.5, 0.5)
    add_text(columns.shapes, "Two boats", 1, 0, 8, 0.3)
    columns.shapes.title.text = "Boats"
    pairs = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_group_shape()
    for row, (label, value) in reversed(list(enumerate([("Length", "40"), ("Beam", "9"), ("Crew", "6")]))):
        add_text(pairs.shapes, value, 6, 1 + row, 2, 0.9)
        add_text(pairs.shapes, label, 1, 1 + row, 2, 0.9)
    assert "/".join(lines(read(deck))) == (
        "Opening/Boats/Two boats/Ferry/Quick/Barge/Slow/Conclusion/Length/40/Beam/9/Crew/6"
    )


def test_a_slide_inherits_from_its_layout_without_the_prompts(deck):
    layout = deck.slide_layouts[1]
    add_xml(layout, text_shape(run("Draft figures | ") + '<a:fld type="slidenum"><a:t>#</a:t></a:fld>'))
    body_style = layout.placeholders[1].element.find("{*}txBody/{*}lstStyle")
    numbering = f'<a:lvl1pPr {NAMESPACES}><a:buAutoNum type="romanUcPeriod"/></a:lvl1pPr>'
    body_style.append(etree.fromstring(numbering))
    for text in ("Moor\nUnload", "Sail"):
        deck.slides.add_slide(layout).placeholders[1].text = text
    assert lines(read(deck)) == ["I. Moor", "II. Unload", "Draft figures", "I. Sail"]


def test_a_table_keeps_merged_cells_and_icons(deck, slide, png):
    table = slide.shapes.add_table(4, 3, *inches(1, 1, 6, 4)).table
    rows = [("Quay", "Lifts", ""), ("", "Load", "Tested"), ("South", "90", ""), ("", "75", "")]
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))):
        table.cell(*first).merge(table.cell(*last))
    icon = slide.shapes.add_picture(io.BytesIO(png), *inches(5.7, 4.2, 0.5, 0.5))
    icon.element.find("*/{*}cNvPr").set("descr", "Tick")
    slide.shapes.add_picture(io.BytesIO(png + b"beside the slide"), *inches(12, 1, 1, 1))
    document = read(deck)
    assert document.blocks[0].sentences == (
        "Quay | Lifts, Load | Lifts, Tested",
        "South | 90 | ",
        "South | 75 | [image: Tick]",
    )
    assert [image.data for image in document.images] == [png]


def test_charts_keep_their_gaps_and_formats(deck, slide):
    def add_chart(kind, data, top):
        return slide.shapes.add_chart(kind, *inches(1, top, 8, 1), data).chart

    quarters = CategoryChartData(number_format="$#,##0")
    for year, names in (("2030", ["Q3", "Q4"]), ("2031", ["Q1"])):
        category = quarters.add_category(year)
        for name in names:
            category.add_sub_category(name)
    quarters.add_series("Ferry", [1100, None, 3300])
    chart = add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, quarters, 0)
    chart.chart_title.text_frame.text = "Fares by quarter"
    chart.value_axis.axis_title.text_frame.text = "Fares"
    days = CategoryChartData(number_format="0.0%")
    days.categories = [datetime.date(2031, 5, 26)]
    days.add_series("Full", [1.25])
    add_chart(XL_CHART_TYPE.LINE, days, 2)
    bubbles = BubbleChartData()
    bubbles.add_series("Barge").add_data_point(1.5, 20, 7)
    add_chart(XL_CHART_TYPE.BUBBLE, bubbles, 4)
    shares = CategoryChartData()
    shares.categories = ["Coal", "Grain"]
    shares.add_series("Tonnes", [30, 90])
    plot = add_chart(XL_CHART_TYPE.PIE, shares, 6).plots[0]
    plot.has_data_labels = True
    plot.data_labels.show_percentage = True
    assert lines(read(deck)) == [
        "Fares by quarter",
        *(" | Fares, Ferry", "2030, Q3 | $1,100", "2030, Q4 | ", "2031, Q1 | $3,300"),
        *(" | Full", "2031-05-26 | 125.0%"),
        *(" | Barge | Barge, bubble size", "1.5 | 20 | 7"),
        *(" | Tonnes", "Coal | 30 (25%)", "Grain | 90 (75%)"),
    ]


def test_a_diagram_is_read_and_an_object_is_marked(deck, slide):
    points = "".join(
        f'<d:pt modelId="{name}"><d:t><a:p>{run(name)}</a:p></d:t></d:pt>'
        for name in ("Sail", "Crates", "Load")
    )
    connections = "".join(
        f'<d:cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in (("top", "Sail", 1), ("top", "Load", 0), ("Load", "Crates", 0))
    )
    model = (
        f'<d:dataModel {NAMESPACES}><d:ptLst><d:pt modelId="top" type="doc"/>{points}</d:ptLst>'
        f"<d:cxnLst>{connections}</d:cxnLst></d:dataModel>"
    )
    model_id = add_part(slide, "/ppt/diagrams/data1.xml", "diagramData", model)
    for content in (f'<d:relIds r:dm="{model_id}"/>', "<p:oleObj/>"):
        add_xml(
            slide,
            f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>",
        )
    document = read(deck)
    assert [(block.level, *block.sentences) for block in document.blocks] == [
        (1, "Load"),
        (2, "Crates"),
        (1, "Sail"),
        (0, "[embedded object not converted]"),
    ]
    assert document.warnings == ("Left out: embedded objects (1).",)


def test_hidden_content_is_left_out_and_reported(vault, deck, slide):
    add_text(slide.shapes, "The ferry sails daily.", 1, 1, 4, 1)
    add_text(slide.shapes, "A secret beside the slide.", 11, 1, 4, 1)
    add_text(slide.shapes, "A secret shape.", 1, 3, 4, 1).element.find("*/{*}cNvPr").set("hidden", "1")
    comments = f"<p:cmLst {NAMESPACES}><p:cm><p:text>A secret remark.</p:text></p:cm></p:cmLst>"
    add_part(slide, "/ppt/comments/comment1.xml", "comments", comments)
    hidden = deck.slides.add_slide(deck.slide_layouts[6])
    hidden.element.set("show", "0")
    add_text(hidden.shapes, "A secret slide.", 1, 1, 4, 1)
    (source,) = vault.add("a.pptx", saved(deck))["sources"]
    text = vault.read(source["text_path"])
    assert "sails daily" in text
    assert "secret" not in text
    for what in ("hidden slides", "hidden shapes", "shapes outside their slides", "comments"):
        assert f"Left out: {what} (1)." in source["warnings"]
