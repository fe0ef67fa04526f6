"""Outside a vault, only what this user named on this machine is followed. The sources are fiction."""

import json
import os
import re
import shlex
import shutil

import pytest

from support import scripted
from support.cli_driver import Driver

OLD = "# Ferry\n\nZorvane carries 120 passengers.\n"
NEW = "# Ferry\n\nZorvane carries qzprivate passengers.\n"


def clone(vault):
    vault.git("clone", "--quiet", ".", "../cloned")
    return Driver(vault.root.with_name("cloned"))


def without_record(vault):
    """The vault as another machine has it, or a release that kept no record of what was named."""
    shutil.rmtree(os.environ["XDG_CONFIG_HOME"], ignore_errors=True)
    return vault


def has_read(vault):
    return any(b"qzprivate" in data for data in vault.files("text", "wiki", "raw/_versions").values())


def commands_in(messages):
    return [shlex.split(command) for command in re.findall(r"`citewiki (.*?)`", " ".join(messages))]


def edit_source_record(vault, edit):
    (file,) = vault.root.glob("ledger/sources/*/*.json")
    record = json.loads(file.read_bytes())
    edit(record["source"])
    file.write_text(json.dumps(record), encoding="utf-8")
    shutil.rmtree(vault.root / ".citewiki")


@pytest.mark.parametrize("receive", [clone, without_record])
def test_refresh_lists_what_was_not_named_with_the_command_that_allows_it(vault, site, tmp_path, receive):
    vault(
        "ingest", vault.source("C# it's.md", OLD), site.serve("/ferry.md", OLD + "\nMore.", "text/markdown")
    )
    vault.source("C# it's.md", NEW)
    site.serve("/ferry.md", NEW + "\nMore.", "text/markdown")
    site.asked.clear()
    other, log = receive(vault), tmp_path / "tasks"

    warnings = other("refresh", "--model", scripted.model(log=log))["warnings"]
    findings = other("lint", status=None)["findings"]
    other("status")
    other("ingest")

    assert site.asked == []
    assert not has_read(other) and "qzprivate" not in log.read_text()
    assert "changed-original" not in str(findings)
    commands = commands_in(warning for warning in warnings if "not named" in warning)
    assert len(commands) == 2
    for command in commands:
        other(*command)
    assert sum(b"qzprivate" in data for data in other.files("text").values()) == 2
    assert "not named" not in str(other("refresh")["warnings"])


def test_a_folder_allows_the_sources_that_came_from_it_and_nothing_else(vault):
    vault("ingest", vault.source("notes/ferry.md", OLD), vault.source("notes-2/tug.md", "The Tern is a tug."))
    vault.source("notes/ferry.md", OLD.replace("120", "150"))
    vault.source("notes/diary.md", NEW)
    vault.source("notes-2/tug.md", NEW)
    without_record(vault)("refresh", "--allow", vault.inbox / "notes")
    assert "150" in vault.read("text/ferry.md")
    assert not has_read(vault)
    assert vault("refresh", "--allow", vault.inbox / "other", status=2)["error"]["code"] == "not-found"


def test_a_user_of_the_server_allows_nothing(vault):
    vault.add("ferry.md", OLD)
    without_record(vault)("users", "add", "ana", "--role", "admin")
    assert vault("refresh", "--allow", vault.inbox, "--user", "ana", status=2)["error"]["code"] == "forbidden"


@pytest.mark.parametrize("way", ["absolute", "relative", "link", "linked folder"])
def test_a_ledger_cannot_point_beside_what_was_named(vault, way):
    vault.source("ferry.md", OLD)
    vault("ingest", vault.inbox)
    diary = vault.source("diary.md", NEW)
    (vault.root / "raw/link.md").symlink_to(diary)
    (vault.root / "raw/door").symlink_to(vault.inbox)
    origins = {
        "absolute": str(diary),
        "relative": f"raw/../../{vault.inbox.name}/diary.md",
        "link": "raw/link.md",
        "linked folder": "raw/door/diary.md",
    }
    edit_source_record(vault, lambda source: source.update(origin=origins[way]))

    assert "not named" in str(vault("refresh")["warnings"])
    vault("ingest")
    assert not has_read(vault)


def test_a_layout_cannot_lead_a_bare_ingest_or_watch_outside(vault, site):
    vault.source("diary.md", NEW)
    (vault.root / "papers").symlink_to(vault.inbox)
    vault.write("links.txt", site.serve("/ferry.md", NEW, "text/markdown"))
    vault.write("ledger/layout.json", json.dumps({"sources": ["raw", "papers", "links.txt"]}))

    skipped = {entry["origin"]: entry["reason"] for entry in vault("ingest")["skipped"]}

    assert skipped.keys() == {"papers", f"{site.root}/ferry.md"}
    assert vault("watch", status=2)["error"]["code"] == "cannot-watch"
    assert site.asked == [] and not has_read(vault)
    vault(*commands_in([skipped["papers"]])[0])
    vault.source("tug.md", "The Tern is a tug.")
    assert vault("ingest").json["sources"][-1]["state"] == "added"


def test_a_dry_run_allows_nothing(vault):
    vault.add("ferry.md", OLD)
    without_record(vault).add("ferry.md", NEW, "--dry-run")
    vault("refresh")
    assert not has_read(vault)


def test_lint_reads_no_page_that_the_ledger_puts_outside(vault):
    vault.add("ferry.md", OLD)
    vault.source("diary.md", "See [[qzprivate]].")
    for file in vault.root.glob("ledger/pages/*/*.json"):
        record = file.read_text(encoding="utf-8")
        moved = record.replace("wiki/entities/Zorvane.md", f"../{vault.inbox.name}/diary.md")
        file.write_text(moved, encoding="utf-8")
    shutil.rmtree(vault.root / ".citewiki")
    assert "leads out of the vault" in vault("lint", status=2)["error"]["message"]
