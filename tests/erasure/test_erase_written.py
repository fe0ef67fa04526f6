"""Erasure of what a writer made of a source, in words that the source itself does not have."""

import re

from support import scripted
from support.erased_words import find_markers
from support.sample_page import READ, WrittenPage
from support.sample_sources import assert_sound
from support.scripted_sources import on_page, say

SECRET = "# Qztitle inquiry\n\nZorvane hides qzword under the deck.\n"
ARTICLE = """\
Smuggling is suspected. [~{qzword}]

## Hidden cargo

| Place | Contraband |
|---|---|
| Bilge | tucked away [~{qzword}] |

Whoever wants to find it has to go below and look through the whole of the boat in this way: [~{qzword}]

```
rummage(below)
```
"""
WRITTEN_WORDS = ("smuggling", "hidden cargo", "contraband", "tucked away", "rummage", "qzword", "qztitle")
PAINT = "Zorvane was painted blue."


def add(vault, name, text, **overrides):
    return scripted.ingest(vault, vault.source(name, text), read=READ, **overrides)


def test_a_dropped_passage_leaves_the_log_and_the_history_of_changes(vault):
    add(vault, "ferry.md", "# Ferry\n\nZorvane is a ferry.\n")
    add(vault, "qzfile.md", SECRET, write=scripted.writing({"Zorvane": ARTICLE}))

    def drop_passages(task_input):
        markdown = scripted.write(task_input)["markdown"]
        return {"markdown": re.sub(r"Smuggling is .*|\| (Place|Bilge) .*|\|---.*", "", markdown)}

    add(vault, "paint.md", PAINT, write=drop_passages)
    assert "Dropped passage: Smuggling is suspected." in vault.read("wiki/log.md")
    assert "Contraband: tucked away" in vault.read("wiki/log.md")
    vault("digest", "--save", "--since", "2000")

    assert vault("remove", "qzfile.md", "--erase")["left"] == []

    assert find_markers(vault, WRITTEN_WORDS) == []
    assert "painted blue" in vault.page("Zorvane")
    assert_sound(vault)


def test_a_persons_edits_of_its_code_cells_headings_and_footnotes_go_and_their_own_words_stay(vault):
    page = WrittenPage(vault)
    page.edit("motor.start(choke=True)", "motor.start(qzedit=True)")
    page.edit("engine.start(choke=True)", "engine.start(choke=True)  # qzedit")
    page.edit("The tender burns petrol.”", "The tender burns qzedit petrol.”")
    page.edit("| forty[", "| qzedit[")
    page.edit("| Fuel |", "| Fuel qzedit |")
    page.edit("## Boats", "## Boats qzedit")
    page.edit("### Starting\n", "### Starting\n\nMy own remark.\n")

    result = vault("remove", "guide.md", "--erase")

    assert (result["left"], result["edits"]) == ([], [page.path] * 6)
    assert find_markers(vault, ("qzedit", "motor", "choke", "tender", "topic:")) == []
    assert "My own remark." in page.body
    assert_sound(vault)


def test_the_pages_that_its_writer_started_go(vault):
    def passing_mention(task_input):
        subjects = [{"name": "Zorvane"}, {"name": "Marlock", "main": False}]
        return {"subjects": subjects, "claims": [{"sentences": [1], "about": ["Zorvane", "Marlock"]}]}

    def start_pages(task_input):
        passage = say(task_input, "Zorvane sails to Marlock.", "Marlock")
        return {"markdown": f"# Marlock\n\n{passage}\n\n# Smuggling routes\n\n{passage}"}

    ferry = vault.source("ferry.md", "# Ferry\n\nZorvane sails to Marlock.\n")
    scripted.ingest(vault, ferry, vault.source("qzfile.md", SECRET), read=passing_mention, write=start_pages)
    assert {"Marlock", "Smuggling routes"} < vault.titles()
    (source,) = {claim["source"] for claim in vault("claims", "--source", "qzfile")["claims"]}

    assert vault("remove", "qzfile.md", "--erase")["left"] == []

    assert not {"Marlock", "Smuggling routes"} & vault.titles()
    assert find_markers(vault, WRITTEN_WORDS) == []
    assert source.encode() not in b"".join(vault.files("ledger/pages").values())
    assert_sound(vault)


def test_a_person_is_found_in_a_passages_heading_and_code(vault):
    def write(task_input):
        return ["## Odile Varga", say(task_input, "She hides it:", "hides"), "```\nask('Ben Holt')\n```"]

    text = "# Crew\n\nOdile Varga hides the key of Zorvane from Ben Holt.\n"
    add(vault, "crew.md", text, write=on_page("Zorvane", write))
    for name in ("Odile Varga", "Ben Holt"):
        assert [passage["text"] for passage in vault("person", name)["statements"]] == ["She hides it:"]
