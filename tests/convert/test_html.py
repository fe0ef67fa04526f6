"""Web pages, books and HTML mail say what a browser shows. All people and places here are fiction."""

from email.message import EmailMessage

import pytest

from citewiki.convert import UnreadableError, convert


def read(name, content):
    """Give a line for each block or row, with an item's number, and the warnings."""
    (document,) = convert(name, content.encode() if isinstance(content, str) else content)
    lines = []
    for block in document.blocks:
        number = f"{block.number}. " if block.number else ""
        lines += block.sentences if block.kind == "table" else [number + " ".join(block.sentences)]
    return lines, " ".join(document.warnings)


def lines_of(page):
    return read("page.html", f"<title>Page</title>{page}")[0]


def test_raised_lowered_and_struck_text_stays_apart():
    page = """<style>.up { vertical-align: super } .old { text-decoration: line-through }
        sup { vertical-align: baseline } .cents { font-size: 60%; position: relative; top: -.5em }
        .row { display: flex } .fee::before { content: "−" } @media print { .fee { display: none } }</style>
        <p>10<sup>6</sup> cells in H<sub>2</sub>O, 10<span class=up>-3</span>, 2<sup>2<sup>3</sup></sup></p>
        <p>$4<span class=cents>99</span>, <span class=old>$6</span>, <del>7</del>8</p>
        <div class=row><div>Soup</div><div>6</div><div>50</div></div>
        <p><span>1</span><b>2</b>5 and <span style="display: inline-block">3</span>4</p>
        <p>50 <font face=Symbol>m</font>g at <span class=fee>20</span></p></html><p>After the end</p>
        <p>In 2019<a href="#n">4</a> it held <img src="//a.example/half.gif"> a tonne</p>
        <s><p>Free parking</p></s>"""
    assert lines_of(page) == [
        "10⁶ cells in H₂O, 10⁻³, 2^(2³)",
        "$4⁹⁹, ~~$6~~, ~~7~~8",
        "Soup 6; 50",
        "125 and 3 4",
        "50 µg at −20",
        "After the end",
        "In 2019[4] it held [image not converted] a tonne",
        "~~Free parking~~",
    ]


def test_hidden_text_is_reported_and_what_a_click_opens_is_content():
    page = """<style>.off, div > p.gone + p, .panel, .pane { display: none } #on { display: block }
        .far { position: absolute; left: -9999px } input:checked ~ .pane { display: block }</style>
        <p class=off>No 1</p><p class=off id=on>Overridden</p><div><p class=gone>First</p><p>No 2</p></div>
        <p style="visibility: hidden">No 3 <b style="visibility: visible">Visible again</b></p>
        <p style="font-size: 0">No 4</p><p style="color: #fff">No 5</p><p style="opacity: 0">No 6</p>
        <p style="color: #fff; background: navy">On blue<span class=far>No 7</span></p>
        <button role=tab aria-controls=a>Summer</button><button role=tab aria-controls=b>Winter</button>
        <div role=tabpanel id=a>Channel 12</div><div role=tabpanel id=b hidden>Channel 16</div>
        <button class=accordion>Dogs</button><div class=panel>On a lead</div>
        <details><summary>Cats</summary>In a basket</details>
        <div><input type=radio hidden><div class=pane>Third pane</div></div>"""
    lines, warnings = read("page.html", page)
    assert lines == [
        *("Overridden", "First", "Visible again", "On blue", "Summer", "Channel 12", "Winter", "Channel 16"),
        *("Dogs", "On a lead", "Cats", "In a basket", "Third pane"),
    ]
    assert "hidden passages (6)" in warnings
    assert "screen readers only (1)" in warnings


