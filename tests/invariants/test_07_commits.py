"""7. A commit happens whole or not at all, and pending work holds no lock."""

import json
import signal
import sqlite3
import subprocess
import sys
import time

import pytest

from support import faults, scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, commits, path_of, states


def contents(vault):
    """The vault without the files whose names are salted or hold the time."""
    audit = ("ledger/operations/", "ledger/heads/", "ledger/changes/", "ledger/undo/")
    return {path: data for path, data in vault.files().items() if not path.startswith(audit)}


def runs(fault, vault, folder, *arguments):
    """A copy of the vault for each write point, with the status and output of the run that it broke."""
    command = [sys.executable, faults.__file__, fault, vault.root, folder, *arguments]
    statuses = json.loads(subprocess.check_output(command).splitlines()[-1])
    return [
        (Driver(folder / str(point)), status, (folder / f"{point}.out").read_text("utf-8"))
        for point, status in enumerate(statuses, 1)
    ]


def wait_until(condition, process):
    for _ in range(2400):
        if condition():
            return
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    pytest.fail("It never happened.")


@pytest.mark.parametrize(
    ("fault", "statuses"), [("kill", {-signal.SIGKILL}), ("full-disk", {0, 2}), ("ctrl-c", {130})]
)
def test_a_fault_at_any_write_point_leaves_all_or_nothing(vault, tmp_path, fault, statuses):
    vault.add("ferry.md", FERRY + "\n# Quillet\n\nQuillet is a tug. Quillet has a green funnel.\n")
    path = path_of(vault, "Zorvane")
    vault.write(path, vault.read(path) + "\nMy remark.\n")
    source = vault.source("ferry.md", FUEL)
    before, history = contents(vault), commits(vault)

    *broken, (whole, _, output) = runs(fault, vault, tmp_path, "ingest", source)

    after, outcomes = contents(whole), {False: [], True: []}
    assert json.loads(output)["pages"]["removed"]
    for copy, status, output in broken:
        assert status in statuses, (copy.root, output)
        assert fault == "kill" or status == 0 or json.loads(output)["error"]["message"]
        if fault == "ctrl-c":
            assert contents(copy) in (before, after), copy.root
        assert copy("verify", status=None)["problems"] == [], copy.root
        landed = contents(copy) == after
        assert landed or contents(copy) == before, copy.root
        assert commits(copy)[landed:] == history, copy.root
        assert copy.git("status", "--porcelain").split() == ([] if landed else ["M", path]), copy.root
        outcomes[landed].append(copy)
    for landed, copies in outcomes.items():
        for copy in (copies[0], copies[-1]):
            assert states(copy("ingest", source)) == {"ferry.md": "unchanged" if landed else "updated"}
            assert contents(copy) == after, copy.root


def test_an_interrupted_init_is_finished_by_the_next(tmp_path):
    (tmp_path / "runs").mkdir()
    *broken, (whole, _, _) = runs("kill", Driver(tmp_path / "empty"), tmp_path / "runs", "init")
    for copy, _, _ in broken[::3]:
        copy("init")
        assert contents(copy) == contents(whole), copy.root
        assert copy.git("status", "--porcelain") == "", copy.root
        assert len(commits(copy)) == 1


def test_a_disk_that_fills_under_the_index_is_an_error_and_changes_nothing(vault, monkeypatch):
    vault.add("ferry.md", FERRY)
    before, connect = contents(vault), sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    crates = "\n\n".join(f"Zorvane carried crate number {n} across the bay." for n in range(200))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        assert "full" in vault.add("crates.md", crates, status=2)["error"]["message"]
    assert contents(vault) == before
    vault.add("crates.md", crates)
    assert_sound(vault)


def test_a_page_that_is_edited_before_a_commit_is_finished_keeps_the_edit(vault, monkeypatch):
    vault.add("ferry.md", FERRY)
    path = path_of(vault, "Zorvane")
    with monkeypatch.context() as patch:
        patch.setattr("citewiki.store.journal.finish", lambda vault: [])
        vault.add("fuel.md", FUEL)
    vault.write(path, vault.read(path) + "\nTyped after the crash.\n")
    vault("status")
    vault("rebuild")
    assert vault.read(path).count("Typed after the crash.") == 1
    assert vault.read(path).count("runs on diesel") == 1
    assert_sound(vault)


def test_six_writers_take_turns(vault):
    texts = [f"# Voyage {n}\n\nZorvane is a ferry that carried {n + 10} sheep.\n" for n in range(6)]
    writers = [vault.spawn("ingest", vault.source(f"{n}.md", text)) for n, text in enumerate(texts)]
    assert [(writer.communicate()[1], writer.returncode)[1] for writer in writers] == [0] * 6
    assert all(f"{n + 10} sheep" in vault.page("Zorvane") for n in range(6))
    assert len(commits(vault)) == 7
    assert vault.read("wiki/log.md").count("] ingest | Voyage") == 6
    assert vault.git("status", "--porcelain") == ""
    assert_sound(vault)


def test_readers_and_writers_go_on_while_a_model_thinks(vault, tmp_path):
    vault.add("ferry.md", FERRY)
    log, go, pages = tmp_path / "tasks", tmp_path / "go", vault.files("wiki")
    slow = vault.spawn(
        "ingest", vault.source("fuel.md", FUEL), "--model", scripted.model(log=log, wait_for=go)
    )
    try:
        wait_until(log.exists, slow)
        assert vault.files("wiki") == pages
        assert vault("search", "passengers")["hits"]
        vault("query", "What does Zorvane carry?")
        vault("lint")
        vault.add("repairs.md", REPAIRS)
        assert slow.poll() is None
    finally:
        go.touch()
        errors = slow.communicate()[1]
    assert slow.returncode == 0, errors
    assert "diesel" in vault.page("Zorvane")
    assert "rudder" in vault.page("Zorvane")
    assert_sound(vault)


def test_ctrl_c_during_a_model_call_changes_nothing(vault, tmp_path):
    log, go, before = tmp_path / "tasks", tmp_path / "go", vault.files()
    slow = vault.spawn(
        *("ingest", vault.source("ferry.md", FERRY), "--model", scripted.model(log=log, wait_for=go)),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(log.exists, slow)
        slow.send_signal(signal.SIGINT)
        errors = slow.communicate(timeout=100)[1]
    finally:
        go.touch()
    assert slow.returncode == 130
    assert "Traceback" not in errors
    assert vault.files() == before


def test_a_stored_reply_is_not_asked_for_again_and_a_malformed_one_is(vault, tmp_path):
    log, replies = tmp_path / "tasks", tmp_path / "replies.json"
    model = scripted.model(log=log, replies=replies)
    replies.write_text('{"write": {"markdown": ["none"]}}', encoding="utf-8")
    assert vault.add("ferry.md", FERRY, "--model", model, status=1)["failed_pages"]
    replies.write_text("{}", encoding="utf-8")
    log.unlink()
    vault("refresh", "--model", model)
    kinds = {task["kind"] for task in scripted.logged(log)}
    assert "write" in kinds
    assert "read" not in kinds
    assert_sound(vault)
