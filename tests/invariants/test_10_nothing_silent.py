"""10. Nothing is cut or skipped silently."""

import itertools
import json
import re

from support import scripted
from support.markdown import shown
from support.sample_sources import FERRY, FUEL, states


def test_every_file_of_a_folder_is_accounted_for(vault):
    files = {
        "ferry.md": FERRY,
        ".hidden.md": FUEL,
        "~$lock.docx": "x",
        "empty.md": "",
        "blob.bin": b"\0\1\2" * 99,
    }
    for name, content in files.items():
        vault.source(name, content)
    (vault.inbox / "link.md").symlink_to(vault.inbox / "ferry.md")
    for result in (vault.plain("ingest", vault.inbox, status=1), vault("ingest", vault.inbox, status=1)):
        for name in {*files, "link.md"} - {"ferry.md"}:
            assert name in result.stdout
    assert states(result)["ferry.md"] == "unchanged"


def test_a_long_source_is_read_whole_and_an_edit_asks_only_for_its_part(vault):
    sentence = "the tide reached mark {} on the old stone pier before it fell back."
    lines = [sentence.format(number) for number in range(900)]
    empty_replies = {"read": {"subjects": [], "claims": []}, "write": {"markdown": ""}}

    def read_parts():
        tasks = scripted.ingest(
            vault, vault.source("tides.md", "# Tides\n\n" + "\n\n".join(lines)), **empty_replies
        )
        return [task["input"]["sentences"] for task in tasks if task["kind"] == "read"]

    parts = read_parts()
    sentences_read = itertools.chain.from_iterable(parts)
    assert sorted(sentence["text"] for sentence in sentences_read) == sorted(lines)
    lines[450] = "the tide stayed out all day."
    assert len(read_parts()) <= 2 < len(parts)


def test_a_sentence_without_end_is_kept_whole(vault):
    words = " ".join(f"word{number}" for number in range(3000))
    (source,) = vault.add("run-on.txt", words)["sources"]
    assert words in shown(vault.read(source["text_path"]))
    assert "word2999" in vault("search", "word2999")["hits"][0]["text"]


def test_every_claim_of_a_long_page_is_on_it_or_in_a_part_that_it_links_to(vault):
    lines = [f"Zorvane carried crate number {number} across the bay." for number in range(150)]
    scripted.ingest(vault, vault.source("crates.md", "\n\n".join(lines)), write={"markdown": ""})
    page = vault.page("Zorvane")
    parts = [data.decode() for path, data in vault.files("wiki").items() if f"[[{path[:-3]}|" in page]
    all_text = "\n".join([page, *parts])
    assert [line for line in lines if line not in all_text] == []


def test_a_statement_or_a_claim_that_is_left_out_is_reported(vault, tmp_path):
    replies = tmp_path / "replies.json"
    read = {
        "subjects": [{"name": "Zorvane", "type": "concept"}],
        "claims": [{"sentences": [1], "about": ["Zorvane"]}, {"sentences": [99], "about": ["Zorvane"]}],
    }
    write = {"markdown": "# Zorvane\n\nZorvane can fly. [@madeup:1]"}
    replies.write_text(json.dumps({"read": read, "write": write}), encoding="utf-8")
    output = vault.plain("ingest", vault.source("a.md", FERRY), "--model", scripted.model(replies=replies))
    assert "Zorvane can fly." in output.stdout
    assert "no sentence 99" in output.stdout


def test_a_passage_that_a_writer_drops_is_reported_and_logged(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    passage = "Zorvane was built of oak."

    def drop_passage(task_input):
        return {"markdown": re.sub(rf"{passage} \[@.*", "", scripted.write(task_input)["markdown"])}

    scripted.ingest(vault, vault.source("fuel.md", FUEL), write=drop_passage)
    assert f"{passage}[^" not in vault.page("Zorvane")
    assert f"Dropped passage: {passage}" in vault.read("wiki/log.md")


def test_a_setting_that_a_vault_may_not_make_is_reported(vault):
    vault.write("citewiki.toml", 'git = true\nmodel = "agent"\n')
    (finding,) = vault("lint")["findings"]
    assert (finding["path"], finding["line"], finding["severity"]) == ("citewiki.toml", 2, "warning")
    assert "citewiki config" in finding["advice"]
