"""Search and answers with the real local models. The first run fetches their weights."""

import shutil
import subprocess

import pytest

from citewiki import Wiki
from citewiki.llm.embedders import LocalEmbedder
from citewiki.search.calibration import LOCAL_SCALE, measure

FERRY = "# Ferry\n\nThe boat is powered by diesel. Tickets cost four euros. The crew wears blue.\n"
BAKERY = "# 面包店\n\n这家面包店每天早上六点开门。\n"


@pytest.fixture
def town(vault, monkeypatch):
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("bakery.md", BAKERY))
    monkeypatch.delenv("CITEWIKI_LOCAL")
    return vault


def test_other_words_and_other_languages_are_found(town):
    cases = {
        "What kind of fuel drives the vessel?": "The boat is powered by diesel.",
        "Wie viel kostet eine Fahrkarte?": "Tickets cost four euros.",
        "When does the bakery open?": "这家面包店每天早上六点开门。",
    }
    for question, expected in cases.items():
        hit = town("search", question)["hits"][0]
        assert hit["sentence"] == expected
        assert any(reason.startswith("meaning") for reason in hit["why"])
        assert town("query", question)["statements"][0]["text"] == expected
    assert not town("query", "Who painted the ceiling of the town hall?")["statements"]


def test_a_large_backlog_is_shared_among_searches_which_say_so(town, monkeypatch):
    monkeypatch.setattr("citewiki.search.meaning._SENTENCES_PER_SEARCH", 1)
    monkeypatch.setattr("citewiki.search.embedding._SENTENCES_PER_BATCH", 1)
    wiki = Wiki(town.root)
    assert wiki.search("diesel")[0].sentence == "The boat is powered by diesel."
    assert "1 of 2 passages have no vectors" in wiki.search_warnings[0]
    for _ in range(4):
        hits = wiki.search("What kind of fuel drives the vessel?")
    assert hits[0].sentence == "The boat is powered by diesel."
    assert wiki.search_warnings == []


def test_each_passage_is_embedded_once(town):
    def count_embedded():
        reports = []
        assert Wiki(town.root, progress=reports.append).search("fuel")
        return max((report.total for report in reports if report.stage.startswith("Embedding")), default=0)

    assert count_embedded() == 2
    town("rebuild")
    assert count_embedded() == 0
    town.add("pier.md", "The pier is made of oak.")
    assert count_embedded() == 0
    (cache,) = (town.root / ".citewiki").glob("vectors-*.sqlite")
    cache.write_bytes(b"damaged" * 1000)
    assert count_embedded() == 3


def test_other_models_are_scaled_to_what_the_local_one_really_gives(monkeypatch):
    monkeypatch.delenv("CITEWIKI_LOCAL")
    measured = measure(LocalEmbedder())
    assert vars(measured) == pytest.approx(vars(LOCAL_SCALE), abs=0.02)


def test_without_weights_search_goes_on_and_says_what_is_off(town, tmp_path, monkeypatch):
    shutil.copy(town.root / "AGENTS.md", tmp_path / "a file")
    monkeypatch.setenv("CITEWIKI_MODELS", str(tmp_path / "a file"))
    process = town.spawn("search", "diesel", stdin=subprocess.DEVNULL)
    output, errors = process.communicate()
    assert process.returncode == 0
    assert "powered by diesel" in output
    assert "Search by meaning is off" in errors
