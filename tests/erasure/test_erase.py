"""Markers are planted in every place that holds a source's words, and then looked for as bytes."""

import io
import json
import re

import pytest
from PIL import Image

from support import faults, scripted
from support.cli_driver import Driver
from support.erased_words import find_markers
from support.sample_sources import (
    FERRY,
    FUEL,
    MAILBOX,
    REPAIRS,
    assert_sound,
    commits,
    path_of,
    records,
    states,
)

SECRET = """\
---
author: Qzauthor Vexmoor
---
# Qztitle inquiry

Zorvane carries 150 passengers. Zorvane hides qzword under the deck.

## Qzheading

Qzsubject is a smuggler. Qzsubject sails with Zorvane to Marlock. Marlock stores the qzschnäpse.
"""
MARKERS = ("qztitle", "qzfile", "qzauthor", "qzword", "qzheading", "qzsubject", "qzschn", "qzold", "qzmodel")
SURVEY = "# {}\n\nZorvane is a ferry. Zorvane carries {} passengers on each crossing.\n"


def git(vault, *arguments):
    return vault.git("-c", "user.name=Tess", "-c", "user.email=tess@example.org", *arguments)


def quotes_of_other_sources(vault):
    return {claim["quote"] for claim in vault("claims")["claims"] if "qzfile" not in claim["origin"]}


def leaky_write(task_input):
    """What the writer says of other sources shows that it saw this one."""
    markdown = scripted.write(task_input)["markdown"]
    if "qzword" in json.dumps(task_input):
        markdown = re.sub(r"(?<!qzmodel)\. \[@", ", says qzmodel. [@", markdown)
    return {"markdown": markdown}


def add_sources(vault):
    """Add two versions of the secret source with an image, between two other sources."""
    ferry = "# Ferry\n\nZorvane is a ferry. Zorvane carries 120 passengers. Zorvane sails to Marlock.\n"
    scripted.ingest(vault, vault.source("ferry.md", ferry))
    picture = io.BytesIO()
    Image.new("RGB", (300, 300), "red").save(picture, "PNG")
    (vault.root / "raw/qzfile").mkdir()
    (vault.root / "raw/qzfile/plan.png").write_bytes(picture.getvalue() + b"qzword")
    for text in (SECRET + "\nZorvane once sank with qzold aboard.\n", SECRET):
        vault.write("raw/qzfile/qzfile.md", text + "\n![A plan](plan.png)\n")
        scripted.ingest(vault, "raw/qzfile/qzfile.md", write=leaky_write, describe={"description": "qzword"})
    scripted.ingest(vault, vault.source("fuel.md", FUEL), write=leaky_write)


def test_no_marker_is_left_anywhere(vault):
    first_commit = vault.git("rev-parse", "HEAD")
    add_sources(vault)
    vault("query", "Where does Zorvane hide qzword?", "--save", "--model", "builtin")
    vault("query", "Who is Qzsubject?", "--model", "builtin")
    vault("compare", "qzfile", "ferry", "--model", "builtin")
    vault("rename", "Qzsubject", "Qzsubject the elder")
    vault("digest", "--save", "--since", "2000")
    page = path_of(vault, "Zorvane")
    vault.write(page, vault.read(page).replace("hides qzword", "surely hides qzword") + "\nMy own remark.\n")
    vault.write("wiki/sources/qzfile.md", vault.read("wiki/sources/qzfile.md") + "\nA thought of mine.\n")
    git(vault, "add", "digests", "wiki", "raw")
    git(vault, "commit", "-m", "Read the Qztitle inquiry", "-m", "It says qzword.\nIt is long.")
    git(vault, "tag", "-a", "qztitle-inquiry", "-m", "On Qzsubject")
    git(vault, "branch", "side")
    vault.write("plans.md", "Buy rope.\nAsk Qzsubject.\n")
    git(vault, "stash", "push", "--include-untracked", "-m", "about qzword", "--", "plans.md")
    vault("mark", "qzfile", "--less-trusted")
    vault.add("repairs.md", REPAIRS, "--model", "agent", status=3)
    task = vault("tasks", "next")["task"]
    vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task)))
    vault("tasks", "next")
    assert {marker for _, marker in find_markers(vault, MARKERS)} == set(MARKERS)
    quotes = quotes_of_other_sources(vault)
    count = len(commits(vault))
    head = vault("audit")["head"]

    result = vault("remove", "qzfile.md", "--erase")

    assert find_markers(vault, MARKERS) == []
    assert (result["left"], result["finished"], {*result["edits"]}) == ([], True, {page})
    assert "beyond its reach" in result.stderr
    assert quotes_of_other_sources(vault) == quotes
    assert "My own remark." in vault.read(page)
    assert "A thought of mine." in vault.read(result["kept"][0])
    assert len(commits(vault)) == count + 1
    assert vault.git("rev-list", "--max-parents=0", "HEAD") == first_commit
    assert "ingest: Fuel report" in commits(vault)
    assert vault.git("show", "stash^3:plans.md") == "Buy rope.\n"
    assert vault.git("status", "--porcelain") == ""
    vault.git("fsck", "--strict", "side")
    vault("verify", "--head", head)
    assert vault("undo", status=2)["error"]["code"] == "nothing-to-undo"
    assert_sound(vault)
    scripted.answer_all(vault)
    assert "new rudder" in vault.page("Zorvane")
    assert find_markers(vault, MARKERS) == []


