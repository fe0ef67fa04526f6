"""OpenDocument texts and presentations read as they show."""

import pytest

from citewiki.convert import UnreadableError, convert

OASIS_NAMES = {
    **{name: name for name in ("office", "text", "table", "style", "form", "chart", "presentation")},
    "draw": "drawing",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in OASIS_NAMES.items()
)


def part(content):
    return f'<office:document {NAMESPACES} xmlns:xlink="http://www.w3.org/1999/xlink">{content}</office:document>'


@pytest.fixture
def read(zipped):
    def read_package(body, styles="", masters="", extension="odt", parts=()):
        kind = "text" if extension == "odt" else "presentation"
        entries = {
            "content.xml": part(f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"),
            "styles.xml": part(
                f"<office:styles>{styles}</office:styles><office:master-styles>{masters}</office:master-styles>"
            ),
            **dict(parts),
        }
        return convert(f"a.{extension}", zipped(entries))[0]

    return read_package


def lines(document):
    sentences = []
    for block in document.blocks:
        sentences.extend(block.sentences)
    return sentences


def style(name, properties="", parent="", family="text"):
    return (
        f'<style:style style:name="{name}" style:family="{family}" style:parent-style-name="{parent}">'
        f"<style:{family}-properties {properties}/></style:style>"
    )


def paragraph(content):
    return f"<text:p>{content}</text:p>"


def span(name, content):
    return f'<text:span text:style-name="{name}">{content}</text:span>'


def cell(content, attributes=""):
    return f"<table:table-cell {attributes}>{paragraph(content)}</table:table-cell>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def text_box(words):
    return f"<draw:text-box>{paragraph(words)}</draw:text-box>"


def embedded(name):
    return f'<draw:frame text:anchor-type="as-char"><draw:object xlink:href="./{name}"/></draw:frame>'


def test_characters_formulas_notes_and_frames(read):
    styles = (
        style("base", 'style:text-position="super 58%"', parent="up")
        + style("up", parent="base")
        + style("down", 'style:text-position="-33% 58%"')
        + style("level", 'style:text-position="0% 100%"', parent="up")
        + style("struck", 'style:text-line-through-style="solid"')
        + style("greek", 'fo:font-family="Symbol"')
    )
    note = f"<text:note><text:note-citation>iv</text:note-citation><text:note-body>{paragraph('Roughly.')}"
    body = (
        paragraph(f"10{span('up', '6')} cells, CO{span('down', '2')}, 1{span('level', '5')}")
        + paragraph(f"50<text:s/>{span('greek', 'm')}g<text:tab/>{span('struck', 'daily')}")
        + paragraph(f"In 2019{note}</text:note-body></text:note> {embedded('Formula')} sank")
        + paragraph(f"Be<draw:frame text:anchor-type='char'>{text_box('Boxed')}</draw:frame>side")
        + paragraph(f"See {embedded('Missing')}")
    )
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mn>1</mn><mn>8</mn></mfrac></math>'
    assert lines(read(body, styles, parts={"Formula/content.xml": formula})) == [
        "10⁶ cells, CO₂, 15",
        "50 µg ~~daily~~",
        r"In 2019[iv] $\frac{1}{8}$ sank",
        "Beside",
        "Boxed",
        "See [embedded object not converted]",
        "[iv] Roughly.",
    ]


def test_lists_and_headings_are_numbered_as_shown(read):
    def listing(*items, attributes=""):
        content = "".join(f"<text:list-item>{item}</text:list-item>" for item in items)
        return f"<text:list {attributes}>{content}</text:list>"

    styles = """
        <text:outline-style>
        <text:outline-level-style text:level="1" style:num-format="I" style:num-suffix="."/>
        </text:outline-style><text:list-style style:name="clauses">
        <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."
            text:start-value="3"/>
        <text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/>
        <text:list-level-style-number text:level="3" style:num-format="a"
            style:num-prefix="(" style:num-suffix=")"/>
        </text:list-style>"""
    named = 'text:style-name="clauses"'
    body = (
        listing(paragraph("Fees") + listing(paragraph("Due") + listing(paragraph("Cash"))), attributes=named)
        + "<text:h>Aside</text:h><text:h>More</text:h>"
        + listing(
            listing(paragraph("Late")), paragraph("End"), attributes=f'{named} text:continue-numbering="true"'
        )
        + listing(paragraph("Anew"), attributes=named)
    )
    assert [(block.number, *block.sentences) for block in read(body, styles).blocks] == [
        (3, "Fees"),
        (0, "3.1 Due"),
        (0, "(a) Cash"),
        (0, "I. Aside"),
        (0, "II. More"),
        (0, "3.2 Late"),
        (4, "End"),
        (3, "Anew"),
    ]


def test_hidden_content_is_left_out_and_reported(read):
    secret = paragraph("secret")
    body = (
        f'<text:tracked-changes><text:changed-region text:id="c"><text:deletion>{secret}</text:deletion>'
        "</text:changed-region></text:tracked-changes>"
        '<text:user-field-decls><text:user-field-decl text:name="draft" office:value="1"/>'
        "</text:user-field-decls>"
        + paragraph(f"Open{span('hidden', 'secret')}<office:annotation>{secret}</office:annotation> daily")
        + f'<text:section text:display="none">{secret}</text:section>'
        + f'<text:section text:display="condition" text:condition="ooow:draft == 1">{secret}</text:section>'
        + '<text:section text:display="condition" text:condition="ooow:draft == 2">'
        + f"{paragraph('Shown')}</text:section>"
        + paragraph('<text:hidden-paragraph text:is-hidden="true"/>secret')
        + paragraph(
            '<text:hidden-text text:is-hidden="true" text:string-value="secret">secret</text:hidden-text>'
        )
    )
    document = read(body, style("hidden", 'text:display="none"'))
    assert lines(document) == ["Open daily", "Shown"]
    assert set(document.warnings) == {
        "Left out: tracked deletions (1).",
        "Left out: passages of hidden text (2).",
        "Left out: comments (1).",
        "Left out: hidden sections (2).",
        "Left out: hidden paragraphs (1).",
    }


def test_tables_forms_and_footers(read):
    covered = "<table:covered-table-cell/>"
    tall = 'table:number-rows-spanned="2"'
    body = (
        '<office:forms><form:form><form:checkbox form:id="yes" form:current-state="checked"/>'
        '<form:checkbox form:id="no" form:label="Insured"/><form:text form:id="name" form:value="Name" '
        'form:current-value="Ilse Brandt"/></form:form></office:forms>'
        + paragraph('Skipper <draw:control draw:control="name"/>')
        + paragraph('<draw:control draw:control="no"/>')
        + "<table:table>"
        + row(cell("Quay", tall), cell("Lifts", 'table:number-columns-spanned="2"'), covered)
        + row(covered, cell("Load"), cell("Tested"))
        + row(cell("South", tall), cell("90"), cell('<draw:control draw:control="yes"/>'))
        + row(covered, cell("0", 'table:number-columns-repeated="2"'))
        + row(cell("secret"), attributes='table:visibility="collapse"')
        + row(
            cell("", 'table:number-columns-repeated="99999"'),
            attributes='table:number-rows-repeated="9999999"',
        )
        + "</table:table>"
    )
    footer = paragraph("Harbour office") + paragraph("Page <text:page-number>7</text:page-number>")
    masters = (
        f'<style:master-page style:name="Standard"><style:footer>{footer}</style:footer>'
        f"<style:footer-left>{footer}</style:footer-left></style:master-page>"
        f'<style:master-page style:name="Unused"><style:header>{paragraph("secret")}</style:header>'
        "</style:master-page>"
    )
    assert lines(read(body, masters=masters)) == [
        "Skipper Ilse Brandt",
        "[ ] Insured",
        "Quay | Lifts, Load | Lifts, Tested",
        "South | 90 | [x]",
        "South | 0 | 0",
        "Harbour office",
    ]


def test_a_presentation_with_a_chart(read):
    def frame(content, top, attributes=""):
        box = f'svg:x="1cm" svg:y="{top}cm" svg:width="20cm" svg:height="1cm"'
        return f"<draw:frame {box} {attributes}>{content}</draw:frame>"

    riders = [
        row(cell(name), cell(value, f'office:value="{value}"'))
        for name, value in (("Q1", "NaN"), ("Q2", 3300))
    ]
    chart = part(
        '<chart:chart><chart:plot-area><chart:axis chart:dimension="x"><chart:categories/></chart:axis>'
        '<chart:series chart:values-cell-range-address="local-table.$B$2:.$B$3"/></chart:plot-area>'
        f"<table:table>{row(cell(''), cell('Riders'))}{''.join(riders)}</table:table></chart:chart>"
    )
    body = (
        '<presentation:footer-decl presentation:name="f">Harbour office</presentation:footer-decl>'
        f'<draw:page draw:style-name="hidden">{frame(text_box("secret"), 1)}</draw:page>'
        '<draw:page draw:master-page-name="Plain" presentation:use-footer-name="f">'
        + frame('<draw:object xlink:href="./Chart"/>', 8)
        + frame(text_box(f"10{span('up', '6')} trips"), 4)
        + frame(text_box("secret"), 5, 'draw:display="none"')
        + frame(text_box("Ferries"), 12, 'presentation:class="title"')
        + f"<presentation:notes>{frame(text_box('Mention the eels.'), 1)}</presentation:notes></draw:page>"
    )
    styles = style("up", 'style:text-position="super"')
    styles += style("hidden", 'presentation:visibility="hidden"', family="drawing-page")
    prompt = frame(text_box("Click to edit"), 1, 'presentation:class="title"')
    masters = (
        f'<style:master-page style:name="Plain">{prompt}{frame(text_box("Draft"), 14)}</style:master-page>'
    )
    document = read(body, styles, masters, "odp", {"Chart/content.xml": chart})
    assert document.metadata.title == "Ferries"
    assert [(str(block.place), *block.sentences) for block in document.blocks] == [
        ("slide 2", "10⁶ trips"),
        ("slide 2", " | Riders", "Q1 | ", "Q2 | 3300"),
        ("slide 2", "Draft"),
        ("slide 2", "Harbour office"),
        ("slide 2, notes", "Mention the eels."),
    ]
    assert document.warnings == ("Left out: hidden slides (1).", "Left out: hidden shapes (1).")


def test_a_list_on_a_slide_goes_on_across_its_pieces(read):
    styles = ""
    pieces = ""
    for name, number_format in (("Moor", "1"), ("Unload", "1"), ("Sail", "A")):
        level = f'<text:list-level-style-number style:num-format="{number_format}" style:num-suffix=")"/>'
        styles += f'<text:list-style style:name="{name}">{level}</text:list-style>'
        item = f"<text:list-item>{paragraph(name)}</text:list-item>"
        pieces += f'<text:list text:style-name="{name}">{item}</text:list>'
    body = f"<draw:page><draw:rect>{pieces}</draw:rect></draw:page>"
    assert lines(read(body, styles, extension="odp")) == ["1) Moor", "2) Unload", "A) Sail"]


def test_locked_and_expanding_files_are_refused(read):
    manifest = {"META-INF/manifest.xml": "<manifest><file-entry><encryption-data/></file-entry></manifest>"}
    with pytest.raises(UnreadableError, match="locked with a password"):
        read("", parts=manifest)
    repeated = row(cell("a"), cell("b"), attributes='table:number-rows-repeated="999999999"')
    with pytest.raises(UnreadableError, match="repeat more than the limit"):
        read(f"<table:table>{repeated}</table:table>")


def test_white_text_capitals_and_a_shape_that_libreoffice_hides(read):
    styles = (
        style("white", 'fo:color="#ffffff"')
        + style("label", 'fo:background-color="#000080"', parent="white")
        + style("capitals", 'fo:text-transform="uppercase"')
    )
    body = paragraph(f"Use 5 {span('capitals', 'µg or mw')}{span('white', ' secret')} {span('label', 'now')}")
    assert lines(read(body, styles)) == ["Use 5 µG OR MW now"]
    hiding = 'xmlns:o="http://openoffice.org/2010/draw" o:display="none" text:anchor-type="page"'
    document = read(f"{body}<draw:frame {hiding}>{text_box('unseen')}</draw:frame>", styles)
    assert lines(document) == ["Use 5 µG OR MW secret now"], "a floating frame may lie behind white text"
