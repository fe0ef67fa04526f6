"""Word files give what a person sees in Word."""

import pytest

from citewiki.convert import UnreadableError, convert

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{RELATIONSHIPS}" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" '
    'xmlns:dgm="http://schemas.openxmlformats.org/drawingml/2006/diagram" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
)
RAISED = '<w:vertAlign w:val="superscript"/>'
HIDDEN = "<w:vanish/>"


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def run(content, settings=""):
    content = content if content.startswith("<") else f'<w:t xml:space="preserve">{content}</w:t>'
    return f"<w:r><w:rPr>{settings}</w:rPr>{content}</w:r>"


def paragraph(*pieces, settings=""):
    runs = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def style(name, run_settings="", paragraph_settings="", extra=""):
    return (
        f'<w:style w:styleId="{name}">{setting("name", name)}{extra}'
        f"<w:pPr>{paragraph_settings}</w:pPr><w:rPr>{run_settings}</w:rPr></w:style>"
    )


def field(code, result=None, form=""):
    begin = run(f'<w:fldChar w:fldCharType="begin">{form and f"<w:ffData>{form}</w:ffData>"}</w:fldChar>')
    code = code if code.startswith("<") else run(f"<w:instrText>{code}</w:instrText>")
    shown = "" if result is None else run('<w:fldChar w:fldCharType="separate"/>') + run(result)
    return begin + code + shown + run('<w:fldChar w:fldCharType="end"/>')


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def cell(content, settings=""):
    content = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content}</w:tc>"


def row(*cells, settings=""):
    content = "".join(entry if entry.startswith("<w:tc>") else cell(entry) for entry in cells)
    return f"<w:tr><w:trPr>{settings}</w:trPr>{content}</w:tr>"


def table(*rows, settings=""):
    return f"<w:tbl><w:tblPr>{settings}</w:tblPr>{''.join(rows)}</w:tbl>"


def drawing(content, attributes=""):
    return run(
        f"<w:drawing><wp:inline><wp:docPr {attributes}/>"
        f"<a:graphic>{content}</a:graphic></wp:inline></w:drawing>"
    )


@pytest.fixture
def package(zipped):
    """Each keyword is a part of Word's markup. Every part's relationship has the part's name as its id."""

    def make(body, files=None, namespaces=NAMESPACES, **parts):
        entries = {f"{name}.xml": f"<w:{name} {namespaces}>{xml}</w:{name}>" for name, xml in parts.items()}
        entries |= files or {}
        relationships = '<Relationship Id="site" Target="https://example.org/weir" TargetMode="External"/>'
        for name in entries:
            stem = name.partition(".")[0]
            relationships += f'<Relationship Id="{stem}" Type="{RELATIONSHIPS}/{stem}" Target="{name}"/>'
        entries["_rels/document.xml.rels"] = f"<Relationships>{relationships}</Relationships>"
        entries["document.xml"] = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
        return zipped({f"word/{name}": content for name, content in entries.items()})

    return make


@pytest.fixture
def read(package):
    def read_document(*elements, **parts):
        (document,) = convert("a.docx", package("".join(elements), **parts))
        return document

    return read_document


def lines(document):
    shown = []
    for block in document.blocks:
        number = f"{block.number}. " if block.number else ""
        shown += block.sentences if block.kind == "table" else [number + " ".join(block.sentences)]
    return shown


def test_special_characters_reach_the_text_of_the_source(text, package):
    hyphen = run("<w:noBreakHyphen/>")
    body = paragraph("Give 10", hyphen, "20 mg at ", hyphen, "20 °C to 10", run("6", RAISED), " cells.")
    body += paragraph("The dose is 50 ", run('<w:sym w:font="Symbol" w:char="F06D"/>'), "g a day.")
    shown = text("dose.docx", package(body))
    assert "Give 10-20 mg at -20 °C to 10⁶ cells." in shown
    assert "The dose is 50 µg a day." in shown


