"""A passage that its page does not show is not found, reported or quoted first as if it held."""

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import path_of

PAGE = "Zorvane is a vessel for 240 passengers. [@{240}]\n\nZorvane has an oaken hull. [@{oak}]"


@pytest.fixture
def vault(built_once):
    return built_once(build_ferry_page)


def build_ferry_page(root):
    vault = init_vault(root, "--no-git")
    text = "# Brochure\n\nZorvane carries 240 passengers. Zorvane was built of oak.\n"
    scripted.ingest(vault, vault.source("brochure.md", text), write=scripted.writing({"Zorvane": PAGE}))
    return vault


def settle_against_the_brochure(vault):
    vault.add("survey.md", "# Survey\n\nZorvane carries 310 passengers.\n")
    (conflict,) = vault("conflicts")["conflicts"]
    vault("conflicts", "settle", conflict["id"], "--keep", "survey.md")


def statement_hits(vault, words):
    return [hit["text"] for hit in vault("search", words)["hits"] if hit["kind"] == "statement"]


def site_index(vault, folder):
    vault("export", "site", folder)
    return "".join(file.read_text("utf-8") for file in folder.rglob("*index*.js"))


def test_an_overruled_passage_is_not_found(vault, tmp_path):
    assert statement_hits(vault, "vessel") == ["Zorvane is a vessel for 240 passengers."]
    assert "vessel" in site_index(vault, tmp_path / "site")
    settle_against_the_brochure(vault)
    assert statement_hits(vault, "vessel") == []
    assert "vessel" not in site_index(vault, tmp_path / "site")
    assert "vessel" not in vault("changes").stdout


def test_a_deleted_passage_is_not_found_at_once_nor_after_a_rebuild(vault, tmp_path):
    path = path_of(vault, "Zorvane")
    lines = vault.read(path).split("\n")
    vault.write(path, "\n".join(line for line in lines if "oaken" not in line))
    assert statement_hits(vault, "oaken") == []
    vault("rebuild")
    assert statement_hits(vault, "oaken") == []
    assert "oaken" not in site_index(vault, tmp_path / "site")
    assert statement_hits(vault, "vessel")


def test_a_keyless_answer_leads_with_the_quote_that_holds(vault):
    settle_against_the_brochure(vault)
    answer = vault("query", "Does the brochure's Zorvane carry 240 passengers?", "--save")
    assert answer["statements"][0]["text"] == "Zorvane carries 310 passengers."
    page = vault.read(answer["page"])
    assert "310 passengers" in page
    assert "“Zorvane carries 240" not in page


def test_a_keyless_comparison_quotes_the_answer_that_holds(vault):
    vault.add("ilsa.md", "# Ilsa\n\nIlsa is a tug. Ilsa tows barges up the river.\n")
    settle_against_the_brochure(vault)
    vault("compare", "Zorvane", "Ilsa")
    (path,) = [page["path"] for page in vault("pages")["pages"] if page["type"] == "comparison"]
    assert "310 passengers" in vault.read(path)
    assert "240 passengers" not in vault.read(path)
