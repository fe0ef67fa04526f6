"""The audit log: its entries, its filters and exports, and what `verify` finds in a changed ledger."""

import csv
import io
import json
import os
import shutil

import httpx2
from filelock import FileLock

from support import scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, commits
from support.web_server import serving


def kinds(vault, *filters):
    return [entry["kind"] for entry in vault("audit", *filters)["entries"]]


def test_each_kind_of_write_is_an_entry(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    assert vault("audit")["entries"][-1]["models"] == ["agent"]
    commands = [
        ("users", "add", "ana", "--role", "admin"),
        ("users", "token", "ana"),
        ("hosts", "allow", "example.org"),
        ("access", "close", "fuel", "hr"),
        ("query", "What fuel does Zorvane run on?", "--save"),
        ("compare", "fuel", "ferry"),
        ("remember", "Zorvane is late on Mondays."),
        ("rename", "Zorvane", "Old Zorvane"),
        ("mark", "fuel", "--less-trusted"),
        ("undo",),
        ("remove", "fuel.md"),
        ("remove", "ferry.md", "--erase"),
    ]
    for command in commands:
        head = vault("audit", "--head")["head"]
        has_user = command is not commands[0]  # The first command adds her.
        options = ["--user", "ana"] if has_user else []
        vault(*command, *options)
        last_entry = vault("audit")["entries"][-1]
        assert last_entry["parents"] == [head], command
        assert last_entry["by"] == "ana" or not has_user
        assert last_entry["what"], command
    assert len(kinds(vault)) == len(commits(vault))


def test_the_log_is_filtered_and_exported(vault):
    vault.git("config", "user.name", '=HYPERLINK("x"), Zoë')
    vault.add("ferry.md", FERRY)
    vault("users", "add", "ana", "--role", "admin")
    vault("users", "add", "ben")
    vault.add("fuel.md", FUEL)
    vault("remove", "fuel.md", "--user", "ana")
    cases = {
        ("--by", "Ana"): ["remove"],
        ("--kind", "init", "--kind", "remove"): ["init", "remove"],
        ("--source", "fuel.md"): ["ingest", "remove"],
        ("--source", "ferry.md", "--until", "today", "--since", "1d"): ["ingest"],
        ("--page", "Zorvane", "--by", "ana"): ["remove"],
        ("--until", "2001-12"): [],
        ("--since", "2999"): [],
    }
    for filters, expected_kinds in cases.items():
        assert kinds(vault, *filters) == expected_kinds, filters
    assert vault("audit", "--since", "soon", status=2)["error"]["code"] == "bad-date"
    assert vault("audit", "--user", "ben", status=2)["error"]["code"] == "forbidden"
    lines = vault.plain("audit", "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == vault("audit")["entries"]
    rows = list(csv.DictReader(io.StringIO(vault.plain("audit", "--format", "csv").stdout)))
    assert (len(rows), rows[1]["by"]) == (len(lines), '\'=HYPERLINK("x"), Zoë')


def test_verify_finds_each_changed_missing_added_or_swapped_file(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    for berths in (120, 150):
        vault.add(
            f"{berths}.md", f"# Survey {berths}\n\nMarlock is a port. Marlock has {berths} berths today.\n"
        )
    vault("mark", "fuel", "--less-trusted")
    files = vault.files("ledger", "raw/_versions")
    file_by_folder = {path.split("/")[1]: vault.root / path for path in files}
    ledger_folders = {"sources", "replies", "decisions", "changes", "undo", "operations", "heads"}
    assert ledger_folders < file_by_folder.keys()
    for file in file_by_folder.values():
        data = file.read_bytes()
        file.write_bytes(data + b" ")
        assert not vault("verify", status=1)["ok"], file
        if file.name != "format.json":
            file.unlink()
            assert not vault("verify", status=1)["ok"], file
        file.write_bytes(data)
        for added in (file.with_stem("aaaaaaaaaa"), file.with_name("extra.txt")):
            if "ledger" in file.parts:
                added.write_bytes(data)
                assert vault("verify", status=None).status, added
                added.unlink()
    vault("verify")
    entries = vault("audit")["entries"]
    first_file = next(vault.root.glob(f"ledger/*/*/{entries[1]['id']}.json"))
    second_file = next(vault.root.glob(f"ledger/*/*/{entries[2]['id']}.json"))
    first_data = first_file.read_bytes()
    first_file.write_bytes(second_file.read_bytes())
    second_file.write_bytes(first_data)
    assert len(vault("verify", status=1)["problems"]) >= 2


def test_a_kept_head_shows_a_chain_that_was_cut_and_continued(vault, tmp_path):
    vault.add("ferry.md", FERRY)
    early_head = vault("audit")["head"]
    forged = Driver(shutil.copytree(vault.root, tmp_path / "forged"))
    vault.add("fuel.md", FUEL)
    head = vault.plain("audit", "--head").stdout
    vault("verify", "--head", early_head)
    vault("verify", "--head", head.upper())
    forged.add("fuel.md", FUEL.replace("diesel", "solar"))
    forged("verify")
    assert "kept head" in forged("verify", "--head", head, status=1)["problems"][0]["message"]
    assert vault("verify", "--head", "", status=2)["error"]["code"] == "bad-head"


def test_the_server_logs_reads_while_a_writer_has_the_lock(vault):
    vault.add("qzfile.md", "# Qztitle\n\nZorvane hides qzword under the deck.\n")
    authorization = {"Authorization": f"Bearer {vault('users', 'add', 'ana')['token']}"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "search", "arguments": {"query": "deck", "password": "hunter2"}}
    with serving(vault, os.environ, "--log-reads") as server, FileLock(vault.root / ".citewiki/lock"):
        assert (
            server.http.get("/api/search", params={"q": "qzword"}, headers=authorization).status_code == 200
        )
    with vault.spawn("mcp", "--http", "--port", 0, "--log-reads", "--json") as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            headers = authorization | {"Accept": "application/json, text/event-stream"}
            httpx2.post(url, json=call, headers=headers, timeout=120, trust_env=False)
        finally:
            process.kill()
    mcp_entry = "POST /mcp method: tools/call name: search query: deck (200)"
    audit_of_reads = ("audit", "--kind", "read", "--by", "ana")
    assert [entry["what"] for entry in vault(*audit_of_reads)["entries"]] == [
        "GET /api/search q: qzword (200)",
        mcp_entry,
    ]
    vault("remove", "qzfile.md", "--erase")
    assert [entry["what"] for entry in vault(*audit_of_reads)["entries"]] == ["(erased) (200)", mcp_entry]


def test_verify_finds_an_edit_that_a_later_commit_wrote_over(vault):
    vault.add("ferry.md", FERRY)
    (path,) = vault.files("ledger/sources")
    vault.write(path, vault.read(path).replace("Zorvane", "Zorvine", 1))
    vault("access", "close", "ferry.md", "hr")
    assert vault("audit")["entries"][-1]["what"].startswith("closed to hr: 1")
    vault("remove", "ferry.md")
    (problem,) = vault("verify", status=1)["problems"]
    assert "edited before the access" in problem["message"]
    vault("verify", "--since", "2999")
