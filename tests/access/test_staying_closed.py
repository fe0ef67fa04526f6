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
def team_vault(vault):
    """Bo is in no group."""
    vault("users", "add", "bo", "--role", "reader")
    return vault


def assert_stays_restricted(vault, tmp_path, *paths):
    vault("ingest", *paths, "--model", scripted.model(log=tmp_path / "tasks"))
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "90000" in sent
    assert "olga@example.org" not in sent
    assert vault("search", "earns")["hits"]
    assert vault("search", "earns", "--user", "bo")["hits"] == []


def test_a_source_stays_restricted_after_a_failed_ingest(team_vault, tmp_path):
    team_vault.write("raw/pay.md", PAY)
    failed = team_vault("ingest", *FLAGS, "--model", "command:false", status=None)
    assert [source["state"] for source in failed["sources"]] == ["failed"]
    assert_stays_restricted(team_vault, tmp_path)


def test_a_source_stays_restricted_after_its_tasks_were_cancelled(team_vault, tmp_path):
    team_vault.write("raw/pay.md", PAY)
    team_vault("ingest", *FLAGS, "--model", "agent", status=3)
    team_vault("tasks", "cancel")
    assert_stays_restricted(team_vault, tmp_path)


@pytest.mark.parametrize("removal", [["remove", "raw/pay.md"], ["undo"]])
def test_a_source_stays_restricted_after_it_was_removed(team_vault, tmp_path, removal):
    team_vault.write("raw/pay.md", PAY)
    team_vault("ingest", *FLAGS)
    team_vault(*removal)
    assert_stays_restricted(team_vault, tmp_path, team_vault.root / "raw/pay.md")


def test_a_removed_sources_group_needs_only_the_ledger(team_vault):
    team_vault.write("raw/pay.md", PAY)
    team_vault("ingest", *FLAGS)
    team_vault("remove", "raw/pay.md")
    shutil.rmtree(team_vault.root / ".citewiki")
    team_vault("ingest", team_vault.root / "raw/pay.md")
    assert [source["access"] for source in team_vault("access", "list")["sources"]] == ["hr"]


def test_a_new_message_follows_its_mailbox(team_vault, tmp_path):
    team_vault.write("raw/hr.mbox", mail("Salary"))
    team_vault("ingest", *FLAGS)
    team_vault.write(
        "raw/hr.mbox", mail("Salary") + mail("Dismissal", "Ivo earns 90000 too; olga@example.org knows.")
    )
    assert_stays_restricted(team_vault, tmp_path)


def test_one_closed_message_does_not_close_later_ones(team_vault):
    mailbox = mail("Salary") + mail("Lunch", "We eat at noon.") + mail("Parking", "The yard is shut.")
    team_vault.write("raw/all.mbox", mailbox)
    team_vault("access", "close", team_vault("ingest")["sources"][0]["id"], "hr")
    team_vault.write("raw/all.mbox", mailbox + mail("Picnic", "The Picnic is on Friday."))
    team_vault("ingest")
    assert team_vault("search", "Picnic", "--user", "bo")["hits"]


def test_what_was_opened_stays_open(team_vault):
    team_vault.write("raw/pay.md", PAY)
    team_vault("ingest", *FLAGS)
    team_vault("remove", "raw/pay.md")
    team_vault("undo")
    team_vault("access", "open", "raw/pay.md")
    team_vault.write("raw/pay.md", PAY.replace("90000", "91000"))
    team_vault("ingest")
    assert team_vault("search", "91000", "--user", "bo")["hits"]