def test_lists_have_the_labels_that_they_show():
    page = """<style>.roman { list-style: upper-roman } .law, .law ol { counter-reset: c; list-style: none }
        .law li::before { counter-increment: c; content: counters(c, ".") }</style>
        <ol type=a start=3><li>Oars<li>Sails</ol><ol class=roman><li>Keel<li value=9>Mast<li>Boom</ol>
        <ol reversed><li>Two<li hidden>Gone<li value=0>None</ol>
        <ol class=law><li>Rent<ol><li>Due<li>Late</ol><li>Term</ol>"""
    assert lines_of(page) == [
        *("c. Oars", "d. Sails", "I. Keel", "IX. Mast", "X. Boom", "3. Two", "0. None"),
        *("1 Rent", "1.1 Due", "1.2 Late", "2 Term"),
    ]


def test_tables_keep_merged_cells_and_icons():
    page = """<table><thead><tr><th rowspan=2>Quay<th colspan=2>Stock<tr><th>Rope<th>Chain</thead>
        <tr><td rowspan=0>South<td>10<br>200<td><img src="//a.example/y.png" alt=Yes>
        <tr hidden><td>7<td>8
        <tr><td><i class="fa fa-times"></i><td><svg><title>Included</title><path/></svg>
        <tr><td><img src="//a.example/n.png"><td><span class=sr-only>No</span>
        <tr><td><span class=material-icons>check</span><td><input type=checkbox></table>"""
    assert lines_of(page) == [
        "Quay | Stock, Rope | Stock, Chain",
        "South | 10; 200 | Yes",
        "South | ✗ | Included",
        "South | [icon not converted] | No",
        "South | ✓ | [ ]",
    ]


def test_a_form_shows_its_values_and_never_a_password():
    page = """<form><p>Berth<input value=14 placeholder=99>Key <input type=password value=hunter2>
        <input type=hidden value=token>
        <p>Size <select><option>Small<option selected>Large</select> Note <textarea>Arrives late</textarea>
        <p><label><input type=checkbox checked style="display: none"> Insured</label>
        <div><div><input type=radio></div><div>Paid in full</div></div>
        <div role=checkbox aria-checked=false>Surveyed</div>
        <ul><li><div class="checkbox checkbox-on"></div> Moored</ul></form>"""
    lines, warnings = read("page.html", page)
    assert lines == [
        *("Berth 14 Key", "Size Large Note Arrives late", "[x] Insured", "[ ] Paid in full"),
        *("[ ] Surveyed", "[x] Moored"),
    ]
    assert "passwords (1)" in warnings


def drawn(character):
    return f'<mjx-mn><mjx-c class="mjx-c{ord(character):X}"></mjx-c></mjx-mn>'


def test_formulas_become_latex_once():
    annotation = '<annotation encoding="application/x-tex">{}</annotation>'
    tex = f"<math><semantics><mn>0</mn>{annotation}</semantics></math>"
    page = rf"""<script src="/mathjax.js"></script>
        <p><math><mfrac><mn>1</mn><mn>8</mn></mfrac><mo>≤</mo><mroot><mi>π</mi><mn>3</mn></mroot></math>
        <p><span class=katex>{tex.format("2^8")}<span class=katex-html>28</span></span>
        <p><span class=MathJax_Preview>n</span><span class=MathJax>n4</span><script type=math/tex>n^4</script>
        <p><script type="math/tex; mode=display">a % why
        + b</script>
        <p><mjx-container><mjx-msubsup>{drawn("x")}<mjx-script>{drawn("2")}{drawn("1")}</mjx-script>
        </mjx-msubsup></mjx-container>
        <p><span class=mwe-math-element><span style="display: none">{tex.format("{&#92;displaystyle y_1}")}
        </span><img alt=y1></span>
        <p>If \(k &lt; 3\), pay $5 or $6 for <code>\(c\)</code>
        <p><span class=katex><span class=katex-html>39</span></span>"""
    (document,) = convert("page.html", page.encode())
    assert [" ".join(block.sentences) for block in document.blocks] == [
        *(r"$\frac{1}{8}\le\sqrt[3]{\pi}$", "$2^8$", "$n^4$", "$$a + b$$", "$x_{1}^{2}$", "$y_1$"),
        *(r"If $k < 3$, pay $5 or $6 for \(c\)", "[formula not converted]"),
    ]
    assert all(block.code[0][0].kind == "formula" for block in document.blocks[:-1])
    assert lines_of(r"<p>If \(k\) holds</p>") == [r"If \(k\) holds"]


