"""An agent is sent nothing twice, and no batch is larger than its client shows."""

import json
import re

import pytest

from support import scripted
from support.batch_agent import RememberingAgent
from support.sample_sources import FERRY, FUEL, assert_sound


def logbook():
    """Return a source of 600 sentences, which is too long for one `read` task."""
    blocks = ["# Logbook"]
    for week in range(30):
        trips = range(week * 20, (week + 1) * 20)
        blocks.append(f"## Week {week}")
        blocks.append(
            " ".join(f"On trip {trip} the crew loaded salted cod at the long quay." for trip in trips)
        )
    return "\n\n".join(blocks)


def take(vault, *flags):
    return vault("tasks", "take", "--compact", *flags)


def answer(vault, replies, *flags, status=0):
    arguments = ("tasks", "answer", "-", "--json", "--compact", *flags)
    return vault.plain(*arguments, stdin=json.dumps(replies), status=status)


def answer_all_batches(vault, agent, *flags):
    """Return all batches. The input that the agent restores must equal that of the full task."""
    batches = [take(vault, *flags)]
    while not batches[-1]["done"]:
        replies = agent.replies(batches[-1])
        for task in batches[-1]["tasks"]:
            if task["kind"] == "write":
                full_input = vault("tasks", "show", task["id"])["task"]["input"]
                assert scripted.sentences(agent.inputs[task["id"]]) == scripted.sentences(full_input)
        batches.append(answer(vault, replies, *flags))
    return batches


def tasks_of(batches, kind):
    tasks = []
    for batch in batches:
        tasks += [task for task in batch["tasks"] if task["kind"] == kind]
    return tasks


def answer_until(vault, kind):
    batch = take(vault)
    agent = RememberingAgent()
    while batch["tasks"][0]["kind"] != kind:
        batch = answer(vault, agent.replies(batch))
    return batch


