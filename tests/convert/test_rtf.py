"""RTF files give what a person sees in Word."""

import pytest

from citewiki.convert import UnreadableError, convert

OPENING = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset2 Symbol;}"
    r"{\f2\fcharset2{\*\panose 05}Wingdings;}{\f3\fcharset204 Arial;}{\f4\fcharset128 Mincho;}"
    r"{\f5\fcharset2 Odd Signs;}}{\colortbl;\red0\green0\blue0;\red255\green255\blue255;}"
    r"{\stylesheet{Normal;}{\s1\outlinelevel1 heading 2;}}"
)


def read(*pieces):
    (document,) = convert("a.rtf", (OPENING + "\n".join(pieces) + "}").encode("latin-1"))
    return document


def lines(document):
    shown = []
    for block in document.blocks:
        number = f"{block.number}. " if block.number else ""
        shown += block.sentences if block.kind == "table" else [number + " ".join(block.sentences)]
    return shown


def field(code, result="", form=""):
    form = form and rf"{{\*\formfield{{{form}}}}}"
    return rf"{{\field{{\*\fldinst {code}{form}}}{{\fldrslt {result}}}}}"


def test_characters():
    document = read(
        r"{\info{\title Doses}{\author Ida Brook}{\creatim\yr2031\mo5\dy4}}",
        r"10{\super 6} cells, H\sub 2\nosupersub O, m{\up6 2}\par",
        r"10\_20 mg at \_20\~\'b0C in a water\-mill\par",
        r"50 {\f1 m}g {\f1\u-3917\'b3} 2 {\f2\'fe\'a8} {\f5 A}\par",
        r"{\f3\'e2\'ee\'e4\'e0} {\f4\'90\'ec\'95\\} \u945?{\uc2\u946\'83\'c0}\u-10179?\u-8694? \{\}\par",
        r"{\strike old} {\striked1 older} {\caps new}{\v  secret}{\cf2  white}",
        r"{\deleted  gone}{\revised  added}",
        r"{\cf2\highlight1  marked}",
        r"{\*\atnid I}\chatn{\*\annotation Too dear.}{\*\unknown skipped}{\xe index}\par",
    )
    assert lines(document) == [
        "10⁶ cells, H₂O, m²",
        "10-20 mg at -20 °C in a watermill",
        "50 µg ≥ 2 ☑☐ [symbol not converted]",
        "вода 川表 αβ😊 {}",
        "~~old~~ ~~older~~ NEW added marked",
    ]
    assert set(document.warnings) == {
        "Left out: comments (1).",
        "Left out: tracked deletions (1).",
        "Left out: passages of hidden text (1).",
        "Left out: symbols (1).",
    }
    metadata = document.metadata
    assert (metadata.title, metadata.authors, metadata.date) == ("Doses", ("Ida Brook",), "2031-05-04")


def test_lists_notes_and_margins():
    document = read(
        r"{\*\listtable{\list{\listlevel\levelnfc0\levelstartat3{\leveltext\'02\'00.;}}",
        r"{\listlevel\levelnfc0\levelstartat1{\leveltext\'03\'00.\'01;}}",
        r"{\listlevel\levelnfc4\levelstartat1{\leveltext\'03(\'02);}}\listid5}}",
        r"{\*\listoverridetable{\listoverride\listid5\ls1}}\ftnstart4\aftnnauc",
        r"{\header River Board\par}{\headerf Unused\par}{\footer Page \chpgn\par}",
        r"lease\par\pard\s1\ls1 Rent\par",
        r"{\listtext 3.1\tab}\pard\ls1\ilvl1 pay\par\pard\ls1\ilvl2 early\par",
        r"\pard{\listtext IV.\tab}\ls9 stored\par",
        r"\pard{\*\pn\pnlvlbody\pnlcrm\pnstart2{\pntxta )}}old\par older\par",
        r"\pard in 2019{\super\chftn{\footnote{\super\chftn} four}}{\super *}{\footnote{\super *} star}",
        r"{\super\chftn{\footnote\ftnalt\chftn  last}}\par",
    )
    assert lines(document) == [
        *("lease", "3. Rent", "3.1 pay", "(a) early", "IV. stored", "ii) old", "iii) older"),
        *("in 2019[4][*][A]", "[4] four", "[*] star", "[A] last", "River Board"),
    ]
    assert document.blocks[1].kind == "heading"