def test_symbol_fonts_and_positions(read):
    document = read(
        paragraph("x ", run("³", font("Symbol")), " 5 k", run("\uf057", font("Symbol"))),
        paragraph(
            run("þo", font("Wingdings")), run("RO", font("Wingdings 2")), run("4", font("ZapfDingbats"))
        ),
        paragraph("50 ", run("\uf06d", font("Unknown Icons")), "g"),
        paragraph(
            "water", run("<w:softHyphen/>"), "mill H", run("2", setting("vertAlign", "subscript")), "O"
        ),
        paragraph("m", run("2", setting("position", 6)), " CO", run("2", setting("position", "-3pt"))),
        paragraph(run("12", setting("position", 8)), run("5", setting("position", 9))),
        paragraph(run("set small and high", RAISED)),
        paragraph("bolts 5", run("<w:tab/>"), "300"),
        paragraph(run(f"<w:ruby><w:rt>{run('かわ')}</w:rt><w:rubyBase>{run('川')}</w:rubyBase></w:ruby>")),
        paragraph(run("W", setting("position", -9)), settings='<w:framePr w:dropCap="drop"/>'),
        paragraph("eirs hold."),
    )
    assert lines(document) == [
        "x ≥ 5 kΩ",
        "☑☐☑✗✔",
        "50 [symbol not converted]g",
        "watermill H₂O",
        "m² CO₂",
        "125",
        "set small and high",
        "bolts 5; 300",
        "川(かわ)",
        "Weirs hold.",
    ]
    assert document.warnings == ("Left out: symbols (1).",)


def test_formatting_is_inherited_and_toggled(read):
    styles = [
        style("Power", RAISED),
        style("Exponent", extra=setting("basedOn", "Power")),
        style("Secret", HIDDEN),
        style("Void", "<w:strike/>"),
        style("Loop", "<w:dstrike/>", extra=setting("basedOn", "Loop")),
        style("Grid", extra='<w:tblStylePr w:type="firstRow"><w:rPr><w:caps/></w:rPr></w:tblStylePr>'),
    ]
    document = read(
        paragraph("10", run("3", setting("rStyle", "Exponent")), run(" draft", setting("rStyle", "Secret"))),
        paragraph("old ", run("new", setting("rStyle", "Void")), settings=setting("pStyle", "Void")),
        paragraph("unseen", run("seen", '<w:vanish w:val="0"/>'), settings=setting("pStyle", "Secret")),
        paragraph(run(" again", setting("rStyle", "Loop"))),
        table(row("dose", "µg"), row("low", "5"), settings=setting("tblStyle", "Grid")),
        styles="".join(styles),
    )
    assert lines(document) == ["10³", "~~old~~ new", "seen ~~again~~", "DOSE | µG", "low | 5"]
    assert document.warnings == ("Left out: passages of hidden text (2).",)


