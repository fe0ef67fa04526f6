"""What an outsider sees of written pages, and what their writer is sent. The model is scripted."""

import json
import re

import pytest

from citewiki import Wiki
from citewiki.operations.ingest.arguments import Upload
from support import scripted
from support.sample_page import READ, WrittenPage
from support.sample_sources import assert_sound, path_of
from support.scripted_sources import file_under, on_page, say

FERRY = "# Ferry notes\n\nZorvane is a ferry. Zorvane carries forty passengers.\n"
PAY = "# Qzpay list\n\nZorvane pays its qzcaptain well.\n"
MARKER = "qz(?:bonus|captain|comment|mate|name|pay|raft|sic|wages)"
"""The words that give closed text away. Their first letters alone also occur in ids."""


@pytest.fixture
def team_vault(new_vault):
    """Hal is in the group hr, and Bo is not."""
    vault = new_vault("--no-git")
    vault("users", "add", "bo", "--role", "contributor")
    vault("users", "add", "hal", "--role", "reader", "--group", "hr")
    return vault


def seen_by(vault, user, page="Zorvane"):
    return vault("show", page, "--user", user)["markdown"]


def add(vault, name, text, *options, read=READ, **overrides):
    return scripted.ingest(vault, vault.source(name, text), *options, read=read, **overrides)


def sent_to_writers(tasks):
    """Return what writers and judges got. A group's `reconcile` task may rightly see its closed quotes."""
    return json.dumps([task["input"] for task in tasks if task["kind"] in ("write", "check")])


def test_a_groups_writer_changes_no_shared_passage_and_the_shared_writer_sees_none_of_the_groups(team_vault):
    add(team_vault, "ferry.md", FERRY)
    shared_page = seen_by(team_vault, "bo")
    closed_text = (
        "Zorvane pays well. [@{qzcaptain}]\n\n## Qzwages\n\nThe qzcaptain is paid well. [@{qzcaptain}]"
    )

    def replace_with_closed_text(task_input):
        return {"markdown": f"# Zorvane [replace]\n\n{scripted.resolved(task_input, closed_text)}"}

    add(team_vault, "pay.md", PAY, "--access", "hr", write=replace_with_closed_text)
    assert seen_by(team_vault, "bo").partition("# Zorvane")[2] == shared_page.partition("# Zorvane")[2]
    assert "forty passengers.[^" in seen_by(team_vault, "hal")

    def replace_with_open_text(task_input):
        return {"markdown": f"# Zorvane [replace]\n\n{say(task_input, 'Zorvane is blue.', 'blue')}"}

    tasks = add(team_vault, "paint.md", "Zorvane is blue.", write=replace_with_open_text)
    assert not re.search(f"{MARKER}|pays", sent_to_writers(tasks), re.IGNORECASE)
    assert "## Qzwages\n\nThe qzcaptain is paid well.[^" in seen_by(team_vault, "hal")
    assert "Zorvane is blue.[^" in seen_by(team_vault, "bo")
    assert_sound(team_vault)


def test_a_closed_sources_key_is_as_good_as_none(team_vault):
    closed_tasks = add(team_vault, "pay.md", PAY, "--access", "hr")
    write_task = next(task for task in closed_tasks if task["kind"] == "write")
    key = write_task["input"]["sources"][0]["key"]
    write = scripted.writing(
        {"Zorvane": f"Zorvane pays well. [@{key}:1]\n\nZorvane pays. [@{key[:-4]}aaaa:1]"},
        more={"search": ["pays well"], "read": [key]},
    )
    tasks = add(team_vault, "ferry.md", FERRY, write=write)
    (repair,) = (task["input"] for task in tasks if "problems" in task["input"])
    assert all(problem["reason"].startswith("no source has the key") for problem in repair["problems"])
    assert "qzcaptain" not in sent_to_writers(tasks)
    assert "pays" not in seen_by(team_vault, "bo")


def test_a_page_that_a_groups_writer_started_is_closed_and_an_open_source_can_still_fill_it(team_vault):
    def passing_mention(task_input):
        subjects = [{"name": "Zorvane"}, {"name": "Marlock", "main": False}]
        return {"subjects": subjects, "claims": [{"sentences": [1], "about": ["Zorvane", "Marlock"]}]}

    def start_pages(task_input):
        passage = say(task_input, "Zorvane pays its qzcaptain well.", "qzcaptain")
        return {"markdown": f"# Marlock\n\n{passage}\n\n# Qzcaptain pay\n\n{passage}"}

    add(
        team_vault,
        "ferry.md",
        "# Ferry notes\n\nZorvane sails to Marlock. Zorvane is old.\n",
        read=passing_mention,
    )
    assert "Marlock" not in team_vault.titles()
    add(team_vault, "pay.md", PAY, "--access", "hr", write=start_pages)
    assert {"Marlock", "Qzcaptain pay"} < {
        page["title"] for page in team_vault("pages", "--user", "hal")["pages"]
    }
    assert not re.search(
        "Qz|/Marlock", team_vault("pages", "--user", "bo").stdout + seen_by(team_vault, "bo")
    )

    town = "# Town\n\nMarlock is a harbour town. Marlock has a lighthouse. Marlock is old.\n"
    add(team_vault, "town.md", town, read=file_under("Marlock"))
    assert "Marlock is a harbour town.[^" in seen_by(team_vault, "bo", "Marlock")
    assert not re.search(MARKER, seen_by(team_vault, "bo", "Marlock"), re.IGNORECASE)


