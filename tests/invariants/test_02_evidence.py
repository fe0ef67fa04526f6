"""2. Quotes stand in their source, statements pass the gate, and the wiki is never its own source."""

import shutil

import pytest

from support import scripted
from support.markdown import shown
from support.sample_sources import FERRY, FUEL, assert_sound, path_of, records, states, stored_pages

KINDS_OF_TEXT = {
    "notes.md": FERRY + "\n- Zorvane has *two*   `decks`.\n\n| Boat | Port |\n|-|-|\n| Zorvane | Marlock |\n",
    "plain.txt": "Zorvane costs $5 & sails\nat <dawn> [daily]. Zorvane is 100% oak_wood.\n",
    "page.html": "<title>Page</title><p>Zorvane is a <b>fast</b> ferry &amp; a slow barge.</p>",
    "guide.rst": "Guide\n=====\n\nZorvane is a ``red`` ferry with a **tall** mast.\n",
}


@pytest.mark.parametrize("model", ["builtin", "agent"])
def test_every_quote_stands_in_its_sources_text(vault, model):
    for name, text in KINDS_OF_TEXT.items():
        vault.source(name, text)
    vault("ingest", vault.inbox, "--model", model, status=None)
    scripted.answer_all(vault)
    sources = vault("ingest", vault.inbox)["sources"]
    texts = {source["id"]: shown(vault.read(source["text_path"])) for source in sources}
    claims = vault("claims")["claims"]
    assert {claim["source"] for claim in claims} == set(texts)
    for claim in claims:
        assert claim["quote"] in texts[claim["source"]]
    assert_sound(vault)


@pytest.mark.parametrize(
    "false",
    [
        "Zorvane carries ninety passengers. [@{forty}]",
        "Zorvane carries forty passengers to Eastwick. [@{forty}]",
        "Zorvane has carried forty passengers since 3 May 1987. [@{forty}]",
        'Zorvane carries forty "very happy" passengers. [@{forty}]',
        "Zorvane does not carry forty passengers. [@{forty}]",
        "Zorvane carries some passengers. [@nosuchsource:2]",
        "Zorvane carries many passengers.",
    ],
)
def test_a_false_statement_stays_out_and_the_true_one_beside_it_gets_in(vault, false):
    """The judge finds no fault and clears no doubt, so the rules alone stop each of these."""
    true = "Forty passengers are carried by Zorvane."
    write = scripted.writing({"Zorvane": f"{true} [@{{forty}}]\n\n{false}"})
    scripted.ingest(vault, vault.source("ferry.md", FERRY), write=write, check={"unsupported": []})
    page = shown(vault.page("Zorvane"))
    assert true in page
    assert false.partition(" [@")[0] not in page
    assert_sound(vault)


def test_what_a_person_wrote_in_the_wiki_is_no_evidence(vault):
    vault.add("ferry.md", FERRY)
    path = path_of(vault, "Zorvane")
    vault.write(path, vault.read(path) + "\nZorvane is haunted by a walrus.\n")
    vault.add("fuel.md", FUEL)
    assert "walrus" not in str(vault("query", "What is Zorvane haunted by?")["statements"])
    assert "walrus" not in vault("claims").stdout
    tasks = scripted.ingest(vault, vault.source("more.md", "# More\n\nZorvane has a brass bell.\n"))
    assert "walrus" not in str([task["input"].get("sources") for task in tasks])
    assert "walrus" not in str([page["markdown"] for page in scripted.offered_pages(tasks)])


@pytest.mark.parametrize("folder", [".", "..", "raw"])
def test_ingesting_the_vault_adds_nothing_that_citewiki_wrote(vault, folder):
    vault.add("ferry.md", FERRY)
    vault.write("raw/fuel.md", FUEL)
    source_states = states(vault("ingest", folder))
    assert source_states.pop("fuel.md") == "added"
    assert source_states in ({}, {"ferry.md": "unchanged"})
    assert len(records(vault, "sources")) == 2


def test_citewikis_files_are_refused_by_name_and_as_copies(vault):
    (source,) = vault.add("ferry.md", FERRY)["sources"]
    page = path_of(vault, "Zorvane")
    for path in (page, source["text_path"], "wiki/log.md", "AGENTS.md", "wiki"):
        assert "never its own source" in vault("ingest", path, status=1)["sources"][0]["error"]
    for path in (page, source["text_path"], "wiki/index.md"):
        assert vault("ingest", shutil.copy(vault.root / path, vault.root / "raw"))["sources"] == []


def test_every_reply_and_record_lists_the_sources_that_its_task_saw(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    scripted.ingest(vault, vault.source("fuel.md", FUEL), vault.source("kin.md", "Zorvanne is a tug boat."))
    ids = {record["source"]["id"] for record in records(vault, "sources")}
    for record in records(vault, "sources"):
        assert record["reading"]["saw"] == [record["source"]["id"]]
    assert {"read", "write"} <= {reply["kind"] for reply in records(vault, "replies")}
    for reply in records(vault, "replies"):
        assert set() < set(reply["saw"]) <= ids
    written = [page for page in stored_pages(vault) if page.statements]
    assert written
    for page in written:
        sources = {quote.id: quote.source for quote in page.quotes}
        for statement in page.statements:
            assert set() < {sources[quote] for quote in statement.cites} <= set(statement.saw)


def test_a_tasks_record_names_every_source_whose_words_it_held(vault):
    words = {"ferry.md": "passengers", "fuel.md": "diesel"}
    tasks = scripted.ingest(vault, vault.source("ferry.md", FERRY))
    tasks += scripted.ingest(vault, vault.source("fuel.md", FUEL))
    sources = vault("ingest", vault.inbox)["sources"]
    ids = {source["origin"].rpartition("/")[2]: source["id"] for source in sources}
    saw = {reply["task"]: reply["saw"] for reply in records(vault, "replies")}
    assert saw
    for task in tasks:
        if task["id"] not in saw:
            continue
        quoted_ids = {ids[name] for name, word in words.items() if word in str(task["input"])}
        assert quoted_ids <= set(saw[task["id"]]), task["kind"]
