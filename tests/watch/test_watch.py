"""`watch` as a real process, or on a test clock where timing matters. The sources are fiction."""

import json
import os
import signal
from itertools import count, repeat
from pathlib import Path
from types import SimpleNamespace

import pytest

from citewiki import Wiki
from support import scripted
from support.sample_sources import states

SETTLE = 0.5


def note(name):
    return f"# {name} Light\n\n{name} Light is a lighthouse on the northern coast.\n"


@pytest.fixture
def start_watch(vault):
    """A function that starts a `watch` process, and returns it once it is listening."""
    processes = []

    def start(*arguments):
        process = vault.spawn("watch", *arguments, "--settle", SETTLE, "--json")
        processes.append(process)
        assert "Watching" in process.stderr.readline()
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def drop_file(vault, name, text):
    """Make a file appear whole in raw/, however long this process is held up."""
    vault.source("dropped", text).replace(vault.root / "raw" / name)


def watch_on_test_clock(vault, monkeypatch, steps):
    """Watch in this process. `steps` changes files, and yields the seconds until the next event."""
    clock = SimpleNamespace(now=0)

    def events(folders):
        yield set()
        for seconds in steps:
            yield set(folders)
            clock.now += seconds
            yield set()

    monkeypatch.setattr("citewiki.operations.watch.run._events", events)
    monkeypatch.setattr("citewiki.operations.watch.run.time", SimpleNamespace(monotonic=lambda: clock.now))
    batch_states = []
    for batch in Wiki(vault.root).watch(vault.inbox, settle=SETTLE):
        batch_states.append({Path(source.origin).name: source.state for source in batch.sources})
    return batch_states


def wait_for_batch(process):
    assert any(line.startswith("Sources:") for line in process.stderr)


def stop(process, stop_signal=signal.SIGTERM):
    """End the process, and return the states of the sources in each of its batches."""
    process.send_signal(stop_signal)
    batches = json.loads(process.communicate()[0])["batches"]
    assert process.returncode == 0
    return [states(batch) for batch in batches]


def test_watch_catches_up_and_survives_a_bad_file(vault, start_watch):
    for name in ("Alder", "Removed"):
        vault.write(f"raw/{name}.md", note(name))
    vault("ingest")
    vault("remove", "raw/Removed.md")
    vault.write("raw/Missed.md", note("Missed"))
    process = start_watch()
    wait_for_batch(process)

    for name in (".Birch.md.swp", "Cedar.md~", "~$memo.docx", "film.pdf.crdownload"):
        vault.write(f"raw/{name}", note(name[:5]))
    drop_file(vault, "bad.pdf", "This is no PDF.\0")
    wait_for_batch(process)
    drop_file(vault, "Alder.md", note("Alder") + "It was built in 1850.\n")
    wait_for_batch(process)

    assert stop(process, signal.SIGINT) == [
        {"Missed.md": "added"},
        {"bad.pdf": "failed"},
        {"Alder.md": "updated"},
    ]
    assert vault("verify")["ok"]


def test_a_burst_of_files_is_one_batch(vault, monkeypatch):
    def steps():
        for name in ("Birch", "Cedar", "Dogwood"):
            vault.source(f"{name}.md", note(name))
            yield 0.75 * SETTLE
        yield SETTLE

    assert watch_on_test_clock(vault, monkeypatch, steps()) == [
        {"Birch.md": "added", "Cedar.md": "added", "Dogwood.md": "added"}
    ]


def test_a_download_is_read_when_it_is_whole(vault, monkeypatch):
    def steps():
        partial = vault.source("Elm.md.part", note("Elm"))
        vault.source("Elm.md", "# Elm")
        vault.source("Fir.md", note("Fir"))
        yield SETTLE
        with vault.source("Gum.md", note("Gum")).open("a") as file:
            for number in range(8):
                file.write(f"Lamp {number} burns oil.\n")
                file.flush()
                yield SETTLE / 2
        partial.replace(vault.inbox / "Elm.md")
        yield SETTLE

    batches = watch_on_test_clock(vault, monkeypatch, steps())
    assert [batch for batch in batches if batch] == [
        {"Fir.md": "added"},
        {"Elm.md": "added", "Gum.md": "added"},
    ]
    assert "Lamp 7" in vault.read("text/Gum.md")


def test_in_agent_mode_the_work_is_left_pending(vault, start_watch):
    process = start_watch("--model", "agent")
    drop_file(vault, "Hazel.md", note("Hazel"))
    wait_for_batch(process)
    scripted.answer_all(vault)
    assert stop(process) == [{"Hazel.md": "pending"}]
    assert "Hazel Light" in vault.titles("source")


def test_the_cost_cap_holds_for_the_whole_run(vault, new_vault, start_watch):
    model_options = ("--model", scripted.model(), "--price", "1000,0")
    cap = 2.5 * new_vault().add("Ivy.md", note("Ivy"), *model_options)["dollars"]
    process = start_watch(*model_options, "--max-cost", cap)
    for name in ("Ivy", "Oak", "Yew", "Ash", "Bay", "Box"):
        drop_file(vault, f"{name}.md", note(name))
        if "pending" in next(line for line in process.stderr if line.startswith("Sources:")):
            break
    batches = json.loads(process.communicate()[0])["batches"]
    assert process.returncode == 3
    assert len(batches) > 1
    assert sum(batch["dollars"] or 0 for batch in batches) <= cap


@pytest.mark.parametrize("folder", ["nowhere", "wiki"])
def test_a_missing_folder_or_the_wiki_cannot_be_watched(vault, folder):
    assert vault("watch", folder, status=2)["error"]["code"] == "cannot-watch"


def test_a_file_is_ingested_though_its_event_was_lost_and_another_vanished(vault, monkeypatch):
    def events(folders):
        yield set()
        vault.write("raw/Larch.md", note("Larch"))
        vault.write("raw/gone.txt", "A program's scratch file.")
        yield from repeat(set(), 5)

    def read_vanishing_file(file, read=Path.read_bytes):
        if file.name == "gone.txt":
            file.unlink()
        return read(file)

    monkeypatch.setattr("citewiki.operations.watch.run._events", events)
    monkeypatch.setattr(Path, "read_bytes", read_vanishing_file)
    monkeypatch.setattr(
        "citewiki.operations.watch.run.time", SimpleNamespace(monotonic=count(0, 10_000).__next__)
    )
    monkeypatch.setattr("citewiki.operations.watch.run._RESCAN_FACTOR", 0)
    (batch,) = Wiki(vault.root).watch()
    assert [(source.origin, source.state) for source in batch.sources] == [("raw/Larch.md", "added")]


def test_watch_survives_a_file_name_that_is_not_unicode(vault, start_watch):
    process = start_watch()
    drop_file(vault, os.fsdecode(b"caf\xe9.txt"), note("Odd"))
    wait_for_batch(process)
    drop_file(vault, "Birch.md", note("Birch"))
    wait_for_batch(process)
    source_states = []
    for batch in stop(process):
        source_states += batch.values()
    assert sorted(source_states) == ["added", "failed"]