def test_lists_have_the_labels_that_word_shows(read):
    def level(index, number_style, pattern, extra="", start=1):
        settings = setting("start", start) + setting("numFmt", number_style) + setting("lvlText", pattern)
        return f'<w:lvl w:ilvl="{index}">{settings}{extra}</w:lvl>'

    def item(words, list_id, index=0, mark=""):
        numbering = f"<w:numPr>{setting('ilvl', index)}{setting('numId', list_id)}</w:numPr>"
        return paragraph(words, settings=f"{numbering}<w:rPr>{mark}</w:rPr>")

    clauses = (
        setting("name", "Clauses")
        + level(0, "upperRoman", "Article %1", start=3)
        + level(1, "decimal", "%1.%2", "<w:isLgl/>" + setting("pStyle", "Clause"))
        + level(2, "lowerLetter", "(%3)")
        + level(3, "lowerRoman", "%4)", setting("lvlRestart", 0))
    )
    steps = level(0, "decimal", "%1.") + level(1, "bullet", "\uf0b7", f"<w:rPr>{font('Symbol')}</w:rPr>")
    steps += level(2, "bullet", "\uf0a8", f"<w:rPr>{font('Wingdings')}</w:rPr>")
    numbering = f'<w:abstractNum w:abstractNumId="1">{clauses}</w:abstractNum>'
    numbering += f'<w:abstractNum w:abstractNumId="2">{steps}</w:abstractNum>'
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 7)}</w:lvlOverride>'
    for list_id, definition, override in ((1, 1, ""), (2, 2, ""), (3, 2, ""), (4, 2, restart)):
        numbering += f'<w:num w:numId="{list_id}">{setting("abstractNumId", definition)}{override}</w:num>'
    in_clauses = f"<w:numPr>{setting('numId', 1)}</w:numPr>"
    document = read(
        paragraph("lease"),
        paragraph("Rent", settings=setting("pStyle", "heading 2")),
        paragraph("pay", settings=setting("pStyle", "Clause")),
        item("early", 1, 2),
        item("cash", 1, 3),
        paragraph("or ", field("LISTNUM Clauses \\l 3"), " late"),
        item("", 1, 1, "<w:del/>"),
        item("repair", 1, 1),
        item("roof", 1, 2),
        item("tiles", 1, 3),
        item("open", 2),
        item("slowly", 2, 1),
        item("oiled", 2, 2),
        item("", 2, 0, HIDDEN),
        item("close", 3),
        item("lock", 4),
        table(row(item("", 4), "key"), row(item("", 4), "bolt")),
        numbering=numbering,
        styles=style("heading 2", paragraph_settings=in_clauses)
        + style("Clause", paragraph_settings=in_clauses),
    )
    assert lines(document)[1:] == [
        *("Article III Rent", "3.1 pay", "(a) early", "i) cash", "or (b) late", "3.2 repair", "(a) roof"),
        *("ii) tiles", "1. open", "slowly", "☐ oiled", "3. close", "7. lock", "8. | key", "9. | bolt"),
    ]
    assert [(block.kind, block.level) for block in document.blocks[1:4]] == [
        ("heading", 2),
        ("item", 2),
        ("item", 3),
    ]


def test_notes_have_their_labels(read):
    def mark(kind, note_id, custom=""):
        attribute = 'w:customMarkFollows="1"' if custom else ""
        return run(f'<w:{kind}Reference w:id="{note_id}" {attribute}/><w:t>{custom}</w:t>', RAISED)

    def note(kind, note_id, words):
        return f'<w:{kind} w:id="{note_id}">{paragraph(run(f"<w:{kind}Ref/>"), words)}</w:{kind}>'

    first_section = f"<w:sectPr><w:footnotePr>{setting('numStart', 4)}</w:footnotePr></w:sectPr>"
    letters = setting("numFmt", "lowerLetter") + setting("numRestart", "eachSect")
    document = read(
        paragraph("in 2019", mark("footnote", 9), mark("footnote", 2, "†"), mark("endnote", 2)),
        paragraph("then", mark("footnote", 3), settings=first_section),
        paragraph("later", mark("footnote", 4)),
        f"<w:sectPr><w:footnotePr>{letters}</w:footnotePr></w:sectPr>",
        footnotes="".join(
            note("footnote", *entry)
            for entry in ((2, "† dagger"), (3, "five"), (4, "new"), (8, "unused"), (9, "four"))
        ),
        endnotes=note("endnote", 2, "last"),
    )
    assert lines(document) == [
        *("in 2019[4][†][i]", "then[5]", "[4] four", "[†] dagger", "[5] five"),
        *("later[a]", "[a] new", "[i] last"),
    ]