def test_a_page_loses_its_navigation_and_keeps_its_content(vault):
    page = """<title>Inn</title><header><a href=/>Home</a> <a href=/b>Rooms</a></header>
        <div class=cookie-banner>We would like to store a few things.<button>Fine</button></div>
        <main><h1>Inn</h1><p>It opened in 2019<sup><a href="#n">4</a></sup> on the quay.</p>
        <div class=menu><h2>Starters</h2><ul><li>Eel soup<li><a href=/c>Crab €9</a></ul></div>
        <div class=share>The cooks get 12 per cent of all tips.</div>
        <div class=share><a href=/s>Post this</a></div><div class=answer>Yes, on Sundays too.</div>
        <aside>Warning: never moor at pier 4.</aside></main>
        <div id=comments><p>The soup was cold.</p></div>
        <footer><p id=n>Closed for a year. <a href="#r">↩</a></p><p>Open 9 to 17</p>
        <a href=/t>Terms</a><p>© 2031 The Inn</p></footer>"""
    (source,) = vault.add("inn.html", page)["sources"]
    text = vault.read(source["text_path"]).replace("\\", "")
    for words in ("2019[4] on", "Eel soup", "Crab €9", "12 per cent", "on Sundays", "pier 4", "Open 9 to 17"):
        assert words in text
    assert "[4] Closed for a year." in text
    assert text.index("a reader's comment") < text.index("The soup was cold.")
    assert not any(words in text for words in ("Rooms", "store a few", "Post this", "Terms", "©", "↩"))
    assert source["warnings"] == ["Left out: passages in menus, banners and footers (2)."]


def test_labels_and_prices_outlast_a_name_that_suggests_navigation():
    page = """<nav class=menu><p>Cod 14</p></nav><ul class="nav nav-tabs"><li><a href=#a>Winter</a></ul>
        <div id=a hidden>Channel 16</div><footer><a href=/t>Terms</a><p>Prices exclude tax</p></footer>"""
    assert lines_of(page) == ["Cod 14", "Winter", "Channel 16", "Prices exclude tax"]


def test_a_title_and_a_closing_line_outside_the_main_text_stay():
    prose = ("<p>" + "The board met in March, and went through the accounts. " * 2) * 20
    page = f"""<div><a href=/a>Older posts</a> <a href=/b>Archive</a></div><h3><a href=/c>Minutes</a></h3>
        <div>{prose}</div><div>Closed Mondays</div>"""
    lines = lines_of(page)
    assert (lines[0], len(lines), lines[-1]) == ("Minutes", 22, "Closed Mondays")


def test_selectors_and_spans_take_linear_work():
    chain = " ".join(["div"] * 12)
    page = f"<style>b {chain} p, i ~ p ~ p ~ p {{ display: none }}</style>" + "<div>" * 60 + "<p>Seen" * 2000
    assert len(lines_of(page)) == 2000
    with pytest.raises(UnreadableError, match="merged cells"):
        lines_of("<table><tr>" + "<td colspan=200 rowspan=0>x" * 50 + "<tr><td>y" * 200)


def test_a_saved_page_uses_its_packaged_style_sheet_and_frame():
    archive = EmailMessage()
    page = "<link rel=stylesheet href=s.css><p>10<i>6</i><b>unseen</b></p><iframe src=f.html></iframe>"
    parts = {"": (page, "html"), "s.css": ("i { vertical-align: super } b { display: none }", "css")}
    parts["f.html"] = ("<p>Framed</p><iframe src=f.html width=0></iframe>", "html")
    for name, (content, subtype) in parts.items():
        archive.add_related(content, subtype=subtype, headers=[f"Content-Location: https://a.example/{name}"])
    assert read("page.mhtml", archive.as_bytes())[0] == ["10⁶", "Framed"]


