"""Agent mode: `tasks next`, `submit`, `skip` and `cancel`."""

import json

import pytest

from support import scripted
from support.sample_sources import FERRY, FUEL, assert_sound, commits, states


@pytest.fixture
def task(vault):
    assert states(vault.add("ferry.md", FERRY, "--model", "agent", status=3)) == {"ferry.md": "pending"}
    return vault("tasks", "next")["task"]


def submit(vault, task, content, status=0):
    return vault("tasks", "submit", task["id"], vault.source("reply.json", content), status=status)


def test_pending_work_changes_no_page_and_ends_in_one_commit(vault, task):
    assert set(task) >= {"id", "kind", "instructions", "input", "reply_schema"}
    assert vault("tasks", "next")["task"] == task
    assert (vault.titles(), vault.git("status", "--porcelain")) == (set(), "")
    assert "ferry.md" in vault.plain("status").stdout
    assert {"read", "write"} <= {answered_task["kind"] for answered_task in scripted.answer_all(vault)}
    assert "forty passengers.[^" in vault.page("Zorvane")
    assert (len(commits(vault)), vault("status")["pending"]) == (2, [])
    assert_sound(vault)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sure!",
        "[]",
        '{"subjects": [',
        '{"subjects": [], "claims": [{"sentences": [99], "about": ["A"]}]}',
    ],
)
def test_a_refused_reply_says_why_and_its_task_is_offered_again(vault, task, reply):
    result = submit(vault, task, reply, status=1)
    assert result["accepted"] is False
    assert result["problems"]
    assert vault("tasks", "next")["task"] == task


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reply_as_a_windows_shell_saves_it_is_accepted_once(vault, task, encoding):
    reply = json.dumps(scripted.reply(task)).encode(encoding)
    assert submit(vault, task, reply).json == {"accepted": True, "problems": []}
    assert submit(vault, task, reply, status=2)["error"]["code"] == "unknown-task"


def test_builtin_can_answer_every_task(vault, task):
    for _ in range(50):
        vault("tasks", "skip", task["id"])
        task = vault("tasks", "next")["task"]
        if not task:
            break
    assert "forty passengers" in vault.page("Zorvane")
    assert_sound(vault)


def test_cancel_drops_the_work_and_keeps_the_replies(vault, task):
    submit(vault, task, json.dumps(scripted.reply(task)))
    vault("tasks", "cancel")
    assert (vault("tasks", "next")["task"], vault.titles()) == (None, set())
    assert "read" not in {
        answered_task["kind"] for answered_task in scripted.ingest(vault, vault.inbox / "ferry.md")
    }
    assert "Zorvane" in vault.titles()


def test_pending_work_is_planned_again_after_another_writer(vault, task):
    submit(vault, task, json.dumps(scripted.reply(task)))
    assert vault("tasks", "next")["task"]["kind"] != "read"
    vault.add("fuel.md", FUEL)
    assert "read" not in {answered_task["kind"] for answered_task in scripted.answer_all(vault)}
    assert "diesel" in vault.page("Zorvane")
    assert "forty passengers" in vault.page("Zorvane")
    assert_sound(vault)


@pytest.mark.parametrize("model", ["agent", "builtin"])
def test_a_newer_version_wins_over_one_that_is_pending(vault, task, model):
    vault.add("ferry.md", FERRY.replace("forty", "fifty"), "--model", model, status=None)
    scripted.answer_all(vault)
    assert "fifty" in vault.page("Zorvane")
    assert "forty" not in vault.page("Zorvane")


@pytest.fixture
def write_task(vault, task):
    while task["kind"] != "write":
        submit(vault, task, json.dumps(scripted.reply(task)))
        task = vault("tasks", "next")["task"]
    return task


@pytest.mark.parametrize("front_matter", ["", "---\ntags:\n  - {page: Zorvane, tags: [boats]}\n---\n"])
def test_a_markdown_file_is_a_reply_to_write(vault, write_task, front_matter):
    mark = scripted.cite(write_task["input"], "forty")
    page = f'# Zorvane\n\nIt takes forty passengers. [@{mark}]\n\n```json\n{{"markdown": "ferry"}}\n```\n'
    file = vault.source("reply.md", (front_matter + page).replace("\n", "\r\n"))
    assert vault("tasks", "submit", write_task["id"], file)["accepted"]
    scripted.answer_all(vault)
    assert "It takes forty passengers.[^" in vault.page("Zorvane")
    assert ("boats" in vault.page("Zorvane")) == bool(front_matter)


@pytest.mark.parametrize(
    ("front_matter", "problem"),
    [
        ("tags: [\n---", "cannot be read"),
        ("tags: []", "does not end"),
        ("conflicts: [a]\n---", "conflicts[0]"),
    ],
)
def test_bad_front_matter_is_refused_with_its_cause(vault, write_task, front_matter, problem):
    assert problem in submit(vault, write_task, f"---\n{front_matter}\n# Zorvane\n", status=1)["problems"][0]
    assert vault("tasks", "next")["task"] == write_task


def test_markdown_that_names_no_task_says_how_to_name_it(vault, write_task):
    assert "--task ID" in vault.plain("tasks", "answer", "-", stdin="# Zorvane\n", status=2).stderr
