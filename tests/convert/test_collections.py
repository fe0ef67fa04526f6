"""Export archives and bibliographies. All people and works here are fiction."""

import json

import pytest

from citewiki.convert import convert, read_references

ID = "0123456789abcdef" * 2
BIBTEX = r"""
@article{voss26,
  title = {Weirs of the {Elbe} \& Beyond}, author = {V{\"o}ss, Ida and {River Board}},
  year = 2026, month = mar, doi = {10.1/w}, abstract = {Some 40% leak.},
  file = {Full Text:files/1/a_b.pdf:application/pdf;Scan:C\:\\Papers\\c.pdf:application/pdf},
}
"""
CSL = {
    "id": "voss26",
    "type": "article-journal",
    "title": "Weirs of the Elbe & Beyond",
    "author": [{"family": "Vöss", "given": "Ida"}, {"literal": "River Board"}],
    "issued": {"date-parts": [[2026, 3]]},
    "DOI": "10.1/w",
    "abstract": "Some 40% leak.",
}


def test_notion(zipped, png):
    pages = {
        f"Weirs {ID}.md": f"# Weirs\n\nThey hold water.\n\n![Sign](Weirs%20{ID}/sign.png)",
        f"Weirs {ID}/sign.png": png,
        f"Levels {ID}.csv": "Weir,Level\nUpper,4",
        f"Levels {ID}_all.csv": "Weir,Level\nUpper,4\nLower,3",
    }
    levels, weirs = convert("export.zip", zipped({"Part-1.zip": zipped(pages)}))
    assert (levels.metadata.title, len(levels.blocks[0].sentences)) == ("Levels", 3)
    assert [(image.name, image.data) for image in weirs.images] == [(weirs.blocks[-1].image, png)]


def test_confluence(text, zipped):
    page = (
        "<title>River : Gates</title><div id='breadcrumb-section'>Crumbs</div><div class='page-metadata'>"
        "Created by <span class='author'> Ida</span> on Mar 04, 2026</div>"
        '<div id="main-content" class="wiki-content group"><p>They jam.</p></div>'
        '<div id="footer">Generated</div>'
    )
    export = zipped({"RIVER/Gates_1.html": page, "RIVER/styles/site.css": "p {}"})
    assert "Crumbs" not in text("space.zip", export)
    metadata = convert("space.zip", export)[0].metadata
    assert (metadata.title, metadata.authors, metadata.date) == ("Gates", ("Ida",), "2026-03-04")


@pytest.mark.parametrize(
    ("name", "content"), [("a.bib", BIBTEX), ("a.json", json.dumps([CSL]))], ids=["bib", "csl"]
)
def test_a_bibliography(text, name, content):
    (reference,) = read_references(name, content.encode())
    found = reference.metadata
    assert (found.title, found.authors) == ("Weirs of the Elbe & Beyond", ("Ida Vöss", "River Board"))
    assert (found.date, found.url, found.kind) == ("2026-03", "https://doi.org/10.1/w", "paper")
    assert "Some 40% leak." in text(name, content)


def test_an_entry_names_its_files():
    assert read_references("a.bib", BIBTEX.encode())[0].attachments == ("files/1/a_b.pdf", r"C:\Papers\c.pdf")