def test_fields_and_formulas():
    document = read(
        field("FORMCHECKBOX", form=r"\fftype1\ffres1\ffdefres0") + r"insured\par",
        field("FORMCHECKBOX", form=r"\fftype1\ffres25\ffdefres0") + r"licensed\par",
        field("FORMDROPDOWN", form=r"\fftype2\ffres1{\*\ffl North}{\*\ffl South}") + r"\par",
        field("FORMTEXT", "Ida") + " " + field('HYPERLINK "https://example.org/"', "site") + r"\par",
        "5 " + field(r'SYMBOL 109 \\f "Symbol"', r"\f1 m") + "m " + field(r"EQ \\f(1,8)") + r"\par",
        r"so {\mmath{\*\moMath{\mnary{\mnaryPr{\mchr\u8721?}}{\msub{\mr i}}{\msup}",
        r"{\me{\msSup{\me{\mr\msty2 2}}{\msup{\mr i}}}}}}{\mmathPict{\pict\wmetafile8 0100}}}\par",
    )
    assert lines(document) == [
        *("[x] insured", "[ ] licensed", "South", "Ida site"),
        *(r"5 µm $\frac{1}{8}$", r"so $\sum_{i} 2^{i}$"),
    ]
    assert document.blocks[3].links == ("https://example.org/",)


def test_tables():
    document = read(
        r"\trowd\clvmgf\cellx1000\cellx3000\pard\intbl Quay\cell Stock\cell\row",
        r"\trowd\clvmrg\cellx1000\cellx2000\cellx3000\cell Item\cell Count\cell\row",
        r"\trowd\clvmgf\cellx1000\cellx2005\cellx3000 Southquay\cell Rope\cell 40\cell\row",
        r"\trowd\clvmrg\cellx1000\cellx2000\cellx3000\cell Chain\cell 90\cell\row",
        r"\trowd\cellx1000\clmgf\cellx2000\clmrg\cellx3000 Northquay\cell closed\cell\cell\row",
        r"\pard between\par",
        r"\trowd\cellx1000\cellx2000\pard\intbl Part\cell Sizes\cell\row Bolt\cell",
        r"\pard\intbl\itap2 S\nestcell 4\nestcell{\*\nesttableprops\trowd\cellx5\cellx9\nestrow}",
        r"{\nonesttables\par}\pard\intbl\cell\row",
    )
    assert lines(document) == [
        *("Quay | Stock, Item | Stock, Count", "Southquay | Rope | 40", "Southquay | Chain | 90"),
        *("Northquay | closed | closed", "between", "Part | Sizes", "Bolt | S, 4"),
    ]


def test_drawings_are_read_once_or_marked(png):
    document = read(
        r"anchor{\shp{\*\shpinst{\sp{\sn shapeType}{\sv 202}}{\shptxt in the box\par}}",
        r"{\shprslt{\*\do{\dptxbxtext in the box\par}}}}\par",
        rf"{{\*\shppict{{\pict\pngblip {png.hex()}}}}}{{\nonshppict{{\pict\wmetafile8 0100}}}}\par",
        r"so {\object\objemb{\*\objclass Equation.3}{\*\objdata 01}{\result{\pict\wmetafile8\bin2 }{}}}\par",
    )
    assert lines(document) == ["anchor", "in the box", "Image", "so [formula not converted]"]
    assert [image.data for image in document.images] == [png]
    assert document.warnings == ("Left out: formulas (1).",)


def test_damage_is_reported():
    (document,) = convert("a.rtf", rb"{\rtf1 first}\par {second\par thi")
    assert lines(document) == ["first", "second", "thi"]
    assert "cut off" in document.warnings[0]
    with pytest.raises(UnreadableError, match="nested too deeply"):
        convert("a.rtf", rb"{\rtf1 " + b"{" * 20_000 + b"words")
