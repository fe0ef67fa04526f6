import shutil

import pytest

from support import scripted
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, path_of


def pages(vault):
    return {
        path: data.decode() for path, data in vault.files("wiki", "text").items() if path != "wiki/log.md"
    }


def append(vault, path, text):
    vault.write(path, f"{vault.read(path)}\n{text}\n")


OPERATIONS = {
    "ingest": lambda vault: scripted.ingest(vault, vault.source("repairs.md", REPAIRS)),
    "edit": lambda vault: vault.add("ferry.md", FERRY.replace("forty", "fifty")),
    "remove": lambda vault: vault("remove", "fuel.md", "ferry.md"),
    "answer": lambda vault: vault("query", "What fuel does Zorvane run on?", "--save"),
    "compare": lambda vault: vault("compare", "Zorvane", "Marlock"),
    "merge": lambda vault: vault("merge", "Zorvane", "Marlock"),
    "rename": lambda vault: vault("rename", "Zorvane", "Old Ferry"),
}


@pytest.fixture
def filled(new_vault):
    vault = new_vault("--no-git")
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    for title in ("Zorvane", "Marlock"):
        append(vault, path_of(vault, title), f"My note on {title.lower()}s.")
    vault("rebuild")
    return vault


@pytest.mark.parametrize("operate", OPERATIONS.values(), ids=OPERATIONS)
def test_undo_restores_every_page_and_a_second_one_brings_the_operation_back(filled, operate):
    before = pages(filled)
    operate(filled)
    after = pages(filled)
    assert after != before
    shutil.rmtree(filled.root / ".citewiki")

    filled("undo")
    assert pages(filled) == before
    assert_sound(filled)
    filled("undo")
    assert pages(filled) == after
    assert len(filled.files("ledger/undo")) == 1


@pytest.mark.parametrize("name", ["ingest", "merge", "rename"])
def test_what_a_person_wrote_since_survives(filled, name):
    OPERATIONS[name](filled)
    paths = [page["path"] for page in filled("pages")["pages"]]
    for number, path in enumerate(paths):
        filled.write(path, filled.read(path).replace("\n\n", f"\n\nLater remark {number}.\n\n", 1))
    filled("rebuild")

    filled("undo")

    text = "".join(pages(filled).values())
    for note in (*(f"Later remark {n}." for n in range(len(paths))), "note on zorvanes", "note on marlocks"):
        assert text.count(note) == 1, note
    assert "rudder" not in text
    assert_sound(filled)


def test_an_undone_removal_no_longer_keeps_the_source_out(filled):
    filled("remove", "fuel.md")
    assert filled("undo")["operation"] == "remove: Fuel report"
    assert filled("search", "diesel")["hits"]
    assert filled("ingest", filled.inbox)["skipped"] == []


def test_a_new_wiki_has_nothing_to_undo(vault):
    assert vault("undo", status=2)["error"]["code"] == "nothing-to-undo"