def test_fields_and_forms_show_their_values(read):
    entries = setting("result", 1) + setting("listEntry", "North") + setting("listEntry", "South")
    box = '<w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox>'
    nested_code = (
        run("<w:instrText>IF </w:instrText>")
        + field("REF count", "12")
        + run("<w:instrText> = 1</w:instrText>")
    )
    document = read(
        paragraph(
            "name: ",
            field("FORMTEXT", "Ida Brook"),
            ", quay: ",
            field("FORMDROPDOWN", form=f"<w:ddList>{entries}</w:ddList>"),
        ),
        paragraph(
            field("FORMCHECKBOX", form=f"<w:checkBox>{setting('default', 0)}<w:checked/></w:checkBox>"),
            "insured",
        ),
        paragraph(
            field("FORMCHECKBOX", form=f"<w:checkBox>{setting('default', 0)}</w:checkBox>"), "licensed"
        ),
        paragraph(control(box.format(0), run("☐")), " paid ", control(box.format(1), run("☒")), " due"),
        paragraph("date: ", control("<w:showingPlcHdr/>", run("Click to enter a date."))),
        control("<w:text/>", paragraph("berth 14")),
        paragraph(field(nested_code, "boats"), field("SET rate 99", "99"), field("SEQ CHAPTER \\h \\r 1")),
        paragraph("5 ", field('SYMBOL 109 \\f "Symbol" \\s 10'), "m, ", field("EQ \\f(1,8) + \\r(3,x)")),
        paragraph(
            field('HYPERLINK "https://example.org/lock" \\o "tip"', "lock"),
            f'<w:hyperlink r:id="site">{run(" weir")}</w:hyperlink>',
        ),
        paragraph(f'<w:fldSimple w:instr="DATE">{run("4 May 2031")}</w:fldSimple>'),
        paragraph(run('<w:fldChar w:fldCharType="begin"/>'), "after a broken field"),
    )
    assert lines(document) == [
        "name: Ida Brook, quay: South",
        "[x] insured",
        "[ ] licensed",
        "[ ] paid [x] due",
        "date:",
        "berth 14",
        "boats",
        "5 µm, $\\frac{1}{8}\\;+\\;\\sqrt[3]{x}$",
        "lock weir",
        "4 May 2031",
        "after a broken field",
    ]
    assert document.blocks[8].links == ("https://example.org/lock", "https://example.org/weir")
    assert document.warnings == ("Left out: prompts in empty form fields (1).",)


def test_deletions_comments_and_hidden_rows_stay_out(read):
    deleted = f"<w:del>{run('<w:delText>30</w:delText>')}</w:del>"
    document = read(
        paragraph(
            "rent is ", deleted, f"<w:ins>{run('45')}</w:ins>", f"<w:moveFrom>{run(' weekly')}</w:moveFrom>"
        ),
        paragraph("paid ", settings="<w:rPr><w:del/></w:rPr>"),
        paragraph(f"<w:moveTo>{run('weekly')}</w:moveTo>", run('<w:commentReference w:id="1"/>')),
        table(
            row("a", "b"),
            row("1", "2", settings="<w:del/>"),
            row("3", "4", settings="<w:hidden/>"),
            row("5", "6"),
        ),
        comments=f'<w:comment w:id="1">{paragraph("Too dear.")}</w:comment>',
    )
    assert lines(document) == ["rent is 45", "paid weekly", "a | b", "5 | 6"]
    assert set(document.warnings) == {
        "Left out: comments (1).",
        "Left out: tracked deletions (3).",
        "Left out: hidden rows (1).",
    }


def test_white_text_stays_out_only_where_nothing_can_lie_behind_it(read):
    white = setting("color", "FFFFFF")
    navy = '<w:shd w:val="clear" w:fill="000080"/>'
    body = [
        paragraph("seen", run(" unseen", white), run(" marked", white + navy)),
        paragraph(run("banner", white), settings=setting("pStyle", "Banner")),
        table(row(cell(paragraph(run("heading", white)), navy))),
    ]
    styles = style("Banner", paragraph_settings=navy)
    document = read(*body, styles=styles)
    assert lines(document) == ["seen marked", "banner", "heading"]
    assert document.warnings == ("Left out: passages of hidden text (1).",)
    shape = paragraph(run("<w:drawing><wp:anchor/></w:drawing>"))
    assert lines(read(*body, shape, styles=styles))[0] == "seen unseen marked"


