"""The history of changes. Where a model writes, it is scripted."""

import shutil

import pytest

from support.cli_driver import Driver
from support.scripted_sources import OFFER, TRIAL, file_under, ingest, on_page, say

RESERVE = file_under("Reserve")
QUESTION, BEFORE = "Is anything kept on the island?", "Parts are the weak point."
AFTER, JOINED = "Parts were the weak point, and now are stocked.", "The battery lasts longer."


def first(given):
    return [
        "## Across sources",
        say(given, BEFORE, "47 days", kind="inference"),
        say(given, QUESTION, "salt air", kind="inference"),
    ]


def second(given):
    return [
        "## Across sources",
        say(given, AFTER, "47 days", "Spare modules", kind="inference"),
        say(given, JOINED, "45 seconds", "30 minutes", kind="inference"),
        "## Upkeep",
        say(given, "Spare modules are kept on the island.", "Spare modules"),
        "## Use",
        say(given, "The operator had little margin.", "margin"),
    ]


@pytest.fixture
def written(vault):
    tasks = ingest(vault, TRIAL, read=RESERVE, write=on_page("Reserve", first))
    trial = next(task["input"]["sources"] for task in tasks if task["kind"] == "write")
    rewrite = on_page("Reserve", lambda given: second({"sources": [*given["sources"], *trial]}))
    ingest(vault, OFFER, read=RESERVE, write=rewrite)
    return vault


def told(vault, *options):
    return [(own["kind"], own["title"]) for own in vault("changes", *options)["changes"]]


def test_each_kind_of_change_has_its_passage_and_its_place(written):
    changes = written("changes", "--page", "Reserve")["changes"]
    page = "wiki/concepts/Reserve.md"
    assert {(own["kind"], own["title"], own["text"], own["was"], own["link"]) for own in changes} >= {
        ("connection", "Reserve", JOINED, "", f"{page}#Across sources"),
        ("conclusion", "Reserve", AFTER, BEFORE, f"{page}#Across sources"),
        ("answer", QUESTION, "Spare modules are kept on the island.", "", f"{page}#Upkeep"),
        ("addition", "Reserve", "The operator had little margin.", "", f"{page}#Use"),
    }
    times = [own["time"] for own in changes]
    assert times == sorted(times, reverse=True)
    assert all(own["time"] == times[0] for own in written("changes", "--since", times[0])["changes"])
    assert written("changes", "--limit", 1)["more"]
    kinds = [own["kind"] for own in written("digest")["items"]]
    assert {"connection", "conclusion", "answer"} == set(kinds[: kinds.index("addition")])


@pytest.mark.parametrize("command", [("undo",), ("remove", "Battery offer")])
def test_what_is_taken_back_is_no_news(written, command):
    written(*command)
    digest = written("digest")
    assert {own["kind"] for own in digest["items"]} == {"addition"}
    assert "attery" not in digest.stdout
    assert (("removal", "Battery offer") in told(written)) == (command[0] == "remove")


def test_a_removal_that_is_undone_is_not_listed(written):
    before = told(written)
    written("remove", "Battery offer")
    written("undo")
    assert told(written) == before


def test_a_source_that_comes_back_is_told_once(vault):
    ingest(vault, TRIAL)
    vault("remove", "Flywheel trial")
    ingest(vault, TRIAL)
    assert sorted(told(vault)) == [("addition", "Flywheel"), ("addition", "Flywheel trial")]


def test_a_closed_source_shows_in_nothing_even_once_it_is_removed(written):
    written("users", "add", "guest", "--role", "reader")
    written("access", "close", "Battery offer", "board")

    def seen():
        return "".join(written(own, "--user", "guest").stdout for own in ("changes", "digest", "graph"))

    assert "Flywheel trial" in seen()
    assert not any(word in seen() for word in ("attery", "stocked", "connection"))
    written("remove", "Battery offer")
    assert not any(word in seen() for word in ("attery", "stocked", "removal"))


def test_a_disagreement_is_news_until_it_is_settled(vault):
    vault.add("a.md", "# Orbit\n\nOrbit weighs 120 kg at launch.\n")
    vault.add("b.md", "# Orbit\n\nOrbit weighs 150 kg at launch.\n")
    [found] = [own for own in vault("digest")["items"] if own["kind"] == "disagreement"]
    assert [own["quote"].split()[2] for own in found["quotes"]] == ["120", "150"]
    vault("conflicts", "settle", found["conflict"], "--keep", "b.md", "--note", "We weighed it.")
    items = [own for own in vault("digest")["items"] if own["conflict"]]
    assert [(own["kind"], own["text"]) for own in items] == [("settled", "We weighed it.")]


def test_a_new_version_shows_its_new_words_and_the_old(vault):
    ingest(vault, TRIAL)
    ingest(vault, TRIAL.replace("47 days", "12 days"))
    [found] = [own for own in vault("changes")["changes"] if "new version" in own["reason"]]
    assert [own["quote"] for own in found["quotes"]] == ["The spare bearing took 12 days to arrive."]
    assert found["was"] == "The spare bearing took 47 days to arrive."


def test_a_new_version_is_news_on_the_pages_that_it_changes(vault):
    text = "# Survey\n\nThe Orion Bridge is 420 metres long. The Orion Bridge opened in 1998.\n"
    vault.add("survey.md", text)
    vault("digest", "--follow", "Orion Bridge", "--catch-up")
    vault.add("survey.md", text.replace("420", "999"))
    assert (
        vault("changes", "--page", "Orion Bridge")["changes"][0]["was"]
        == "The Orion Bridge is 420 metres long."
    )
    assert "You follow Orion Bridge." in vault("digest")["items"][0]["reason"]
    assert vault("digest", "--mute", "Orion Bridge")["items"] == []


def test_it_is_in_the_ledger_with_git_off(new_vault):
    vault = new_vault("--no-git")
    ingest(vault, TRIAL, OFFER)
    before = vault("changes").json
    shutil.rmtree(vault.root / ".citewiki")
    assert vault("changes").json == before != {"changes": [], "more": False}
    vault("rebuild")
    assert vault("changes").json == before
    assert vault("verify")["ok"]


def test_clones_merge_their_histories_with_no_conflict(vault):
    vault.git("clone", "-q", ".", "../clone")
    clone = Driver(vault.root.with_name("clone"))
    ingest(vault, TRIAL)
    ingest(clone, OFFER)
    identity = ("-c", "user.name=t", "-c", "user.email=t@localhost")
    vault.git(*identity, "pull", "-q", "--no-rebase", "--no-edit", "-X", "ours", "../clone")
    assert clone.files("ledger/changes").items() < vault.files("ledger/changes").items()
    vault("rebuild")
    assert {("addition", "Flywheel trial"), ("addition", "Battery offer")} <= set(told(vault))


def test_a_bulk_ingest_records_few_sources_for_a_page(vault):
    ingest(vault, *(f"---\ntitle: Log {n}\n---\nThe flywheel ran on day {n}.\n" for n in range(9)))
    assert told(vault, "--page", "Flywheel").count(("connection", "Flywheel")) == 3
    [found] = [own for own in vault("digest")["items"] if own["kind"] == "connection"]
    assert "and 7 more sources" in found["reason"]
