"""3. No ingest loses another source's claim, and every sentence stays searchable."""

import pytest

from support import scripted
from support.markdown import shown
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound


def quotes(vault, source):
    return {claim["quote"] for claim in vault("claims", "--source", source)["claims"]}


@pytest.mark.parametrize("model", ["builtin", "agent"])
def test_adding_and_changing_other_sources_loses_no_claim(vault, model):
    def add(name, text):
        vault.add(name, text, "--model", model, status=None)
        scripted.answer_all(vault)

    add("ferry.md", FERRY)
    ferry_quotes = quotes(vault, "ferry.md")
    assert ferry_quotes
    for name, text in [("fuel.md", FUEL), ("b/ferry.md", REPAIRS), ("fuel.md", "Nothing is left here.\n")]:
        add(name, text)
        assert ferry_quotes <= quotes(vault, vault.inbox / "ferry.md")
        assert "carries forty passengers" in shown(vault.page("Zorvane"))
    assert "diesel" not in vault.page("Zorvane")
    assert_sound(vault)


def test_a_model_that_writes_nothing_loses_no_claim(vault):
    """A quote that a writer saw and did not use leaves the page, and stays filed under it."""
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    scripted.ingest(vault, vault.source("fuel.md", FUEL), write={"markdown": ""})
    assert "carries forty passengers" in shown(vault.page("Zorvane"))
    assert "runs on diesel fuel" in vault("claims", "--page", "Zorvane").stdout
    assert "runs on diesel fuel" in vault("search", "diesel")["hits"][0]["text"]


def test_a_page_that_no_writer_filled_shows_its_quotes(vault):
    scripted.ingest(vault, vault.source("fuel.md", FUEL), write={"markdown": ""})
    assert "runs on diesel fuel" in shown(vault.page("Zorvane"))


def test_builtin_keeps_a_models_statements(vault):
    write = scripted.writing({"Zorvane": "Oak is what Zorvane was built of. [@{oak}]"})
    scripted.ingest(vault, vault.source("ferry.md", FERRY), write=write)
    vault.add("fuel.md", FUEL)
    page = shown(vault.page("Zorvane"))
    assert "Oak is what Zorvane was built of." in page
    assert "diesel" in page


def test_a_sentence_that_is_no_claim_is_found(vault):
    text = (
        "# Stores\n\nthe galley holds marmalade.\n\n- spare tarpaulin\n\n> mind the gangplank\n\n"
        "| item | shelf |\n|-|-|\n| sextant | top |\n\n```\nhoist(mizzen)\n```\n"
    )
    scripted.ingest(vault, vault.source("stores.md", text), read={"subjects": [], "claims": []})
    for word in ("marmalade", "tarpaulin", "gangplank", "sextant", "mizzen"):
        assert word in vault("search", word)["hits"][0]["text"]
