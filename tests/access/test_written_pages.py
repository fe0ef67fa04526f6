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
def firm(new_vault):
    vault = new_vault("--no-git")
    vault("users", "add", "bo", "--role", "contributor")
    vault("users", "add", "hal", "--role", "reader", "--group", "hr")
    return vault


def seen_by(vault, user, page="Zorvane"):
    return vault("show", page, "--user", user)["markdown"]


def add(vault, name, text, *options, read=READ, **overrides):
    return scripted.ingest(vault, vault.source(name, text), *options, read=read, **overrides)


def sent_to_writers(tasks):
    """With what their judges got. A group's `reconcile` task may rightly see its closed quotes."""
    return json.dumps([task["input"] for task in tasks if task["kind"] in ("write", "check")])


def test_a_groups_writer_changes_no_shared_passage_and_the_shared_writer_sees_none_of_the_groups(firm):
    add(firm, "ferry.md", FERRY)
    shared = seen_by(firm, "bo")
    closed = "Zorvane pays well. [@{qzcaptain}]\n\n## Qzwages\n\nThe qzcaptain is paid well. [@{qzcaptain}]"

    def replacing(given):
        return {"markdown": f"# Zorvane [replace]\n\n{scripted.resolved(given, closed)}"}

    add(firm, "pay.md", PAY, "--access", "hr", write=replacing)
    assert seen_by(firm, "bo").partition("# Zorvane")[2] == shared.partition("# Zorvane")[2]
    assert "forty passengers.[^" in seen_by(firm, "hal")

    def anew(given):
        return {"markdown": f"# Zorvane [replace]\n\n{say(given, 'Zorvane is blue.', 'blue')}"}

    tasks = add(firm, "paint.md", "Zorvane is blue.", write=anew)
    assert not re.search(f"{MARKER}|pays", sent_to_writers(tasks), re.IGNORECASE)
    assert "## Qzwages\n\nThe qzcaptain is paid well.[^" in seen_by(firm, "hal")
    assert "Zorvane is blue.[^" in seen_by(firm, "bo")
    assert_sound(firm)


def test_a_closed_sources_key_is_as_good_as_none(firm):
    (given, *_) = [
        task["input"] for task in add(firm, "pay.md", PAY, "--access", "hr") if task["kind"] == "write"
    ]
    key = given["sources"][0]["key"]
    write = scripted.writing(
        {"Zorvane": f"Zorvane pays well. [@{key}:1]\n\nZorvane pays. [@{key[:-4]}aaaa:1]"},
        more={"search": ["pays well"], "read": [key]},
    )
    tasks = add(firm, "ferry.md", FERRY, write=write)
    (repair,) = (task["input"] for task in tasks if "problems" in task["input"])
    assert all(problem["reason"].startswith("no source has the key") for problem in repair["problems"])
    assert "qzcaptain" not in sent_to_writers(tasks)
    assert "pays" not in seen_by(firm, "bo")


def test_a_page_that_a_groups_writer_started_is_closed_and_an_open_source_can_still_fill_it(firm):
    def passing_mention(given):
        subjects = [{"name": "Zorvane"}, {"name": "Marlock", "main": False}]
        return {"subjects": subjects, "claims": [{"sentences": [1], "about": ["Zorvane", "Marlock"]}]}

    def starting(given):
        passage = say(given, "Zorvane pays its qzcaptain well.", "qzcaptain")
        return {"markdown": f"# Marlock\n\n{passage}\n\n# Qzcaptain pay\n\n{passage}"}

    add(
        firm, "ferry.md", "# Ferry notes\n\nZorvane sails to Marlock. Zorvane is old.\n", read=passing_mention
    )
    assert "Marlock" not in firm.titles()
    add(firm, "pay.md", PAY, "--access", "hr", write=starting)
    assert {"Marlock", "Qzcaptain pay"} < {page["title"] for page in firm("pages", "--user", "hal")["pages"]}
    assert not re.search("Qz|/Marlock", firm("pages", "--user", "bo").stdout + seen_by(firm, "bo"))

    town = "# Town\n\nMarlock is a harbour town. Marlock has a lighthouse. Marlock is old.\n"
    add(firm, "town.md", town, read=file_under("Marlock"))
    assert "Marlock is a harbour town.[^" in seen_by(firm, "bo", "Marlock")
    assert not re.search(MARKER, seen_by(firm, "bo", "Marlock"), re.IGNORECASE)