@pytest.mark.parametrize(("options", "name"), [((), "qzfile.md"), (("--no-git",), "Qztitle inquiry")])
def test_a_source_that_was_removed_earlier_is_erased(new_vault, options, name):
    vault = new_vault(*options)
    add_sources(vault)
    page = path_of(vault, "Zorvane")
    vault.write(page, vault.read(page).replace("hides qzword", "surely hides qzword"))
    vault("remove", "qzfile.md")
    vault.write(page, vault.read(page) + "\nMy own remark.\n")
    vault.add("repairs.md", REPAIRS)
    assert {*vault("remove", name, "--erase")["edits"]} == {page}
    assert find_markers(vault, MARKERS) == []
    assert "My own remark." in vault.read(page)
    assert_sound(vault)


@pytest.mark.parametrize("pending", [False, True])
def test_a_source_that_was_undone_or_never_committed_is_erased(vault, pending):
    vault.add("ferry.md", FERRY)
    if pending:
        vault.add("qzfile.md", SECRET, "--model", "agent", status=3)
        vault("tasks", "next")
    else:
        vault.add("qzfile.md", SECRET)
        vault("undo")
    vault("remove", vault.inbox / "qzfile.md", "--erase")
    assert find_markers(vault, MARKERS) == []
    assert_sound(vault)


def test_a_file_with_several_sources_goes_and_the_others_keep_their_text(vault):
    vault.write("raw/post.mbox", MAILBOX)
    vault("ingest")
    result = vault("remove", "Qztitle inquiry", "--erase")
    assert "raw/post.mbox" in result["files"]
    assert len(result["neighbours"]) == 1
    assert find_markers(vault, MARKERS) == []
    assert "noon" in vault("search", "noon")["hits"][0]["text"]
    assert_sound(vault)


def test_a_page_named_by_an_erased_source_moves_and_the_source_stays_out_until_it_is_named(vault):
    vault.source("qzfile.md", "# Qztitle\n\nQzsubject, also called Zorvane, is a ferry with qzword.\n")
    scripted.ingest(vault, vault.inbox)
    scripted.ingest(vault, vault.source("fuel.md", FUEL))
    result = vault("remove", "qzfile.md", "--erase")
    assert find_markers(vault, MARKERS) == []
    assert result["outside"] == [(vault.inbox / "qzfile.md").as_posix()]
    assert_sound(vault)
    assert "qzfile.md" not in states(vault("ingest", vault.inbox))
    assert states(vault("ingest", vault.inbox / "qzfile.md")) == {"qzfile.md": "added"}


def test_what_people_and_other_sources_say_of_it_is_reported(vault):
    vault.add("qzfile.md", SECRET)
    vault.add("reply.md", "# Reply\n\nThe Qztitle inquiry is wrong about Zorvane.\n")
    vault.write("wiki/mine.md", "Shopping.\nI met Qzsubject today.\n")
    vault("query", "What did the Qztitle inquiry find?")
    before = vault.files()
    plan = vault("remove", "qzfile.md", "--erase", "--dry-run")
    assert vault("remove", "qzfile.md", "nothing", "--erase", status=2)["error"]["code"] == "not-found"
    assert vault.files() == before

    result = vault("remove", "qzfile.md", "--erase")

    assert result["left"] == plan["left"] == [{"path": "wiki/mine.md", "line": 2, "words": "qzsubject"}]
    assert "Qztitle" not in vault.read("wiki/log.md")
    assert result["mentioning"] == [(vault.inbox / "reply.md").as_posix()]
    assert vault.read("wiki/mine.md") == "Shopping.\nI met Qzsubject today.\n"


