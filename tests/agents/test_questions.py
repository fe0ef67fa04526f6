"""`query`, `check` and the refresh of saved answers, with the agent as their model."""

import json
import os
import time

import pytest

from citewiki import Wiki
from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, assert_sound
from support.web_server import serving

QUESTION = "How many passengers does Zorvane carry?"


def build_harbour(root):
    vault = init_vault(root)
    vault.add("ferry.md", FERRY)
    return vault


@pytest.fixture
def harbour(built_once):
    return built_once(build_harbour)


def write_answer(given):
    return {"markdown": f"# Answer\n\nThe ferry takes forty passengers. [@{scripted.cite(given, 'forty')}]\n"}


def answer_all_tasks(vault, *flags, **overrides):
    """Answer the open tasks, and return the result of the last `tasks next`. A reply of None skips a task."""
    overrides = {"write": write_answer} | overrides
    result = vault("tasks", "next", *flags, status=None)
    while result["task"]:
        task = result["task"]
        reply = scripted.reply(task, **overrides)
        if reply is None:
            vault("tasks", "skip", task["id"], *flags)
        else:
            vault.plain("tasks", "submit", task["id"], "-", *flags, stdin=json.dumps(reply))
        vault("tasks", "list", *flags)  # Looking at the tasks must not swallow the answer.
        result = vault("tasks", "next", *flags, status=None)
    assert result.status == 0
    return result


def test_a_query_waits_for_the_agent_and_the_last_reply_has_the_saved_answer(harbour):
    result = harbour("query", QUESTION, "--save", "--model", "agent", status=3)
    assert (result["pending"], result["answered"]) == ("agent", None)
    assert QUESTION in harbour.plain("status").stdout
    (answer,) = answer_all_tasks(harbour)["answers"]
    assert (answer["answered"], answer["model"]) == (True, "agent")
    assert "The ferry takes forty passengers." in harbour.read(answer["page"])
    assert (harbour("status")["pending"], harbour("tasks", "next")["answers"]) == ([], [])
    assert_sound(harbour)


def test_a_batch_prints_the_answer_and_asking_again_needs_no_task(harbour):
    harbour("config", "model", "agent")
    harbour("query", QUESTION, status=3)
    for _ in ("write", "check"):
        (task,) = harbour("tasks", "list")["tasks"]
        reply = json.dumps({task["id"]: scripted.reply(task, write=write_answer)})
        output = harbour.plain("tasks", "answer", "-", stdin=reply).stdout
    assert "The ferry takes forty passengers." in output
    assert harbour("query", QUESTION)["answered"] is True


def test_a_waiting_query_keeps_its_format_and_filters(harbour):
    harbour.add("fuel.md", FUEL)
    options = ("--format", "slides", "--source", "ferry.md", "--model", "agent")
    harbour("query", "What is Zorvane?", *options, status=3)
    task = harbour("tasks", "next")["task"]
    assert "slides" in task["instructions"]
    assert "diesel" not in json.dumps(task)
    assert "marp: true" in answer_all_tasks(harbour)["answers"][0]["markdown"]


def test_a_question_is_answered_while_an_ingest_still_waits(harbour):
    harbour.add("fuel.md", FUEL, "--model", "agent", status=3)
    harbour("query", QUESTION, "--model", "agent", status=3)
    for _ in ("write", "check"):
        task = harbour("tasks", "next")["task"]
        harbour.plain(
            "tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task, write=write_answer))
        )
    result = harbour("tasks", "next")
    assert (result["answers"][0]["answered"], result["task"]["kind"]) == (True, "read")


