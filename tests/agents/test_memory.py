"""`remember` and `brief`."""

from datetime import date

import pytest

from support import scripted
from support.sample_sources import FERRY, assert_sound

OLD_NOTE = "We decided to cache sessions in Redis. A List<Session> is kept for each user."
NEW_NOTE = "Logins now live in Postgres, since one store is enough."


def test_a_note_is_found_at_once_in_a_models_voice_and_calls_no_model(vault, tmp_path):
    vault("config", "model", scripted.model(log=tmp_path / "tasks"))
    day_before = date.today()
    note = vault("remember", OLD_NOTE, "--author", "Wren")
    hit = vault("search", "Session list")["hits"][0]
    assert (hit["source"], hit["voice"]) == (note["id"], "model")
    assert hit["sentence"] == "A List<Session> is kept for each user."
    page = vault.read(note["page"])
    assert "Wren" in page and "Agent's note" in page
    assert day_before.isoformat() in page or date.today().isoformat() in page
    assert not [title for title in vault.titles("concept", "entity") if "decided" in title]
    assert scripted.logged(tmp_path / "tasks") == []
    assert vault("remember", OLD_NOTE, "--author", "Wren")["id"] == note["id"]
    changed_sources = []
    for change in vault("changes")["changes"]:
        changed_sources += [entry["source"] for entry in change["sources"]]
    assert changed_sources == [note["id"]]
    assert_sound(vault)


def test_the_gate_makes_a_statement_say_whose_note_it_rests_on(vault):
    vault("remember", NEW_NOTE, "--author", "Wren")
    assert "a model's words" in vault("check", "Logins live in Postgres.", status=1)["reason"]
    assert vault("check", f"According to Wren, {NEW_NOTE}")["supported"]


def test_the_latest_note_comes_first_even_for_the_words_of_the_oldest(vault):
    old_id = vault("remember", OLD_NOTE)["id"]
    middle_id = vault("remember", "We moved to Memcached.", "--replaces", old_id)["id"]
    new_id = vault("remember", NEW_NOTE, "--replaces", middle_id)["id"]
    first, second = vault("search", "Redis")["hits"]
    assert (first["source"], second["source"]) == (new_id, old_id)
    assert "superseded by a later note" in second["why"]
    assert [note["id"] for note in vault("brief", "Redis")["notes"]] == [new_id]
    assert vault("context", "Redis")["citations"][0]["source"] == new_id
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
    (stored_note,) = vault("brief", "quay")["notes"]
    assert (stored_note["author"], stored_note["date"]) == ("agent", note["date"])


def test_a_note_stays_as_closed_as_the_one_it_replaces(vault):
    vault("users", "add", "bo", "--role", "reader")
    old_id = vault("remember", OLD_NOTE)["id"]
    vault("access", "close", old_id, "crew")
    vault("remember", NEW_NOTE, "--replaces", old_id)
    assert vault("search", "Postgres", "--user", "bo")["hits"] == []


def test_a_bad_note_is_refused_with_its_cause(vault):
    vault.add("ferry.md", FERRY)
    for arguments, cause in (
        ([" \n"], "empty"),
        (["<!-- hidden -->"], "empty"),
        (["word " * 5000], "20,000"),
        ([NEW_NOTE, "--replaces", "nothing"], "no source"),
        ([NEW_NOTE, "--replaces", "ferry.md"], "is not a note"),
    ):
        assert cause in vault("remember", *arguments, status=2)["error"]["message"]


def test_a_replaced_note_says_so_in_search_and_opens_no_page(vault):
    vault.add("k.md", "# Korrin\n\nKorrin moved its office to Vigo. Korrin was fined in 2019.")
    old_id = vault("remember", "We chose Korrin for freight because the others ship late.")["id"]
    vault("remember", "We dropped Korrin.", "--replaces", old_id)
    (hit,) = [hit for hit in vault("search", "freight")["hits"] if hit["source"] == old_id]
    assert hit["standing"].startswith("Superseded by")
    assert "> “We chose" not in vault.page("Korrin")
    assert "freight" in vault.page(hit["origin"])


@pytest.mark.parametrize(
    "text",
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
def test_a_path_or_pattern_comes_back_as_it_was_written(vault, text):
    vault(
        "remember", f"**Zorvane:** needs {text} and `{text}` today.\n\n* Or {text} alone.\n\n```\n{text}\n```"
    )
    (note,) = vault("brief", "Zorvane")["notes"]
    assert note["text"] == f"Zorvane: needs {text} and {text} today. Or {text} alone. {text}"


def test_replacing_a_note_leaves_no_dispute(vault):
    note = vault("remember", "The API rate limit is 100 requests per minute.")
    for limit in (500, 900):
        note = vault(
            "remember", f"The API rate limit is {limit} requests per minute.", "--replaces", note["id"]
        )
        assert {conflict["state"] for conflict in vault("conflicts")["conflicts"]} == {"replaced"}
        assert vault("brief", "API rate limit")["disputed"] == []
    assert not {"disagreement", "connection"} & {item["kind"] for item in vault("digest")["items"]}
    assert_sound(vault)


def test_a_replaced_note_can_be_made_again_on_its_day(vault):
    old_id = vault("remember", OLD_NOTE)["id"]
    vault("remember", NEW_NOTE, "--replaces", old_id)
    repeated_id = vault("remember", OLD_NOTE)["id"]
    assert repeated_id != old_id
    assert repeated_id in [note["id"] for note in vault("brief", "Redis")["notes"]]
    assert vault("remember", OLD_NOTE)["id"] == repeated_id
