"""What is committed, what is dropped while it is pending, and what the log says. The weir is fiction."""

import pytest

from support import scripted, scripted_sources

OLD_TEXT = "Tern Weir is two metres high."
NEW_TEXT = "Tern Weir is three metres high."


def test_a_pending_edit_that_was_reverted_is_not_committed(vault):
    (source,) = vault.add("weir.md", OLD_TEXT)["sources"]
    vault.add("weir.md", NEW_TEXT, "--model", "agent", status=3)
    vault.add("weir.md", OLD_TEXT, "--dry-run")
    assert vault("tasks", "next")["task"]

    vault.add("weir.md", OLD_TEXT)
    scripted.answer_all(vault)
    assert OLD_TEXT in vault.read(source["text_path"])


def test_a_file_that_is_renamed_while_it_is_pending_is_added_once(vault):
    vault.add("weir.md", OLD_TEXT, "--model", "agent", status=3)
    renamed = (vault.inbox / "weir.md").rename(vault.inbox / "tern.md")
    vault("ingest", renamed, "--model", "agent", status=3)
    scripted.answer_all(vault)
    assert vault.titles("source") == {"tern"}
    assert len(vault.files("text")) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("wiki_path", ["wiki/log.md", "wiki/sources/weir.md"])
def test_a_copy_of_the_wiki_is_no_source(vault, wiki_path, encoding):
    vault.add("weir.md", OLD_TEXT)
    result = vault.add("copy.md", vault.read(wiki_path).encode(encoding), status=None)
    assert not result["sources"] and "never its own source" in result["skipped"][0]["reason"]


def test_the_log_counts_sentences(vault):
    vault.add("weir.md", OLD_TEXT)
    assert " of 1 sentence.\n" in vault.read("wiki/log.md")


def test_the_log_counts_what_was_left_out_without_saying_it(vault):
    write = scripted_sources.on_page(
        "Flywheel",
        lambda task_input: scripted_sources.say(task_input, "It holds for 99 seconds.", "45 seconds"),
    )
    scripted_sources.ingest(vault, scripted_sources.TRIAL, write=write)
    log = vault.read("wiki/log.md")
    assert "left out as unsupported: 1." in log and "99 seconds" not in log
