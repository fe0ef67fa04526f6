"""The digest of a wiki that no model wrote."""

import re

import pytest

from citewiki import CitewikiError, Wiki
from support.empty_vaults import init_vault

PLACES = ("Outer Pier", "Inner Basin", "North Light", "Salt Quay", "Ferry Ramp", "Net Loft")
SURVEY = (
    "The {0} is a structure of stone that the harbour keeps in repair. Divers looked at the {0} in spring."
)
BUDGET = "Money for the {0} comes from the dues that fishing boats pay. The council wants the {0} painted."


def build_harbour(root):
    vault = init_vault(root)
    for name, text in (("Survey", SURVEY), ("Budget", BUDGET)):
        vault.add(f"{name}.md", f"# {name}\n\n" + "\n\n".join(text.format(place) for place in PLACES))
    return vault


@pytest.fixture
def harbour(built_once):
    return built_once(build_harbour)


def digest_titles(vault, *options):
    return [item["title"] for item in vault("digest", *options)["items"]]


def test_a_further_source_on_a_subject_is_a_connection_and_comes_first(harbour):
    digest = harbour("digest", "--minutes", 30)
    kinds = [item["kind"] for item in digest["items"]]
    assert kinds == sorted(kinds, reverse=True)
    assert set(kinds) == {"connection", "addition"}
    [pier] = [item for item in digest["items"] if item["title"] == "Outer Pier"]
    assert pier["reason"] == "Budget now speaks of it, as does Survey."
    assert [quote["title"] for quote in pier["quotes"]] == ["Budget", "Survey"]
    assert digest["originals"][0]["title"] == "Budget"
    assert "new connections" in digest["originals"][0]["reason"]
    assert not digest["more"]


def test_the_digest_fits_the_time_and_moves_on_only_when_marked_read(harbour):
    all_titles = digest_titles(harbour, "--minutes", 30)
    short_digest = harbour("digest", "--minutes", 1)
    assert short_digest["more"]
    assert len(harbour.plain("digest", "--minutes", 1).stdout.split()) <= 240
    assert harbour("digest", "--minutes", 1).json == short_digest.json
    read_titles = digest_titles(harbour, "--minutes", 1, "--mark-read")
    assert read_titles == all_titles[: len(read_titles)] != all_titles
    assert sorted(digest_titles(harbour, "--minutes", 30)) == sorted(all_titles[len(read_titles) :])
    later_digest = harbour("digest", "--since", "yesterday", "--minutes", 30)
    marked_titles = [item["title"] for item in later_digest["items"] if item["id"] in later_digest["read"]]
    assert sorted(marked_titles) == sorted(read_titles)


def test_after_catching_up_only_later_changes_show(harbour):
    harbour("digest", "--catch-up")
    assert "Nothing is new." in harbour.plain("digest").stdout
    harbour.add("Storm.md", "# Storm\n\nThe Outer Pier lost its railing. Waves went over the Outer Pier.\n")
    assert digest_titles(harbour)[0] == "Outer Pier"
    assert "Net Loft" not in digest_titles(harbour)


def test_each_person_has_their_own_marks_and_they_change_no_file(harbour):
    harbour("users", "add", "ada", "--role", "reader")
    before = harbour.files()
    all_titles = digest_titles(harbour)
    followed_title = all_titles[5]
    muted_title = all_titles[0]
    adas_digest = harbour(
        "digest", "--user", "ada", "--follow", followed_title, "--mute", muted_title, "--read", "Budget"
    )
    assert adas_digest["items"][0]["reason"].endswith(f"You follow {followed_title}.")
    assert muted_title not in [item["title"] for item in adas_digest["items"]]
    assert "Budget" not in [original["title"] for original in adas_digest["originals"]]
    resets = ("--reset", followed_title, "--reset", muted_title)
    assert digest_titles(harbour, "--user", "ada", *resets, "--catch-up") == all_titles
    assert digest_titles(harbour) == all_titles
    assert harbour("digest", "--user", "ada", "--save", status=2)["error"]["code"] == "forbidden"
    assert harbour.files() == before


def test_the_note_has_live_links_keeps_a_persons_text_and_is_no_source(harbour):
    harbour.add(
        "odd.md", "# A [[dead]] #tag\n\nThe Net Loft has [[no page]] and <b>bold</b> nets in the Net Loft.\n"
    )
    path = harbour("digest", "--save")["saved"]
    note = harbour.read(path)
    links = re.findall(r"(?<!\\)\[\[([^\]|#]+)(?:#([^\]|]+))?", note)
    assert len(links) > len(PLACES)
    for target, anchor in links:
        assert (anchor if anchor.startswith("^") else f"# {anchor}") in harbour.read(f"{target}.md")
    assert harbour("digest", "--save")["saved"] == path
    harbour.write(path, f"{note}\nMy thoughts.\n")
    assert harbour("digest", "--save")["saved"] != path
    assert harbour.read(path).endswith("My thoughts.\n")
    sources = harbour.titles("source")
    harbour("ingest", path, harbour.source("copy.md", note), status=None)
    assert harbour.titles("source") == sources
    findings = harbour("lint", status=None)["findings"]
    assert not [finding for finding in findings if "digests" in finding["path"]]


def test_dates_are_read_as_people_type_them_or_refused(harbour):
    for since in (
        "2020",
        "2020-03",
        "2020-03-31",
        "2020-03-31 14:00",
        "2020-03-31T14:00Z",
        "7d",
        "Yesterday",
    ):
        assert digest_titles(harbour, "--since", since), since
    assert digest_titles(harbour, "--since", "2999-01-01") == []
    for since in ("2024-02-30", "03/04/2024", "soon", "0000", "-3d"):
        error = harbour("digest", "--since", since, status=2)["error"]
        assert (error["code"], since in error["message"]) == ("bad-date", True)


def test_an_empty_wiki_has_an_empty_digest_and_bad_arguments_are_refused(vault):
    assert vault("digest")["items"] == vault("changes")["changes"] == []
    assert vault("digest", "--follow", "Nothing", status=2)["error"]["code"] == "not-found"
    assert vault("digest", "--minutes", 0, status=2)["error"]["code"] == "usage"
    with pytest.raises(CitewikiError, match="minutes"):
        Wiki(vault.root).digest(minutes=0)