def test_what_only_a_groups_writer_has_seen_is_still_new_to_the_shared_page(firm):
    add(firm, "ferry.md", FERRY)
    add(firm, "pay.md", PAY, "--access", "hr")
    paint = firm.source("paint.md", "# Paint\n\nZorvane is blue.\n")
    bonus = firm.source("pay.md", f"{PAY}\nZorvane pays a qzbonus.\n")
    firm("ingest", paint, bonus, "--model", "agent", status=3)
    searching = scripted.writing({}, more={"search": ["blue"]})
    while task := firm("tasks", "next")["task"]:
        if task["kind"] == "write" and "qzbonus" not in str(task["input"]):
            firm("tasks", "skip", task["id"])
        else:
            reply = scripted.reply(task, read=READ, write=searching)
            firm.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(reply))
    assert "qzbonus.[^" in seen_by(firm, "hal")
    assert "“Zorvane is blue.”" in seen_by(firm, "bo")


def test_closing_a_source_takes_the_tags_and_headings_that_were_written_with_it_in_sight(firm):
    add(firm, "ferry.md", FERRY)
    tags = [{"page": "Zorvane", "tags": ["qzpay"]}]
    add(firm, "pay.md", PAY, write={"markdown": "", "tags": tags})
    firm("access", "close", "pay.md", "hr")
    assert not re.search(MARKER, seen_by(firm, "bo"), re.IGNORECASE)

    firm("access", "open", "pay.md")
    moving = on_page("Zorvane", lambda given: ["## Qzcaptain", say(given, "Zorvane is blue.", "blue")])
    add(
        firm,
        "pay.md",
        f"{PAY}\nZorvane pays a qzbonus.\n",
        firm.source("b.md", "Zorvane is blue."),
        write=moving,
    )
    assert "## Qzcaptain" in seen_by(firm, "bo")
    firm("access", "close", "pay.md", "hr")
    assert not re.search(MARKER, seen_by(firm, "bo"), re.IGNORECASE)
    assert "“Zorvane is blue.”" in seen_by(firm, "bo")


def test_a_persons_text_in_a_closed_passages_code_or_footnote_is_closed(firm):
    page = WrittenPage(firm)
    page.edit("motor.start(choke=True)", "motor.start(choke=False)")
    page.edit('motor = connect("port")\n', 'motor = connect("port")\n# qzcomment\n')
    page.edit("engine.start(choke=True)", "engine.start(choke=True)  # qzsic")
    page.edit("The tender burns petrol.”\n", "The tender burns petrol.”\n    So says the qzmate.\n")
    page.edit("## Boats", "## Boats and qzrafts")
    page.edit("| Ferry |", "| Qzraft | two | none |\n| Ferry |")
    page.edit("Zorvane is a ferry on", "My own remark.\n\nZorvane is a ferry on")
    firm("access", "close", "guide.md", "hr")
    assert len(re.findall(f"choke=False|{MARKER}", seen_by(firm, "hal"), re.IGNORECASE)) == 6
    assert not re.search(f"choke|{MARKER}", seen_by(firm, "bo"), re.IGNORECASE)
    assert "My own remark." in seen_by(firm, "bo")
    assert not re.search(f"choke|{MARKER}", json.dumps(page.add_source()), re.IGNORECASE)


def test_a_note_after_closed_code_is_closed_though_its_section_is_open(firm):
    add(firm, "ferry.md", FERRY)
    example = scripted.writing({"Zorvane": "Pay is worked out so: [~{qzcaptain}]\n\n```\npay()\n```"})
    add(firm, "pay.md", PAY, "--access", "hr", write=example)
    path = path_of(firm, "Zorvane")
    firm.write(path, firm.read(path).replace("pay()\n", "pay()\nqzdouble()\n"))
    firm("rebuild")
    assert "qzdouble" in seen_by(firm, "hal")
    assert "qzdouble" not in seen_by(firm, "bo")


def test_an_edit_of_open_code_shows_on_a_page_that_has_closed_passages_too(firm):
    page = WrittenPage(firm)
    page.edit("motor.start(choke=True)", "motor.start(choke=False)")
    add(firm, "pay.md", PAY, "--access", "hr")
    assert "motor.start(choke=False)" in seen_by(firm, "bo")


def test_a_page_whose_task_failed_is_reported_by_its_open_name(firm, tmp_path):
    secret = firm.source(
        "secret.md", "Qzname, also called Zorvane, is a ferry. Qzname hides rum. Qzname is old."
    )
    firm("config", "model.read", "agent")
    firm("ingest", secret, "--access", "hr", status=3)
    scripted.answer_all(firm)
    (tmp_path / "replies").write_text('{"write": {"markdown": ["malformed"]}}')
    wiki = Wiki(firm.root, user="bo", model=scripted.model(replies=tmp_path / "replies"))

    failed = {failure.page for failure in wiki.ingest(Upload("ferry.md", FERRY.encode())).failed_pages}

    assert "wiki/concepts/Zorvane.md" in failed
    assert "Qzname" not in str(failed)