def test_tables_keep_each_value_with_its_labels(read, png):
    starts = setting("vMerge", "restart")
    continues = cell("", "<w:vMerge/>")
    two_columns = setting("gridSpan", 2)
    icon = paragraph(drawing('<a:blip r:embed="icon"/>', 'descr="Tick"'))
    document = read(
        table(
            row(cell("Quay", starts), cell("Stock", two_columns)),
            row(continues, "Item", "Count"),
            row(cell("Southquay", starts), "Rope", "40"),
            row(continues, "Chain", "90"),
            row("Oars", paragraph("1") + paragraph("200"), settings=setting("gridBefore", 1)),
        ),
        table(row(cell("Boat", two_columns), "Seats"), row("Wren", cell("4", two_columns))),
        table(row("Part", "Sizes", "Held"), row("Bolt", table(row("S", "4"), row("M", "6")), icon)),
        table(row(paragraph("a frame") + table(row("x", "y"), row("1", "2")))),
        files={"icon.png": png},
    )
    assert lines(document) == [
        *(
            "Quay | Stock, Item | Stock, Count",
            "Southquay | Rope | 40",
            "Southquay | Chain | 90",
            " | Oars | 1; 200",
        ),
        *("Boat | Seats", "Wren | 4"),
        *("Part | Sizes | Held", "Bolt | S, 4; M, 6 | [image: Tick]", "Tick"),
        *("a frame", "x | y", "1 | 2"),
    ]
    assert [image.data for image in document.images] == [png]


def test_what_is_drawn_or_inserted_is_read_once_or_marked(read):
    box = f"<w:txbxContent>{paragraph('in the box')}</w:txbxContent>"
    alternatives = (
        f'<mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><wps:txbx>{box}</wps:txbx>'
        f"</wp:anchor></w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent>"
    )
    chart = (
        f"<c:chartSpace {NAMESPACES}><c:chart><c:plotArea><c:barChart><c:ser><c:tx><c:v>Tolls</c:v></c:tx>"
        '<c:cat><c:strLit><c:pt idx="0"><c:v>Q3</c:v></c:pt></c:strLit></c:cat>'
        '<c:val><c:numLit><c:pt idx="0"><c:v>3300</c:v></c:pt></c:numLit></c:val>'
        "</c:ser></c:barChart></c:plotArea></c:chart></c:chartSpace>"
    )
    diagram = (
        f'<dgm:dataModel {NAMESPACES}><dgm:ptLst><dgm:pt modelId="0" type="doc"/>'
        '<dgm:pt modelId="1"><dgm:t><a:p>'
        "<a:r><a:t>dredge</a:t></a:r></a:p></dgm:t></dgm:pt></dgm:ptLst>"
        '<dgm:cxnLst><dgm:cxn srcId="0" destId="1"/></dgm:cxnLst></dgm:dataModel>'
    )
    document = read(
        paragraph("before ", run(alternatives), "and after"),
        paragraph(drawing(box, 'hidden="1"')),
        paragraph("so ", run('<w:object><o:OLEObject ProgID="Equation.3"/></w:object>'), " holds"),
        paragraph("see ", run('<w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object>')),
        paragraph(drawing('<a:blip r:embed="plan"/>')),
        paragraph(drawing('<dgm:relIds r:dm="diagram"/>')),
        '<w:altChunk r:id="page"/><w:altChunk r:id="letter"/><w:altChunk r:id="missing"/>',
        paragraph(drawing('<c:chart r:id="chart"/>')),
        files={
            "chart.xml": chart,
            "diagram.xml": diagram,
            "plan.emf": b"\1\0\0\0",
            "page.html": "<html><body><h2>Depth</h2><p>80 cm</p></body></html>",
            "letter.rtf": r"{\rtf1 dear Ida\par}",
        },
    )
    assert lines(document)[:-2] == [
        *("before and after", "in the box", "so [formula not converted] holds"),
        *("see [embedded object not converted]", "[image not converted]", "dredge"),
        *("Depth", "80 cm", "dear Ida", "[inserted document not converted]"),
    ]
    assert lines(document)[-1] == "Q3 | 3300"
    assert len(document.warnings) == 5