def test_a_source_and_the_instructions_come_once_and_the_judge_gets_all_it_needs(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    batches = answer_all_batches(vault, RememberingAgent(check=scripted.failing("forty")))
    first, repair = tasks_of(batches, "write")
    assert "forty" not in json.dumps([first["input"], repair["input"]["sources"]])
    assert "forty" in tasks_of(batches, "check")[0]["input"]["sources"][0]["text"]
    paragraphs = []
    for batch in batches:
        paragraphs += batch["instructions"].values()
    assert len(paragraphs) == len(set(paragraphs))
    assert sum("write" in batch["reply_schemas"] for batch in batches) == 1
    assert_sound(vault)


def test_a_source_of_several_parts_is_read_under_the_numbers_that_write_cites(vault):
    text = logbook() + "\n\n## Last week\n\nZorvane lost its anchor. The crew went home.\n"
    vault.add("log.md", text, "--model", "agent", status=3)
    stored_tasks = vault("tasks", "list")["tasks"]
    assert {task["input"]["sentences"][0]["n"] for task in stored_tasks} == {1}
    batches = answer_all_batches(vault, RememberingAgent(), "--size", 200_000)
    assert len(tasks_of(batches, "read")) == len(stored_tasks) > 1
    assert "[601] Zorvane lost its anchor." in tasks_of(batches, "read")[-1]["input"]["text"]
    assert "salted cod" not in json.dumps(tasks_of(batches, "write")[0])
    assert [claim["quote"] for claim in vault("claims", "--page", "Zorvane")["claims"]] == [
        "Zorvane lost its anchor."
    ]
    assert_sound(vault)


@pytest.mark.parametrize("flags", [(), ("--mask",)])
def test_inline_code_comes_once_with_its_marks_and_a_masked_source_stays_masked(vault, flags):
    text = "# Log\n\nZorvane logs each trip with `log --all`, and mails it to desk@example.org at night.\n"
    vault.add("log.md", text, "--model", "agent", *flags, status=3)
    batches = answer_all_batches(vault, RememberingAgent())
    sent_text = json.dumps(tasks_of(batches, "read") + tasks_of(batches, "write"))
    assert sent_text.count("`log --all`") == 1
    assert ("desk@" in sent_text) == (not flags)


def test_a_reply_in_the_wrong_numbering_is_refused(vault):
    vault.add("log.md", logbook(), "--model", "agent", status=3)
    task_id = take(vault, "--size", 200_000)["tasks"][-1]["id"]
    reply = {"subjects": [], "claims": [{"sentences": [1], "about": ["Cod"]}]}
    assert "to 600" in answer(vault, {task_id: reply}, status=1)["refused"][task_id][0]


def test_a_writer_that_asks_for_more_gets_only_the_addition(vault):
    vault.add("fuel.md", FUEL)
    vault.add("log.md", "# Log\n\nThe lamp was trimmed at dusk.\n")
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    task_id = answer_until(vault, "write")["tasks"][0]["id"]
    batch = answer(vault, {task_id: "---\nmore:\n  search: [lamp trimmed]\n---\n"})
    (task,) = batch["tasks"]
    assert (list(task["input"]), task["input"]["same_as_task"]) == (["same_as_task", "more"], task_id)
    assert "trimmed at dusk" in task["input"]["more"]["sources"][0]["text"]
    assert not batch["instructions"]


def test_a_page_that_was_sent_is_not_sent_again_when_the_work_is_planned_anew(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    vault.add("fuel.md", FUEL, "--model", "agent", status=3)
    batch = answer_until(vault, "write")
    vault.add("tug.md", "# Tug\n\nZorvane is towed in winter.\n", "--model", "agent", status=3)

    later_batch = answer(vault, {}, "--agent", batch["agent"])
    while later_batch["tasks"][0]["kind"] != "write":
        full_tasks = vault("tasks", "list")["tasks"]
        later_batch = answer(vault, {task["id"]: scripted.reply(task) for task in full_tasks})
    page = next(page for page in later_batch["tasks"][0]["input"]["pages"] if page["title"] == "Zorvane")
    assert (page["markdown_in_task"], "markdown" in page) == (batch["tasks"][0]["id"], False)


def test_a_refused_task_comes_as_a_pointer_and_an_agent_that_forgot_can_get_it_whole(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    batch = answer_until(vault, "write")
    task_id = batch["tasks"][0]["id"]
    assert answer(vault, {task_id: "Sure!"}, status=1)["tasks"][0]["input"] == {"same_as_task": task_id}
    for command in (("show", task_id), ("take", "--agent", batch["agent"])):
        output = vault.plain("tasks", *command).stdout
        assert all(words in output for words in ("forty passengers", "You keep a wiki", "Reply schema"))


def test_a_delegated_check_is_sent_only_to_the_subagent(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    task = vault("tasks", "show", answer_until(vault, "write")["tasks"][0]["id"])["task"]
    arguments = ("tasks", "answer", "-", "--task", task["id"], "--delegate-checks")
    output = vault.plain(*arguments, stdin=scripted.reply(task)["markdown"]).stdout
    assert "forty" not in output
    check_id = re.search(r"citewiki tasks show (\w{16})", output)[1]
    check_text = vault.plain("tasks", "show", check_id).stdout
    assert all(words in check_text for words in ("You are the judge", "forty passengers"))
    assert answer(vault, {check_id: scripted.reply(vault("tasks", "show", check_id)["task"])})["done"]


def fetch_parts(vault, output, size):
    """Return the input of each part of a task, by running the command that the part before it names."""
    parts = []
    while True:
        assert len(output.encode()) <= size
        parts.append(json.loads(re.search(r"^## Task .*\n(.*)", output, re.MULTILINE)[1]))
        next_command = re.search(r"you answer: citewiki (.*)", output)
        if not next_command:
            return parts
        output = vault.plain(*next_command[1].split(), "--size", size).stdout


@pytest.mark.parametrize("sentence", ['Zorvane carries {} "crates".', "渡し船は{}個の木箱を運ぶ。"])
def test_a_large_task_comes_in_parts_that_fit_and_lose_nothing(vault, sentence):
    sentences = [sentence.format(number) for number in range(600)]
    vault.add("long.md", " ".join(sentences), "--model", "agent", status=3)
    parts = fetch_parts(vault, vault.plain("tasks", "take", "--size", 6_000).stdout, 6_000)
    assert len(parts) > 2
    assert {part["continues"] for part in parts[1:]} == {"input.text"}
    text = "".join(part["text"] for part in parts)
    (full_task,) = vault("tasks", "list")["tasks"]
    assert text == " ".join(f"[{entry['n']}] {entry['text']}" for entry in full_task["input"]["sentences"])


def test_the_rest_of_a_shortened_task_is_shortened_too(vault):
    old_text = " ".join(f"Zorvane carried {number} crates." for number in range(40))
    scripted.ingest(vault, vault.source("old.md", old_text))
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    output = vault.plain("tasks", "take").stdout
    while "(write;" not in output:
        replies = {task["id"]: scripted.reply(task) for task in vault("tasks", "list")["tasks"]}
        output = vault.plain("tasks", "answer", "-", "--size", 9_000, stdin=json.dumps(replies)).stdout
    parts = fetch_parts(vault, output, 9_000)
    (full_task,) = vault("tasks", "list")["tasks"]
    assert len(parts) > 1
    assert "forty" not in json.dumps(parts)
    sent_markdown = ""
    for part in parts:
        for page in part.get("pages", []):
            sent_markdown += page.get("markdown", "")
    assert sent_markdown == "".join(page["markdown"] for page in full_task["input"]["pages"])
