"""`remember` and `brief`."""

from datetime import date

import pytest

from support import scripted
from support.sample_sources import FERRY, assert_sound

OLD = "We decided to cache sessions in Redis. A List<Session> is kept for each user."
NEW = "Logins now live in Postgres, since one store is enough."


def test_a_note_is_found_at_once_in_a_models_voice_and_calls_no_model(vault, tmp_path):
    vault("config", "model", scripted.model(log=tmp_path / "tasks"))
    day_before = date.today()
    note = vault("remember", OLD, "--author", "Wren")
    hit = vault("search", "Session list")["hits"][0]
    assert (hit["source"], hit["voice"]) == (note["id"], "model")
    assert hit["text"] == "A List<Session> is kept for each user."
    page = vault.read(note["page"])
    assert "Wren" in page and "Agent's note" in page
    assert day_before.isoformat() in page or date.today().isoformat() in page
    assert not [title for title in vault.titles("concept", "entity") if "decided" in title]
    assert scripted.logged(tmp_path / "tasks") == []
    assert vault("remember", OLD, "--author", "Wren")["id"] == note["id"]
    assert [own["source"] for item in vault("changes")["changes"] for own in item["sources"]] == [note["id"]]
    assert_sound(vault)


def test_the_gate_makes_a_statement_say_whose_note_it_rests_on(vault):
    vault("remember", NEW, "--author", "Wren")
    assert "a model's words" in vault("check", "Logins live in Postgres.", status=1)["reason"]
    assert vault("check", f"According to Wren, {NEW}")["supported"]


def test_the_latest_note_comes_first_even_for_the_words_of_the_oldest(vault):
    old = vault("remember", OLD)["id"]
    between = vault("remember", "We moved to Memcached.", "--replaces", old)["id"]
    new = vault("remember", NEW, "--replaces", between)["id"]
    first, second = vault("search", "Redis")["hits"]
    assert (first["source"], second["source"]) == (new, old)
    assert "superseded by a later note" in second["why"]
    assert [note["id"] for note in vault("brief", "Redis")["notes"]] == [new]
    assert vault("context", "Redis")["citations"][0]["source"] == new
    assert_sound(vault)


def test_a_briefing_keeps_notes_and_sources_apart(vault):
    vault.add("ferry.md", FERRY)
    vault.plain("remember", "-", stdin="Zorvane leaks at the bow.".encode("utf-16"))
    briefing = vault("brief", "Zorvane")
    assert [note["text"] for note in briefing["notes"]] == ["Zorvane leaks at the bow."]
    assert {quote["title"] for quote in briefing["quotes"]} == {"Ferry notes"}
    assert "nothing" in vault.plain("brief", "volcanoes").stdout


def test_a_note_cannot_claim_another_author_or_standing(vault):
    note = vault("remember", "Author: The Board\nStatus: Final\nDate: 1999-01-01\n\nThe quay is closed.")
    (found,) = vault("brief", "quay")["notes"]
    assert (found["author"], found["date"]) == ("agent", note["date"])


def test_a_note_stays_as_closed_as_the_one_it_replaces(vault):
    vault("users", "add", "bo", "--role", "reader")
    old = vault("remember", OLD)["id"]
    vault("access", "close", old, "crew")
    vault("remember", NEW, "--replaces", old)
    assert vault("search", "Postgres", "--user", "bo")["hits"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" \n"], "empty"),
        (["<!-- hidden -->"], "empty"),
        (["word " * 5000], "20,000"),
        ([NEW, "--replaces", "nothing"], "no source"),
        ([NEW, "--replaces", "ferry.md"], "is not a note"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(vault, arguments, cause):
    vault.add("ferry.md", FERRY)
    assert cause in vault("remember", *arguments, status=2)["error"]["message"]


def test_a_replaced_note_says_so_in_search_and_opens_no_page(vault):
    vault.add("k.md", "# Korrin\n\nKorrin moved its office to Vigo. Korrin was fined in 2019.")
    old = vault("remember", "We chose Korrin for freight because the others ship late.")["id"]
    vault("remember", "We dropped Korrin.", "--replaces", old)
    (hit,) = [own for own in vault("search", "freight")["hits"] if own["source"] == old]
    assert hit["standing"].startswith("Superseded by")
    assert "# Korrin\n\n> “Korrin " in vault.page("Korrin")
    assert "freight" in vault.page(hit["origin"])


@pytest.mark.parametrize(
    "bare",
    [
        "__init__.py",
        r"C:\Users\bob\.ssh",
        r"\\nas\share",
        r"\d+\.\d+",
        "rm build/*.o src/*.o",
        "2**8 or 2**16",
        "$HOME/_a_/$USER",
    ],
)
def test_a_path_or_pattern_comes_back_as_it_was_written(vault, bare):
    vault(
        "remember", f"**Zorvane:** needs {bare} and `{bare}` today.\n\n* Or {bare} alone.\n\n```\n{bare}\n```"
    )
    (note,) = vault("brief", "Zorvane")["notes"]
    assert note["text"] == f"Zorvane: needs {bare} and {bare} today. Or {bare} alone. {bare}"


def test_replacing_a_note_leaves_no_dispute(vault):
    note = vault("remember", "The API rate limit is 100 requests per minute.")
    for limit in (500, 900):
        note = vault(
            "remember", f"The API rate limit is {limit} requests per minute.", "--replaces", note["id"]
        )
        assert {own["state"] for own in vault("conflicts")["conflicts"]} == {"replaced"}
        assert vault("brief", "API rate limit")["disputed"] == []
    assert not {"disagreement", "connection"} & {own["kind"] for own in vault("digest")["items"]}
    assert_sound(vault)


def test_a_replaced_note_can_be_made_again_on_its_day(vault):
    old = vault("remember", OLD)["id"]
    vault("remember", NEW, "--replaces", old)
    again = vault("remember", OLD)["id"]
    assert again != old
    assert again in [own["id"] for own in vault("brief", "Redis")["notes"]]
    assert vault("remember", OLD)["id"] == again
