"""`from citewiki import Wiki`."""

import json
from dataclasses import asdict
from importlib.resources import files

import pytest

from citewiki import CitewikiError, Wiki
from support import scripted
from support.sample_sources import FERRY


def test_ingest_search_and_query_work_and_print_nothing(tmp_path, capfd):
    source = tmp_path / "ferry.md"
    source.write_text(FERRY, encoding="utf-8")
    wiki = Wiki.init(tmp_path / "wiki")
    assert [source.state for source in wiki.ingest(source).sources] == ["added"]
    assert [source.state for source in wiki.ingest(str(source)).sources] == ["unchanged"]
    assert "oak" in wiki.search("oak", limit=1)[0].text
    assert "forty" in wiki.query("How many passengers does Zorvane carry?").statements[0].citations[0].quote
    assert "# Zorvane" in wiki.show("Zorvane")
    assert wiki.claims(page="Zorvane")[0].origin == source.as_posix()
    assert [finding for finding in wiki.lint() if finding.severity == "error"] == []
    assert (wiki.verify().ok, wiki.rebuild().pages.updated, wiki.status().sources) == (True, [], 1)
    assert capfd.readouterr().out == ""


def test_the_api_gives_what_the_command_line_gives_and_sees_later_changes(vault):
    wiki = Wiki(vault.root / "raw")
    assert wiki.pages() == []
    vault.add("ferry.md", FERRY)
    assert [asdict(page) for page in wiki.pages()] == vault("pages")["pages"]
    assert [asdict(claim) for claim in wiki.claims()] == vault("claims")["claims"]


def test_a_program_can_be_the_agent_and_follow_progress(vault):
    reports = []
    wiki = Wiki(vault.root, model="agent", progress=reports.append)
    assert wiki.ingest(vault.source("ferry.md", FERRY)).count("pending") == 1
    while task := wiki.next_task().task:
        assert wiki.submit_task(task.id, json.dumps(scripted.reply(asdict(task)))).accepted
    assert "Zorvane" in {page.title for page in wiki.pages()}
    assert any(report.total for report in reports)


def test_errors_have_one_base_and_a_code(vault, tmp_path):
    for call, code in (
        (lambda: Wiki(tmp_path), "no-vault"),
        (lambda: Wiki(vault.root).show("x"), "not-found"),
    ):
        with pytest.raises(CitewikiError) as raised:
            call()
        assert raised.value.code == code


def test_the_package_is_typed():
    assert files("citewiki").joinpath("py.typed").is_file()
