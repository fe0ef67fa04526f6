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
    return [own["kind"] for own in vault("audit", *filters)["entries"]]


def test_each_kind_of_write_is_an_entry(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    assert vault("audit")["entries"][-1]["models"] == ["agent"]
    writes = [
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
    for write in writes:
        head = vault("audit", "--head")["head"]
        vault(*write, *["--user", "ana"] * (write is not writes[0]))
        last = vault("audit")["entries"][-1]
        assert last["parents"] == [head], write
        assert last["by"] == "ana" or write is writes[0]
        assert last["what"], write
    assert len(kinds(vault)) == len(commits(vault))


def test_filters_and_exports(vault):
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
    assert {filters: kinds(vault, *filters) for filters in cases} == cases
    assert vault("audit", "--since", "soon", status=2)["error"]["code"] == "bad-date"
    assert vault("audit", "--user", "ben", status=2)["error"]["code"] == "forbidden"
    lines = vault.plain("audit", "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == vault("audit")["entries"]
    rows = list(csv.DictReader(io.StringIO(vault.plain("audit", "--format", "csv").stdout)))
    assert (len(rows), rows[1]["by"]) == (len(lines), '\'=HYPERLINK("x"), Zoë')


def test_verify_finds_each_flip(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    for seats in (120, 150):
        vault.add(
            f"{seats}.md", f"# Survey {seats}\n\nMarlock is a port. Marlock has {seats} berths today.\n"
        )
    vault("mark", "fuel", "--less-trusted")
    files = vault.files("ledger", "raw/_versions")
    one_a_shelf = {path.split("/")[1]: vault.root / path for path in files}
    assert {"sources", "replies", "decisions", "changes", "undo", "operations", "heads"} < one_a_shelf.keys()
    for file in one_a_shelf.values():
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
    first, second = (
        next(vault.root.glob(f"ledger/*/*/{e['id']}.json")) for e in vault("audit")["entries"][1:3]
    )
    one, other = first.read_bytes(), second.read_bytes()
    first.write_bytes(other)
    second.write_bytes(one)
    assert len(vault("verify", status=1)["problems"]) >= 2


def test_a_kept_head_shows_a_chain_that_was_cut_and_continued(vault, tmp_path):
    vault.add("ferry.md", FERRY)
    early, forged = vault("audit")["head"], Driver(shutil.copytree(vault.root, tmp_path / "forged"))
    vault.add("fuel.md", FUEL)
    head = vault.plain("audit", "--head").stdout
    vault("verify", "--head", early)
    vault("verify", "--head", head.upper())
    forged.add("fuel.md", FUEL.replace("diesel", "solar"))
    forged("verify")
    assert "kept head" in forged("verify", "--head", head, status=1)["problems"][0]["message"]
    assert vault("verify", "--head", "", status=2)["error"]["code"] == "bad-head"


def test_the_server_logs_reads_while_a_writer_has_the_lock(vault):
    vault.add("qzfile.md", "# Qztitle\n\nZorvane hides qzword under the deck.\n")
    signed = {"Authorization": f"Bearer {vault('users', 'add', 'ana')['token']}"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "search", "arguments": {"query": "deck", "password": "hunter2"}}
    with serving(vault, os.environ, "--log-reads") as server, FileLock(vault.root / ".citewiki/lock"):
        assert server.http.get("/api/search", params={"q": "qzword"}, headers=signed).status_code == 200
    with vault.spawn("mcp", "--http", "--port", 0, "--log-reads", "--json") as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            headers = signed | {"Accept": "application/json, text/event-stream"}
            httpx2.post(url, json=call, headers=headers, timeout=120, trust_env=False)
        finally:
            process.kill()
    mcp = "POST /mcp method: tools/call name: search query: deck (200)"
    asked = ("audit", "--kind", "read", "--by", "ana")
    assert [own["what"] for own in vault(*asked)["entries"]] == ["GET /api/search q: qzword (200)", mcp]
    vault("remove", "qzfile.md", "--erase")
    assert [own["what"] for own in vault(*asked)["entries"]] == ["(erased) (200)", mcp]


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