def test_a_closed_source_is_erased_from_a_conflict_and_a_chart_with_commits_turned_off(vault):
    vault.add("survey.md", SURVEY.format("Survey", 120))
    vault.add("qzfile.md", SURVEY.format("Qztitle", 987654), "--access", "hr")
    vault("config", "git", "false")
    vault.add("count.md", SURVEY.format("Count", 130))
    question = ("query", "How many passengers does Zorvane carry?", "--format", "chart")
    vault(*question)
    vault(*question, "--save")
    conflict = next(conflict for conflict in vault("conflicts")["conflicts"] if "qzfile" in str(conflict))
    vault("conflicts", "settle", conflict["id"], "--keep", "qzfile", "--note", "qzword")
    assert vault("remove", "qzfile", "--erase")["left"] == []
    assert find_markers(vault, ("qztitle", "qzfile", "qzword", "987654", "987,654")) == []
    assert_sound(vault)


def test_the_owners_pages_in_an_adopted_wiki_stay(tmp_path):
    vault = Driver(tmp_path / "adopted")
    files = {"wiki/index.md": "# Index\n\n[[boats]]\n", "wiki/boats.md": "# Boats\n", "raw/qzfile.md": SECRET}
    for path, text in files.items():
        (vault.root / path).parent.mkdir(exist_ok=True)
        vault.write(path, text)
    vault("adopt")
    vault("ingest")
    vault("remove", "qzfile.md", "--erase")
    assert find_markers(vault, MARKERS) == []
    assert vault.read("wiki/boats.md") == "# Boats\n"
    vault("verify")


def test_a_failing_git_is_reported_and_tried_again(vault):
    vault.add("qzfile.md", SECRET)
    lock = vault.root / ".git" / f"{vault.git('symbolic-ref', 'HEAD').strip()}.lock"
    lock.touch()
    assert not vault("remove", "qzfile.md", "--erase", status=1)["finished"]
    lock.unlink()
    vault("pages")
    assert find_markers(vault, MARKERS) == []


def test_after_a_kill_the_next_command_finishes_the_erasure(vault, tmp_path):
    vault.add("qzfile.md", "# Qztitle\n\nIt hides qzword under the deck.\n")
    outcomes = set()
    for run in faults.run_at_each_write(
        "kill", vault.root, tmp_path, "remove", "qzfile.md", "--erase", step=9
    ):
        copy = Driver(run.root)
        copy("verify")
        has_source = bool(records(copy, "sources"))
        outcomes.add(has_source)
        assert has_source or find_markers(copy, MARKERS) == []
    assert outcomes == {True, False}


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_export_in_the_vault_goes_and_a_saved_digest_stays_out_of_git(vault, is_committed):
    for name, title, count in (
        ("a.md", "Survey", 120),
        ("b.md", "Count", 130),
        ("qzfile.md", "Qztitle", 9876),
    ):
        vault.add(name, SURVEY.format(title, count))
    vault("conflicts", "settle", vault("conflicts")["conflicts"][0]["id"], "--keep", "qzfile")
    vault("digest", "--save")
    vault("export", "--format", "site")
    if is_committed:
        vault.git("add", "site", "digests")
        vault.git("-c", "user.name=A", "-c", "user.email=a@harbour.example", "commit", "-m", "Publish")
    vault.write("site/CNAME", "mine")

    result = vault("remove", "qzfile", "--erase")

    assert result["left"] == [] and "site/" in result["files"]
    assert find_markers(vault, ("qztitle", "qzfile")) == []
    assert bool(vault.git("ls-files", "digests")) == is_committed
    assert len(vault("conflicts")["conflicts"][0]["sides"]) == 2
    vault("export", "--format", "site")
    assert vault.read("site/CNAME") == "mine"


def test_a_surname_alone_is_erased_and_one_that_may_be_anothers_is_listed(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY + "\nAnna Lind steers Zorvane.\n"))
    letter = "Jürgen Müller is a welder. Jürgen Müller has diabetes. Zorvane took Anna Brown to him."
    vault.add("letter.md", f"# Complaint\n\n{letter}\n")
    for question in ("does müller have diabetes?", "Is Brown ill?", "Is Mueller ill?", "Is Anna well?"):
        vault("query", question, status=None)
    vault("steer", "Zorvane", "leave out Müller's diabetes")
    vault("steer", "ferry.md", "say less of Brown")

    planned_leftovers = vault("remove", "letter.md", "--erase", "--dry-run")["left"]
    result = vault("remove", "letter.md", "--erase")

    assert find_markers(vault, ("müller", "diabetes")) == []
    assert "Is Anna well?" in vault.read("wiki/log.md")
    assert result["decisions"] == ["Steered “Zorvane”"]
    places = {(leftover["path"].partition("/")[0], leftover["words"]) for leftover in result["left"]}
    assert places == {("wiki", "brown"), ("wiki", "mueller"), ("ledger", "brown")}
    assert {leftover["words"] for leftover in planned_leftovers} == {"brown", "mueller"}
