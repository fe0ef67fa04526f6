"""Damaged caches and failing writes, in cases that `benchmarks/faults.py` meets only now and then."""

import json
import shutil

from support import scripted
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound


def test_a_damaged_reply_that_waits_for_its_commit_is_asked_for_again(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    task = vault("tasks", "next")["task"]
    vault("tasks", "skip", task["id"], status=None)
    (file,) = vault.root.glob(".citewiki/replies/*.json")
    file.write_bytes(file.read_bytes()[:20])
    assert vault("status")["pending"]
    assert task["id"] in [answered["id"] for answered in scripted.answer_all(vault)]
    assert_sound(vault)


def test_an_agent_goes_on_after_a_kill_between_new_tasks_and_their_plan(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    task = vault("tasks", "next")["task"]
    plan = vault.read(".citewiki/pending/board/plan.json")
    vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task)))
    assert vault("tasks", "next")["task"]
    vault.write(".citewiki/pending/board/plan.json", plan)
    assert scripted.answer_all(vault)
    assert "Zorvane" in vault.titles()


def test_what_git_missed_is_committed_though_the_list_of_it_was_deleted(vault):
    vault.add("ferry.md", FERRY)
    vault.write("wiki/Mine.md", "My own note.")
    lock = f".git/{vault.git('symbolic-ref', 'HEAD').strip()}.lock"
    vault.write(lock, "")
    assert "git failed" in vault.add("fuel.md", FUEL).stdout
    vault("remove", "ferry.md")
    (vault.root / lock).unlink()
    shutil.rmtree(vault.root / ".citewiki")
    vault.add("repairs.md", REPAIRS)
    assert vault.git("status", "--porcelain") == "?? wiki/Mine.md\n"
