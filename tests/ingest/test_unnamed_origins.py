"""Outside a vault, only what this user named on this machine is followed. The sources are fiction."""

import json
import os
import re
import shlex
import shutil

import pytest

from support import scripted
from support.cli_driver import Driver

OLD_TEXT = "# Ferry\n\nZorvane carries 120 passengers.\n"
PRIVATE_TEXT = "# Ferry\n\nZorvane carries qzprivate passengers.\n"


def clone(vault):
    vault.git("clone", "--quiet", ".", "../cloned")
    return Driver(vault.root.with_name("cloned"))


def forget_named_origins(vault):
    """Return the vault as another machine has it, or a release that kept no record of what was named."""
    shutil.rmtree(os.environ["XDG_CONFIG_HOME"], ignore_errors=True)
    return vault


def holds_private_text(vault):
    return any(b"qzprivate" in data for data in vault.files("text", "wiki", "raw/_versions").values())


def commands_in(messages):
    return [shlex.split(command) for command in re.findall(r"`citewiki (.*?)`", " ".join(messages))]


def edit_source_record(vault, edit):
    (file,) = vault.root.glob("ledger/sources/*/*.json")
    record = json.loads(file.read_bytes())
    edit(record["source"])
    file.write_text(json.dumps(record), encoding="utf-8")
    shutil.rmtree(vault.root / ".citewiki")


@pytest.mark.parametrize("receive", [clone, forget_named_origins])
def test_refresh_lists_what_was_not_named_with_the_command_that_allows_it(vault, site, tmp_path, receive):
    vault(
        "ingest",
        vault.source("C# it's.md", OLD_TEXT),
        site.serve("/ferry.md", OLD_TEXT + "\nMore.", "text/markdown"),
    )
    vault.source("C# it's.md", PRIVATE_TEXT)
    site.serve("/ferry.md", PRIVATE_TEXT + "\nMore.", "text/markdown")
    site.requested_paths.clear()
    received_vault = receive(vault)
    log = tmp_path / "tasks"

    warnings = received_vault("refresh", "--model", scripted.model(log=log))["warnings"]
    findings = received_vault("lint", status=None)["findings"]
    received_vault("status")
    received_vault("ingest")

    assert site.requested_paths == []
    assert not holds_private_text(received_vault) and "qzprivate" not in log.read_text()
    assert "changed-original" not in str(findings)
    commands = commands_in(warning for warning in warnings if "not named" in warning)
    assert len(commands) == 2
    for command in commands:
        received_vault(*command)
    assert sum(b"qzprivate" in data for data in received_vault.files("text").values()) == 2
    assert "not named" not in str(received_vault("refresh")["warnings"])


def test_a_folder_allows_the_sources_that_came_from_it_and_nothing_else(vault):
    vault(
        "ingest",
        vault.source("notes/ferry.md", OLD_TEXT),
        vault.source("notes-2/tug.md", "The Tern is a tug."),
    )
    vault.source("notes/ferry.md", OLD_TEXT.replace("120", "150"))
    vault.source("notes/diary.md", PRIVATE_TEXT)
    vault.source("notes-2/tug.md", PRIVATE_TEXT)
    forget_named_origins(vault)("refresh", "--allow", vault.inbox / "notes")
    assert "150" in vault.read("text/ferry.md")
    assert not holds_private_text(vault)
    assert vault("refresh", "--allow", vault.inbox / "other", status=2)["error"]["code"] == "not-found"


def test_a_user_of_the_server_allows_nothing(vault):
    vault.add("ferry.md", OLD_TEXT)
    forget_named_origins(vault)("users", "add", "ana", "--role", "admin")
    assert vault("refresh", "--allow", vault.inbox, "--user", "ana", status=2)["error"]["code"] == "forbidden"


@pytest.mark.parametrize("way", ["absolute", "relative", "link", "linked folder"])
def test_a_ledger_cannot_point_beside_what_was_named(vault, way):
    vault.source("ferry.md", OLD_TEXT)
    vault("ingest", vault.inbox)
    diary = vault.source("diary.md", PRIVATE_TEXT)
    (vault.root / "raw/link.md").symlink_to(diary)
    (vault.root / "raw/linked").symlink_to(vault.inbox)
    origins = {
        "absolute": str(diary),
        "relative": f"raw/../../{vault.inbox.name}/diary.md",
        "link": "raw/link.md",
        "linked folder": "raw/linked/diary.md",
    }
    edit_source_record(vault, lambda source: source.update(origin=origins[way]))

    assert "not named" in str(vault("refresh")["warnings"])
    vault("ingest")
    assert not holds_private_text(vault)


def test_a_layout_cannot_lead_a_bare_ingest_or_watch_outside(vault, site):
    vault.source("diary.md", PRIVATE_TEXT)
    (vault.root / "papers").symlink_to(vault.inbox)
    vault.write("links.txt", site.serve("/ferry.md", PRIVATE_TEXT, "text/markdown"))
    vault.write("ledger/layout.json", json.dumps({"sources": ["raw", "papers", "links.txt"]}))

    skipped = {entry["origin"]: entry["reason"] for entry in vault("ingest")["skipped"]}

    assert skipped.keys() == {"papers", f"{site.root}/ferry.md"}
    assert vault("watch", status=2)["error"]["code"] == "cannot-watch"
    assert site.requested_paths == [] and not holds_private_text(vault)
    vault(*commands_in([skipped["papers"]])[0])
    vault.source("tug.md", "The Tern is a tug.")
    assert vault("ingest").json["sources"][-1]["state"] == "added"


def test_a_dry_run_allows_nothing(vault):
    vault.add("ferry.md", OLD_TEXT)
    forget_named_origins(vault).add("ferry.md", PRIVATE_TEXT, "--dry-run")
    vault("refresh")
    assert not holds_private_text(vault)


def test_lint_reads_no_page_that_the_ledger_puts_outside(vault):
    vault.add("ferry.md", OLD_TEXT)
    vault.source("diary.md", "See [[qzprivate]].")
    for file in vault.root.glob("ledger/pages/*/*.json"):
        record = file.read_text(encoding="utf-8")
        moved = record.replace("wiki/entities/Zorvane.md", f"../{vault.inbox.name}/diary.md")
        file.write_text(moved, encoding="utf-8")
    shutil.rmtree(vault.root / ".citewiki")
    assert "leads out of the vault" in vault("lint", status=2)["error"]["message"]
