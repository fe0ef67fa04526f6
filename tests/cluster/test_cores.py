"""A bulk ingest on this machine's cores. The notes are fiction."""

import os
import subprocess

import pytest


@pytest.fixture
def worker_processes(monkeypatch):
    """The worker processes that citewiki starts, on a machine that seems to have two cores."""
    processes = []
    original_init = subprocess.Popen.__init__

    def record_process(self, command, **options):
        original_init(self, command, **options)
        if "citewiki.core.workers" in str(command):
            processes.append(self)

    monkeypatch.setattr(subprocess.Popen, "__init__", record_process)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    return processes


def test_cores_give_the_same_wiki_across_batches_and_start_only_for_much_work(
    new_vault, worker_processes, monkeypatch
):
    monkeypatch.setattr("citewiki.operations.ingest.convert.run._SMALLEST_BATCH", 5)
    vaults = new_vault(), new_vault()
    for vault in vaults:
        for number in range(12):
            text = f"Marlow crosses the Sound {number + 2} times a day. Marlow is moored at Tern Quay."
            vault.write(f"raw/{number}.md", f"# Marlow log {number}\n\n{text}\n")
        vault.write("raw/binary.md", "\0\0\0a")
        vault.write("pickle.py", "raise SystemExit('a vault supplied a module')")
    single_process_sources = vaults[0]("ingest", status=1)["sources"]
    assert not worker_processes
    monkeypatch.setattr("citewiki.core.workers.executor._MIN_SECONDS_FOR_PROCESSES", 0)
    assert vaults[1]("ingest", status=1)["sources"] == single_process_sources
    assert vaults[1].files("wiki", "text") == vaults[0].files("wiki", "text")
    assert len(worker_processes) in (1, 2)
    assert all(process.poll() is not None for process in worker_processes)