def test_only_the_user_who_asked_sees_a_question_and_its_answer(harbour):
    harbour.add("fuel.md", FUEL, "--access", "crew")
    harbour("users", "add", "bo", "--role", "contributor")
    harbour("users", "add", "cy", "--role", "reader")
    harbour("query", "What is Zorvane?", "--model", "agent", "--user", "bo", status=3)
    assert (harbour("tasks", "next")["task"], harbour("status")["pending"]) == (None, [])
    assert "diesel" not in harbour("tasks", "list", "--user", "bo").stdout
    assert answer_all_tasks(harbour, "--user", "bo")["answers"][0]["answered"]
    refusal = harbour.plain("query", QUESTION, "--model", "agent", "--user", "cy", status=2)
    assert "contributor" in refusal.stderr
    harbour("config", "model", "agent")
    assert harbour("query", QUESTION, "--user", "cy")["statements"]


@pytest.mark.parametrize("skipped", ["write", "check"])
def test_a_skipped_task_gives_the_passages_and_is_offered_again(harbour, skipped):
    harbour("query", QUESTION, "--model", "agent", status=3)
    (answer,) = answer_all_tasks(harbour, **{skipped: None})["answers"]
    assert (answer["answered"], {entry["kind"] for entry in answer["statements"]}) == (None, {"quote"})
    harbour("query", QUESTION, "--model", "agent", status=3)
    assert harbour("tasks", "next")["task"]["kind"] == skipped


def test_check_waits_for_the_agents_verdict(harbour):
    statement = "The ferry Zorvane can take forty passengers aboard."
    assert harbour("check", statement, "--model", "agent", status=3)["pending"] == "agent"
    (verdict,) = answer_all_tasks(harbour)["verdicts"]
    assert (verdict["statement"], verdict["verdict"], verdict["judge"]) == (statement, "supported", "agent")
    assert harbour("check", statement, "--model", "agent")["supported"]

    assert Wiki(harbour.root, model="agent").check("The hull is sound.", "The hull leaks.").pending
    assert answer_all_tasks(harbour, check=scripted.failing("hull"))["verdicts"][0]["verdict"] == "refuted"


@pytest.mark.parametrize("has_other_work", [False, True])
def test_refresh_has_the_agent_write_a_stale_answer_again(harbour, has_other_work):
    def write(given):
        return write_answer(given) if given["pages"][0].get("type") == "query" else scripted.write(given)

    path = harbour("query", QUESTION, "--save")["page"]
    if has_other_work:
        harbour.add("fuel.md", FUEL)
    else:
        scripted.ingest(harbour, harbour.inbox / "ferry.md", harbour.source("fuel.md", FUEL))
        harbour("refresh", "--model", "agent", status=3)
        harbour("tasks", "cancel")
    harbour("refresh", "--model", "agent", status=3)
    assert path in answer_all_tasks(harbour, write=write)["pages"]["updated"]
    assert "The ferry takes forty passengers." in harbour.read(path)
    assert harbour("status")["pending"] == []


def test_without_a_language_model_a_query_gives_passages_and_no_judgement(harbour):
    answer = harbour("query", QUESTION, "--save")
    assert answer["answered"] is None
    assert "forty" in answer["statements"][0]["text"]
    assert "forty" in harbour.read(answer["page"])
    assert "No language model" in harbour.plain("query", QUESTION).stdout
    empty_answer = harbour("query", "Who painted the chapel?", "--save")
    assert (empty_answer["answered"], empty_answer["statements"], empty_answer["page"]) == (None, [], None)


def test_a_chat_answers_at_once_and_says_that_the_agent_was_not_asked(harbour):
    result = harbour.plain("chat", "--model", "agent", stdin=f"{QUESTION}\n")
    assert "forty" in result.stdout
    assert "citewiki query" in result.stderr


def test_the_server_and_the_reader_give_the_best_passages_at_once(harbour):
    with serving(harbour, os.environ, "--model", "agent") as server:
        answer = server.http.post("/api/query", json={"question": QUESTION}).json()
        job_url = server.http.post("/ask", data={"question": QUESTION}).headers["location"]
        while "progress" in (html := server.http.get(job_url).text):
            time.sleep(0.05)
    assert (answer["answered"], answer["pending"]) == (None, None)
    assert "forty" in answer["statements"][0]["text"]
    assert all(words in html for words in ("Best passages", "forty passengers", "Save as a page"))
    assert harbour("status")["pending"] == []
