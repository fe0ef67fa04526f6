"""`tasks take` and `tasks answer`: many tasks a turn, and many agents."""

import json
import time

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound


def build_vault_with_pending_ingest(root):
    vault = init_vault(root)
    files = [vault.source(f"{number}.md", text) for number, text in enumerate((FERRY, FUEL, REPAIRS))]
    vault("ingest", *files, "--model", "agent", status=3)
    return vault


@pytest.fixture
def pending(built_once):
    return built_once(build_vault_with_pending_ingest)


def replies_to(batch):
    return {task["id"]: scripted.reply(task) for task in batch["tasks"]}


def answer(vault, replies, *flags, status=0):
    text = replies if isinstance(replies, str) else json.dumps(replies)
    return vault.plain("tasks", "answer", "-", "--json", *flags, stdin=text, status=status)


def task_ids(batch):
    return [task["id"] for task in batch["tasks"]]


def test_three_files_are_ingested_in_few_turns_and_shared_instructions_are_sent_once(pending):
    batch = pending("tasks", "take")
    turns = 1
    while not batch["done"]:
        full_tasks = {task["id"]: task for task in pending("tasks", "list")["tasks"]}
        for task in batch["tasks"]:
            texts = [batch["instructions"][key] for key in task["instructions"]]
            assert "\n\n".join(texts) == full_tasks[task["id"]]["instructions"]
            assert batch["reply_schemas"][task["kind"]] == full_tasks[task["id"]]["reply_schema"]
        paragraphs = "\n\n".join(batch["instructions"].values()).split("\n\n")
        assert len(paragraphs) == len(set(paragraphs))
        assert len(batch.stdout) < 30_000
        batch = answer(pending, replies_to(batch))
        turns += 1
    assert turns <= 12
    assert [source["state"] for source in batch["landed"]["sources"]] == ["added"] * 3
    assert_sound(pending)


def test_agents_get_tasks_of_their_own_until_a_lease_runs_out(pending, monkeypatch):
    first_batch = pending("tasks", "take", "--size", "1")
    second_batch = pending("tasks", "take")
    assert (
        len(task_ids(first_batch)),
        first_batch["left"],
        len({*task_ids(first_batch), *task_ids(second_batch)}),
    ) == (1, 2, 3)
    assert task_ids(pending("tasks", "take", "--agent", first_batch["agent"])) == task_ids(first_batch)
    assert pending("tasks", "next", status=2)["error"]["code"] == "tasks-taken"

    idle_batch = answer(pending, replies_to(second_batch), status=3)
    assert (idle_batch["agent"], idle_batch["tasks"], idle_batch["done"]) == (
        second_batch["agent"],
        [],
        False,
    )
    assert first_batch["agent"] in idle_batch["waiting"]

    later = time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert task_ids(pending("tasks", "take")) == task_ids(first_batch)


def test_plain_next_gives_each_task_once_before_it_repeats_one(pending):
    first, second, third, again = (pending("tasks", "next")["task"]["id"] for _ in range(4))
    assert (len({first, second, third}), again) == (3, first)
    pending.plain("tasks", "submit", third, "-", stdin="{}", status=1)
    assert pending("tasks", "next")["task"]["id"] == third
    scripted.answer_all(pending)
    assert len(pending.titles("source")) == 3


@pytest.mark.parametrize(
    ("invalid_reply", "problem"),
    [
        ('{"subjects": [], "claims": [{"sentences": [99], "about": ["A"]}]}', "no sentence 99"),
        ('{"subjects": []}', "claims: Field required"),
        ('{"subjects": [}', "not valid JSON"),
    ],
)
def test_one_invalid_reply_is_refused_alone_and_its_task_comes_again(pending, invalid_reply, problem):
    batch = pending("tasks", "take")
    task_id = task_ids(batch)[1]
    replies = replies_to(batch) | {task_id: "INVALID"}

    batch = answer(pending, json.dumps(replies).replace('"INVALID"', invalid_reply), status=1)

    assert (batch["accepted"], list(batch["refused"]), task_ids(batch)) == (2, [task_id], [task_id])
    assert problem in batch["refused"][task_id][0]


def test_replies_that_name_no_task_say_how_to_give_them(pending):
    for text in ("", "Sure!", "[]"):
        assert "TASK_ID" in answer(pending, text, status=2)["error"]["message"]
    assert "no open task" in answer(pending, {"subjects": []}, status=1)["refused"]["subjects"][0]


def test_builtin_finishes_what_the_agent_leaves(pending):
    batch = pending("tasks", "take")
    assert answer(pending, replies_to(batch) | {task_ids(batch)[2]: None}, "--finish")["done"]
    assert "forty passengers" in pending.page("Zorvane")
    assert_sound(pending)


def test_the_task_of_a_dropped_file_is_withdrawn(vault):
    vault.add("ferry.md", FERRY)
    vault.add("ferry.md", FERRY.replace("forty", "fifty"), "--model", "agent", status=3)
    task = vault("tasks", "next")["task"]
    vault.add("ferry.md", FERRY)
    assert vault("tasks", "list")["tasks"] == []
    assert vault("tasks", "skip", task["id"], status=2)["error"]["code"] == "unknown-task"
    assert vault("tasks", "next")["task"] is None


def test_no_task_that_saw_a_closed_source_reaches_an_outsider(vault):
    vault("users", "add", "bo", "--role", "contributor")
    vault.add("repairs.md", REPAIRS, "--access", "crew")
    vault.add("fuel.md", FUEL, "--access", "crew", "--model", "agent", status=3)
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    outputs = [vault("status", "--user", "bo").stdout]
    done = False
    while not done:
        outsider_batch = vault("tasks", "take", "--user", "bo", status=None)
        while outsider_batch["tasks"]:
            outputs += [outsider_batch.stdout, vault("tasks", "list", "--user", "bo").stdout]
            outsider_batch = answer(vault, replies_to(outsider_batch), "--user", "bo", status=None)
        outputs.append(outsider_batch.stdout)
        owner_batch = vault("tasks", "take", "--agent", "owner", "--size", "1")
        done = owner_batch["done"]
        for task_id, reply in replies_to(owner_batch).items():
            assert (
                vault("tasks", "skip", task_id, "--user", "bo", status=2)["error"]["code"] == "unknown-task"
            )
            vault.plain("tasks", "submit", task_id, "-", stdin=json.dumps(reply))
    assert "forty" in "".join(outputs)
    assert not [word for word in ("diesel", "fuel", "rudder", "diary") if word in "".join(outputs).lower()]


def test_the_flag_gives_the_agent_every_kind_of_task_and_the_config_only_the_named_kind(vault):
    vault("config", "model.write", "agent")
    vault.add("ferry.md", FERRY, status=3)
    assert {task["kind"] for task in scripted.answer_all(vault)} == {"write"}
    assert "read" in {task["kind"] for task in scripted.ingest(vault, vault.source("fuel.md", FUEL))}
    vault("lint", "--deep", "--model", "agent", status=3)
    assert "review" in {task["kind"] for task in scripted.answer_all(vault)}


def test_tasks_are_listed_before_any_is_taken(vault):
    vault("ingest", vault.source("mill.md", "The Orby Mill grinds rye."), "--model", "agent", status=3)
    (listed,) = vault("tasks", "list")["tasks"]
    assert vault("tasks", "next")["task"] == listed