def book(**entries):
    names = ("one", "notes", "lost")
    items = "".join(f'<item id="{name}" href="text/{name}%20a.xhtml"/>' for name in names)
    reading_order = "".join(f'<itemref idref="{name}"/>' for name in (*names, "one"))
    return {
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": f"<package><metadata><title>Tides</title></metadata>{items}{reading_order}</package>",
        "b/s.css": '@import "t.css"; @namespace epub "urn:e"; [epub|type~="draft"] { display: none }',
        "b/t.css": ".low { vertical-align: sub }",
        "b/text/one a.xhtml": '<html><head><title/><link rel="stylesheet" href="../s.css"/></head><body>'
        '<p>CO<span class="low">2</span> rose by 1<span epub:type="pagebreak">7</span>2'
        '<a epub:type="noteref" href="notes%20a.xhtml#n">3</a><![CDATA[ if a > b]]></p>'
        '<p epub:type="draft">Unseen</p><img src="../i.png" alt="A chart"/></body></html>',
        "b/text/notes a.xhtml": '<html><body><aside id="n"><p>Per cent</p></aside></body></html>',
        **entries,
    }


def test_a_book_has_its_styles_notes_and_images(zipped, png):
    data = zipped(book(**{"b/i.png": png}))
    lines, warnings = read("book.epub", data)
    assert lines == ["CO₂ rose by 12[3] if a > b", "A chart", "[3] Per cent"]
    assert "hidden passages (1)" in warnings
    assert "missing from the file (1)" in warnings
    (document,) = convert("book.epub", data)
    assert document.metadata.title == "Tides"
    assert [image.data for image in document.images] == [png]
    encryption = '<encryption><CipherReference URI="b/text/one%20a.xhtml"/></encryption>'
    with pytest.raises(UnreadableError, match="it is locked"):
        convert("book.epub", zipped(book(**{"META-INF/encryption.xml": encryption})))


def test_a_mail_is_read_as_its_html_shows_it():
    message = EmailMessage()
    message["From"] = "Ida <ida@example.org>"
    message.set_content("Please open this mail in a browser.")
    html = """<style><!-- span.Low { vertical-align: sub } --></style>
        <div style="max-height: 0; overflow: hidden">A preheader</div>
        <p>Give 50 <span style="font-family:Symbol">m</span>g of O<span class=Low>2</span><o:p></o:p></p>
        <p style="mso-list:l0 level1 lfo1"><![if !supportLists]><span style="font-family:Symbol"><span
        style="mso-list:Ignore">·<span>&nbsp;</span></span></span><![endif]>Rope</p>
        <p><span style="mso-list:Ignore">(a)</span>Chain <span style="font-family:Wingdings">ü</span></p>
        <blockquote><ul><li>Older words</ul></blockquote>"""
    message.add_alternative(html, subtype="html")
    lines, warnings = read("mail.eml", message.as_bytes())
    assert lines == ["Give 50 µg of O₂", "Rope", "(a) Chain ✓", "Older words"]
    assert "hidden passages (1)" in warnings
    assert "plain-text versions" in warnings
    assert convert("mail.eml", message.as_bytes())[0].blocks[-1].place.speaker == "quoted by Ida"


def test_unread_style_sheets_are_reported_and_a_file_name_is_no_label():
    page = (
        '<link rel="stylesheet" href="Quay_files/site.css"><link rel="stylesheet" href="//example.org/a.css">'
        '<table><tr><th>Plan<th>Power<tr><td>Basic<td><img src="a.png" alt="images/a.png" width="9"></table>'
    )
    (document,) = convert("Quay.html", page.encode())
    assert document.blocks[0].sentences[1] == "Basic | [icon not converted]"
    assert (
        "Left out: style sheets in the folder beside the page, so hidden text may show (1)."
        in document.warnings
    )
