"""A plain `ingest` never opens or unmasks what a person has restricted. The model is scripted."""

import shutil

import pytest

from support import scripted

PAY = "# Pay\n\nOlga Brandt earns 90000 euros. Write to Olga Brandt at olga@example.org today.\n"
FLAGS = ("--access", "hr", "--mask")


def mail(subject, text=None):
    return (
        "From anna@example.org Mon Jan  1 00:00:00 2024\nFrom: Anna <anna@example.org>\n"
        f"Subject: {subject}\nMessage-ID: <{subject}@example.org>\n\n{text or PAY.splitlines()[-1]}\n\n"
    )


@pytest.fixture
def firm(vault):
    vault("users", "add", "bo", "--role", "reader")
    return vault


def assert_stays_restricted(vault, tmp_path, *paths):
    vault("ingest", *paths, "--model", scripted.model(log=tmp_path / "tasks"))
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "90000" in sent
    assert "olga@example.org" not in sent
    assert vault("search", "earns")["hits"]
    assert vault("search", "earns", "--user", "bo")["hits"] == []


def test_after_a_failed_ingest(firm, tmp_path):
    firm.write("raw/pay.md", PAY)
    failed = firm("ingest", *FLAGS, "--model", "command:false", status=None)
    assert [own["state"] for own in failed["sources"]] == ["failed"]
    assert_stays_restricted(firm, tmp_path)


def test_after_its_tasks_were_cancelled(firm, tmp_path):
    firm.write("raw/pay.md", PAY)
    firm("ingest", *FLAGS, "--model", "agent", status=3)
    firm("tasks", "cancel")
    assert_stays_restricted(firm, tmp_path)


@pytest.mark.parametrize("taking_out", [["remove", "raw/pay.md"], ["undo"]])
def test_after_it_was_taken_out(firm, tmp_path, taking_out):
    firm.write("raw/pay.md", PAY)
    firm("ingest", *FLAGS)
    firm(*taking_out)
    assert_stays_restricted(firm, tmp_path, firm.root / "raw/pay.md")


def test_a_removed_sources_group_needs_only_the_ledger(firm):
    firm.write("raw/pay.md", PAY)
    firm("ingest", *FLAGS)
    firm("remove", "raw/pay.md")
    shutil.rmtree(firm.root / ".citewiki")
    firm("ingest", firm.root / "raw/pay.md")
    assert [own["access"] for own in firm("access", "list")["sources"]] == ["hr"]


def test_a_new_message_follows_its_mailbox(firm, tmp_path):
    firm.write("raw/hr.mbox", mail("Salary"))
    firm("ingest", *FLAGS)
    firm.write(
        "raw/hr.mbox", mail("Salary") + mail("Dismissal", "Ivo earns 90000 too; olga@example.org knows.")
    )
    assert_stays_restricted(firm, tmp_path)


def test_one_closed_message_does_not_close_later_ones(firm):
    box = mail("Salary") + mail("Lunch", "We eat at noon.") + mail("Parking", "The yard is shut.")
    firm.write("raw/all.mbox", box)
    firm("access", "close", firm("ingest")["sources"][0]["id"], "hr")
    firm.write("raw/all.mbox", box + mail("Picnic", "The Picnic is on Friday."))
    firm("ingest")
    assert firm("search", "Picnic", "--user", "bo")["hits"]


def test_what_was_opened_stays_open(firm):
    firm.write("raw/pay.md", PAY)
    firm("ingest", *FLAGS)
    firm("remove", "raw/pay.md")
    firm("undo")
    firm("access", "open", "raw/pay.md")
    firm.write("raw/pay.md", PAY.replace("90000", "91000"))
    firm("ingest")
    assert firm("search", "91000", "--user", "bo")["hits"]
