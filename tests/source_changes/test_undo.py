"""`undo` takes back the last operation, whatever it was."""

import shutil

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.lint_findings import append
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, path_of


def page_texts(vault):
    return {
        path: data.decode() for path, data in vault.files("wiki", "text").items() if path != "wiki/log.md"
    }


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
def annotated_vault(built_once):
    return built_once(build_annotated_vault)


def build_annotated_vault(root):
    vault = init_vault(root, "--no-git")
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    for title in ("Zorvane", "Marlock"):
        append(vault, path_of(vault, title), f"My note on {title.lower()}s.")
    vault("rebuild")
    return vault


@pytest.mark.parametrize("operate", OPERATIONS.values(), ids=OPERATIONS)
def test_undo_restores_every_page_and_a_second_one_brings_the_operation_back(annotated_vault, operate):
    before = page_texts(annotated_vault)
    operate(annotated_vault)
    after = page_texts(annotated_vault)
    assert after != before
    shutil.rmtree(annotated_vault.root / ".citewiki")

    annotated_vault("undo")
    assert page_texts(annotated_vault) == before
    assert_sound(annotated_vault)
    annotated_vault("undo")
    assert page_texts(annotated_vault) == after
    assert len(annotated_vault.files("ledger/undo")) == 1


@pytest.mark.parametrize("name", ["ingest", "merge", "rename"])
def test_what_a_person_wrote_since_survives(annotated_vault, name):
    OPERATIONS[name](annotated_vault)
    paths = [page["path"] for page in annotated_vault("pages")["pages"]]
    for number, path in enumerate(paths):
        annotated_vault.write(
            path, annotated_vault.read(path).replace("\n\n", f"\n\nLater remark {number}.\n\n", 1)
        )
    annotated_vault("rebuild")

    annotated_vault("undo")

    text = "".join(page_texts(annotated_vault).values())
    remarks = [f"Later remark {number}." for number in range(len(paths))]
    for note in (*remarks, "note on zorvanes", "note on marlocks"):
        assert text.count(note) == 1, note
    assert "rudder" not in text
    assert_sound(annotated_vault)


def test_an_undone_removal_no_longer_keeps_the_source_out(annotated_vault):
    annotated_vault("remove", "fuel.md")
    assert annotated_vault("undo")["operation"] == "remove: Fuel report"
    assert annotated_vault("search", "diesel")["hits"]
    assert annotated_vault("ingest", annotated_vault.inbox)["skipped"] == []


def test_a_new_wiki_has_nothing_to_undo(vault):
    assert vault("undo", status=2)["error"]["code"] == "nothing-to-undo"