def test_what_only_a_groups_writer_has_seen_is_still_new_to_the_shared_page(team_vault):
    add(team_vault, "ferry.md", FERRY)
    add(team_vault, "pay.md", PAY, "--access", "hr")
    paint = team_vault.source("paint.md", "# Paint\n\nZorvane is blue.\n")
    bonus = team_vault.source("pay.md", f"{PAY}\nZorvane pays a qzbonus.\n")
    team_vault("ingest", paint, bonus, "--model", "agent", status=3)
    write_with_search = scripted.writing({}, more={"search": ["blue"]})
    while task := team_vault("tasks", "next")["task"]:
        if task["kind"] == "write" and "qzbonus" not in str(task["input"]):
            team_vault("tasks", "skip", task["id"])
        else:
            reply = scripted.reply(task, read=READ, write=write_with_search)
            team_vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(reply))
    assert "qzbonus.[^" in seen_by(team_vault, "hal")
    assert "“Zorvane is blue.”" in seen_by(team_vault, "bo")


def test_closing_a_source_takes_the_tags_and_headings_that_were_written_with_it_in_sight(team_vault):
    add(team_vault, "ferry.md", FERRY)
    tags = [{"page": "Zorvane", "tags": ["qzpay"]}]
    add(team_vault, "pay.md", PAY, write={"markdown": "", "tags": tags})
    team_vault("access", "close", "pay.md", "hr")
    assert not re.search(MARKER, seen_by(team_vault, "bo"), re.IGNORECASE)

    team_vault("access", "open", "pay.md")
    write_under_heading = on_page(
        "Zorvane", lambda task_input: ["## Qzcaptain", say(task_input, "Zorvane is blue.", "blue")]
    )
    add(
        team_vault,
        "pay.md",
        f"{PAY}\nZorvane pays a qzbonus.\n",
        team_vault.source("b.md", "Zorvane is blue."),
        write=write_under_heading,
    )
    assert "## Qzcaptain" in seen_by(team_vault, "bo")
    team_vault("access", "close", "pay.md", "hr")
    assert not re.search(MARKER, seen_by(team_vault, "bo"), re.IGNORECASE)
    assert "“Zorvane is blue.”" in seen_by(team_vault, "bo")


def test_a_persons_text_in_a_closed_passages_code_or_footnote_is_closed(team_vault):
    page = WrittenPage(team_vault)
    page.edit("motor.start(choke=True)", "motor.start(choke=False)")
    page.edit('motor = connect("port")\n', 'motor = connect("port")\n# qzcomment\n')
    page.edit("engine.start(choke=True)", "engine.start(choke=True)  # qzsic")
    page.edit("The tender burns petrol.”\n", "The tender burns petrol.”\n    So says the qzmate.\n")
    page.edit("## Boats", "## Boats and qzrafts")
    page.edit("| Ferry |", "| Qzraft | two | none |\n| Ferry |")
    page.edit("Zorvane is a ferry on", "My own remark.\n\nZorvane is a ferry on")
    team_vault("access", "close", "guide.md", "hr")
    assert len(re.findall(f"choke=False|{MARKER}", seen_by(team_vault, "hal"), re.IGNORECASE)) == 6
    assert not re.search(f"choke|{MARKER}", seen_by(team_vault, "bo"), re.IGNORECASE)
    assert "My own remark." in seen_by(team_vault, "bo")
    assert not re.search(f"choke|{MARKER}", json.dumps(page.add_source()), re.IGNORECASE)


def test_a_note_after_closed_code_is_closed_though_its_section_is_open(team_vault):
    add(team_vault, "ferry.md", FERRY)
    example = scripted.writing({"Zorvane": "Pay is worked out so: [~{qzcaptain}]\n\n```\npay()\n```"})
    add(team_vault, "pay.md", PAY, "--access", "hr", write=example)
    path = path_of(team_vault, "Zorvane")
    team_vault.write(path, team_vault.read(path).replace("pay()\n", "pay()\nqzdouble()\n"))
    team_vault("rebuild")
    assert "qzdouble" in seen_by(team_vault, "hal")
    assert "qzdouble" not in seen_by(team_vault, "bo")


def test_an_edit_of_open_code_shows_on_a_page_that_has_closed_passages_too(team_vault):
    page = WrittenPage(team_vault)
    page.edit("motor.start(choke=True)", "motor.start(choke=False)")
    add(team_vault, "pay.md", PAY, "--access", "hr")
    assert "motor.start(choke=False)" in seen_by(team_vault, "bo")


def test_a_page_whose_task_failed_is_reported_by_its_open_name(team_vault, tmp_path):
    secret = team_vault.source(
        "secret.md", "Qzname, also called Zorvane, is a ferry. Qzname hides rum. Qzname is old."
    )
    team_vault("config", "model.read", "agent")
    team_vault("ingest", secret, "--access", "hr", status=3)
    scripted.answer_all(team_vault)
    (tmp_path / "replies").write_text('{"write": {"markdown": ["malformed"]}}')
    wiki = Wiki(team_vault.root, user="bo", model=scripted.model(replies=tmp_path / "replies"))

    failed = {failure.page for failure in wiki.ingest(Upload("ferry.md", FERRY.encode())).failed_pages}

    assert "wiki/concepts/Zorvane.md" in failed
    assert "Qzname" not in str(failed)
