"""A passage that its page does not show is not found, told or led with as if it held."""

import pytest

from support import scripted
from support.sample_sources import path_of

PAGE = "Zorvane is a vessel for 240 passengers. [@{240}]\n\nZorvane has an oaken hull. [@{oak}]"


@pytest.fixture
def ferry(vault):
    text = "# Brochure\n\nZorvane carries 240 passengers. Zorvane was built of oak.\n"
    scripted.ingest(vault, vault.source("brochure.md", text), write=scripted.writing({"Zorvane": PAGE}))
    return vault


def settle_against_the_brochure(vault):
    vault.add("survey.md", "# Survey\n\nZorvane carries 310 passengers.\n")
    (conflict,) = vault("conflicts")["conflicts"]
    vault("conflicts", "settle", conflict["id"], "--keep", "survey.md")


def statements(vault, words):
    return [hit["text"] for hit in vault("search", words)["hits"] if hit["kind"] == "statement"]


def site_index(vault, folder):
    vault("export", "site", folder)
    return "".join(file.read_text("utf-8") for file in folder.rglob("*index*.js"))


def test_an_overruled_passage_is_not_found(ferry, tmp_path):
    assert statements(ferry, "vessel") == ["Zorvane is a vessel for 240 passengers."]
    assert "vessel" in site_index(ferry, tmp_path / "site")
    settle_against_the_brochure(ferry)
    assert statements(ferry, "vessel") == []
    assert "vessel" not in site_index(ferry, tmp_path / "site")
    assert "vessel" not in ferry("changes").stdout


def test_a_deleted_passage_is_not_found_at_once_nor_after_a_rebuild(ferry, tmp_path):
    path = path_of(ferry, "Zorvane")
    lines = ferry.read(path).split("\n")
    ferry.write(path, "\n".join(line for line in lines if "oaken" not in line))
    assert statements(ferry, "oaken") == []
    ferry("rebuild")
    assert statements(ferry, "oaken") == []
    assert "oaken" not in site_index(ferry, tmp_path / "site")
    assert statements(ferry, "vessel")


def test_a_keyless_answer_leads_with_the_quote_that_holds(ferry):
    settle_against_the_brochure(ferry)
    answer = ferry("query", "Does the brochure's Zorvane carry 240 passengers?", "--save")
    assert answer["statements"][0]["text"] == "Zorvane carries 310 passengers."
    page = ferry.read(answer["page"])
    assert "310 passengers" in page
    assert "“Zorvane carries 240" not in page


def test_a_keyless_comparison_quotes_the_answer_that_holds(ferry):
    ferry.add("ilsa.md", "# Ilsa\n\nIlsa is a tug. Ilsa tows barges up the river.\n")
    settle_against_the_brochure(ferry)
    ferry("compare", "Zorvane", "Ilsa")
    (path,) = [page["path"] for page in ferry("pages")["pages"] if page["type"] == "comparison"]
    assert "310 passengers" in ferry.read(path)
    assert "240 passengers" not in ferry.read(path)
