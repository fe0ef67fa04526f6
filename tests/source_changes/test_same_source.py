"""A second export, or a file that was moved and edited, updates its source. All people here are fiction."""

import json
import shutil

import pytest

from citewiki import Upload, Wiki
from support.empty_vaults import init_vault

MESSAGES = ["The gate jams.", "Grease the gate.", "The gate runs again."]


@pytest.fixture
def vault(built_once):
    """No test here looks at git, so none waits for it."""
    return built_once(init_vault, "--no-git")


def chatgpt(turns):
    mapping = {}
    for number, text in enumerate(MESSAGES[:turns]):
        message = {
            "author": {"role": "user"},
            "create_time": 1e9 + 600 * number,
            "content": {"parts": [text]},
        }
        mapping[f"n{number}"] = {"parent": f"n{number - 1}", "message": message}
    return json.dumps([{"id": "c1", "title": "Gates", "mapping": mapping}])


def claude(turns):
    messages = [{"sender": "human", "text": text} for text in MESSAGES[:turns]]
    return json.dumps([{"uuid": "c1", "name": "Gates", "chat_messages": messages}])


def slack(turns):
    posts = enumerate(MESSAGES[:turns])
    return json.dumps(
        [{"ts": f"{1772445600 + number}.1", "user": "U1", "text": text} for number, text in posts]
    )


def github(turns):
    comments = [{"author": {"login": "bo"}, "body": text} for text in MESSAGES[:turns]]
    return json.dumps([{"number": 4, "title": "Gates", "url": "https://example.org/4", "comments": comments}])


def mailbox(*numbers):
    mails = []
    for number in numbers:
        headers = f"From: Ida <ida@example.org>\nSubject: Gates\nDate: {number + 1} Mar 2026 10:00 +0000"
        ids = f"Message-ID: <{number}@example.org>\nReferences: <0@example.org>"
        mails.append(f"From x\n{headers}\n{ids}\n\n{MESSAGES[number]}\n\n")
    return "".join(mails)


def source_texts(vault):
    return [data.decode() for data in vault.files("text").values()]


@pytest.mark.parametrize("export", [chatgpt, claude, slack, github])
def test_a_later_export_updates_and_an_earlier_one_changes_nothing(vault, export):
    vault.add("march.json", export(2))

    assert vault.add("april.json", export(3))["sources"][0]["state"] == "updated"
    vault.source("february.json", export(1))
    assert {source["state"] for source in vault("ingest", vault.inbox)["sources"]} == {"unchanged"}
    (text,) = source_texts(vault)
    assert "runs again" in text


def test_two_exports_in_one_ingest_give_one_source(vault):
    vault("ingest", vault.source("a.json", chatgpt(2)), vault.source("b.json", chatgpt(3)))

    (text,) = source_texts(vault)
    assert "runs again" in text


def test_a_mailbox_replaces_a_thread_only_if_no_message_is_lost(vault):
    vault.add("first.mbox", mailbox(0))

    assert vault.add("second.mbox", mailbox(0, 1))["sources"][0]["state"] == "updated"
    assert vault.add("other.mbox", mailbox(0, 2))["sources"][0]["state"] == "added"


@pytest.mark.parametrize("options", [(), ("--access", "board")], ids=["open", "closed"])
def test_a_users_upload_touches_no_other_source(vault, options):
    (source,) = vault.add("march.json", chatgpt(2), *options)["sources"]
    before = vault.read(source["text_path"])
    vault("users", "add", "cy", "--role", "contributor")

    (uploaded,) = Wiki(vault.root, user="cy").ingest(Upload("april.json", chatgpt(3).encode())).sources

    assert (uploaded.state, uploaded.warnings) == ("added", ())
    assert vault.read(source["text_path"]) == before


def test_an_unpacked_slack_export_is_its_archive(vault):
    thread = {"thread_ts": "1772445600.1", "user": "U1"}
    vault.source("slack/users.json", json.dumps([{"id": "U1", "real_name": "Ida Brook"}]))
    vault.source(
        "slack/weir/2026-03-02.json", json.dumps([{**thread, "ts": "1772445600.1", "text": MESSAGES[0]}])
    )
    reply = {**thread, "ts": "1772532000.1", "text": MESSAGES[1]}
    vault.source("slack/weir/2026-03-03.json", json.dumps([reply]))

    vault("ingest", vault.inbox / "slack")
    (text,) = source_texts(vault)
    assert all(words in text for words in ("Ida Brook", *MESSAGES[:2]))

    archive = shutil.make_archive(vault.inbox / "export", "zip", vault.inbox / "slack")
    assert [source["state"] for source in vault("ingest", archive)["sources"]] == ["unchanged"]

    vault.source(
        "slack/weir/2026-03-04.json", json.dumps([{**reply, "ts": "1772618400.1", "text": MESSAGES[2]}])
    )
    vault("refresh")
    (text,) = source_texts(vault)
    assert "runs again" in text


def note(passengers):
    return (
        "Zorvane is a ferry that crosses the sound twice a day. It was built of oak at the Marlock yard. "
        f"It carries {passengers} passengers. Its crew lives on the island all through the winter."
    )


def test_a_file_that_was_moved_and_edited_is_a_new_version(vault):
    (first,) = vault.add("ferry.txt", note(40), "--access", "crew")["sources"]
    (vault.inbox / "ferry.txt").unlink()

    (second,) = vault.add("boats/zorvane.txt", note(60))["sources"]

    assert (second["id"], second["state"]) == (first["id"], "updated")
    assert [source["access"] for source in vault("access", "list")["sources"]] == ["crew"]


def test_a_copy_and_the_next_of_a_series_are_other_sources(vault):
    vault.add("trip-1.txt", note(40))
    assert vault.add("copy.txt", note(50))["sources"][0]["state"] == "added"
    (vault.inbox / "trip-1.txt").unlink()
    assert vault.add("trip-2.txt", note(60))["sources"][0]["state"] == "added"