def test_headers_and_footers_come_once_without_page_numbers(read):
    references = (
        '<w:headerReference w:type="default" r:id="hdr"/><w:footerReference w:type="default" r:id="ftr"/>'
    )
    watermark = run('<w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict>')
    document = read(
        paragraph("one", settings=f"<w:sectPr>{references}</w:sectPr>"),
        paragraph("two"),
        f'<w:sectPr>{references}<w:headerReference w:type="first" r:id="unused"/></w:sectPr>',
        hdr=paragraph("River Board, form 12", watermark),
        ftr=paragraph("Edition 2 | Page ", field("PAGE", "3"), " of ", field("NUMPAGES", "7")),
        unused=paragraph("Old letterhead"),
    )
    assert lines(document) == ["one", "two", "River Board, form 12", "Edition 2"]
    assert [block.place.file for block in document.blocks] == ["", "", "header", "footer"]
    assert document.warnings == ("Left out: watermarks (1).",)


def math(tag, *content, **settings):
    properties = "".join(f'<m:{name} m:val="{value}"/>' for name, value in settings.items())
    inner = "".join(part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in content)
    return f"<m:{tag}><m:{tag}Pr>{properties}</m:{tag}Pr>{inner}</m:{tag}>"


def test_formulas_become_latex(read):
    formulas = {
        r"\frac{1}{8}": math("f", math("num", "1"), math("den", "8")),
        r"10^{6}\times \pi": math("sSup", math("e", "1", "0"), math("sup", "6")) + "<m:r><m:t>×π</m:t></m:r>",
        r"\sqrt[3]{x}": math("rad", math("deg", "3"), math("e", "x")),
        r"\sum_{i=1} i": math(
            "nary", math("sub", "i=1"), math("sup", "n"), math("e", "i"), chr="∑", supHide=1
        ),
        r"\left\{a|b\right.": math("d", math("e", "a"), math("e", "b"), begChr="{", endChr=""),
        r"\sin{x}": math("func", math("fName", "sin"), math("e", "x")),
        r"\vec{v}": math("acc", math("e", "v"), chr="\u20d7"),
        r"\begin{matrix}1 & 2 \\ 3\end{matrix}": math(
            "m", math("mr", math("e", "1"), math("e", "2")), math("mr", math("e", "3"))
        ),
        r"5\%": f"<m:r><m:t>5%</m:t></m:r><w:del>{math('e', '7')}</w:del>",
    }
    inline = [paragraph("so ", math("oMath", markup)) for markup in formulas.values()]
    document = read(*inline, paragraph(math("oMathPara", math("oMath", "E=m"))))
    assert lines(document) == [*(f"so ${latex}$" for latex in formulas), "$$E=m$$"]


def test_the_strict_dialect_is_read(read):
    strict = NAMESPACES.replace("schemas.openxmlformats.org", "purl.oclc.org/ooxml").replace("/2006/", "/")
    document = read(
        paragraph("10", f'<w:hyperlink r:id="site">{run("6", RAISED)}</w:hyperlink>'), namespaces=strict
    )
    assert lines(document) == ["10⁶"]
    assert document.blocks[0].links == ("https://example.org/weir",)


def test_claimed_sizes_do_not_grow_the_text(read):
    level = setting("start", 2_000_000_000) + setting("numFmt", "upperRoman") + setting("lvlText", "%1)")
    numbering = f'<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    document = read(
        paragraph("item", settings=f"<w:numPr>{setting('numId', 1)}</w:numPr>"),
        table(
            row(cell("a", setting("gridSpan", 10**9)), "b"), row("c", cell("d", setting("gridSpan", 10**9)))
        ),
        numbering=f'{numbering}<w:num w:numId="1">{setting("abstractNumId", 1)}</w:num>',
    )
    assert lines(document) == ["2000000000) item", "a | b", "c | d"]


def test_a_file_is_read_by_its_content_or_refused_with_the_cause(package, zipped):
    assert lines(convert("a.rtf", package(paragraph("words")))[0]) == ["words"]
    assert lines(convert("a.docx", rb"{\rtf1 words}")[0]) == ["words"]
    locked = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    causes = {
        "locked": ("a.docx", locked),
        "no Word document": ("a.docx", zipped({"xl/workbook.xml": "<workbook/>"})),
        "damaged": ("a.docm", zipped({"word/document.xml": "<document><body>"})),
        "no RTF": ("a.rtf", b"Plain words."),
    }
    for cause, (name, data) in causes.items():
        with pytest.raises(UnreadableError, match=cause):
            convert(name, data)
