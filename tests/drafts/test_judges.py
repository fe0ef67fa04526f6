"""Who judges a draft, and what happens while it waits."""

import json
import sys

from support import scripted

DRAFT = "# Zorvane\n\nZorvane is a ferry. [@ferry:1]\n\nZorvane is a fine sight. [~ferry:1]\n"


def test_without_a_judge_nothing_runs(wiki):
    assert wiki.submit(DRAFT, status=2)["error"]["code"] == "needs-judge"
    wiki.submit(DRAFT, "--model", "builtin", status=2)
    wiki("config", "model.check", "builtin")
    assert wiki.submit(DRAFT)["accepted"]


def test_a_judge_reads_only_what_changed(wiki, tmp_path):
    log = tmp_path / "tasks.jsonl"
    wiki.submit(DRAFT, "--model", scripted.model())
    assert "No judge" not in wiki.page("Zorvane")
    wiki.submit(
        wiki.draft("Zorvane") + "\nA ferry is a boat. [background]\n", "--model", scripted.model(log=log)
    )
    (task,) = scripted.logged(log)
    assert [statement["text"] for statement in task["input"]["statements"]] == ["A ferry is a boat."]


def test_the_problems_of_the_rules_and_of_a_provider_come_together(wiki, tmp_path):
    replies = tmp_path / "replies.json"
    replies.write_text(json.dumps({"check": {"unsupported": [{"id": "s2", "reason": "nobody says so"}]}}))
    draft = DRAFT + "\nZorvane carries 41 cars. [@ferry:2]\n"
    problems = wiki.submit(draft, "--model", scripted.model(replies=replies), status=1)["problems"]
    assert [problem["line"] for problem in problems] == [5, 7]
    assert problems[0]["reason"] == "nobody says so"


def test_a_failed_check_saves_nothing(wiki):
    before = wiki.files()
    wiki.submit(DRAFT, "--model", f'command:"{sys.executable}" -c "print(1)"', status=2)
    assert wiki.files() == before


def test_an_agent_is_asked_once_the_rules_pass(wiki):
    wiki.submit(DRAFT + "\nZorvane carries 41 cars. [@ferry:2]\n", "--model", "agent", status=1)
    assert wiki("tasks", "next")["task"] is None
    waiting = wiki.submit(DRAFT, "--model", "agent", status=3)
    assert (waiting["accepted"], waiting["pending"]) == (False, "agent")
    assert "fine sight" not in wiki.page("Zorvane") + wiki("status").stdout
    assert [task["kind"] for task in scripted.answer_all(wiki)] == ["check"]
    assert "fine sight" in wiki.page("Zorvane")


def test_an_agents_objection_refuses_the_draft(wiki):
    wiki.submit(DRAFT, "--model", "agent", status=3)
    task = wiki("tasks", "next")["task"]
    reply = scripted.reply(task, check=scripted.failing("fine sight"))
    batch = wiki.plain("tasks", "answer", "-", "--json", stdin=json.dumps({task["id"]: reply}), status=None)
    assert [problem["line"] for problem in batch["landed"]["problems"]] == [5]
    assert "is a ferry.[^" not in wiki.page("Zorvane")
    assert wiki.submit(DRAFT, "--model", "agent", status=1)["problems"] == batch["landed"]["problems"]


def test_a_skipped_check_saves_nothing_and_can_be_asked_again(wiki):
    wiki.submit(DRAFT, "--model", "agent", status=3)
    wiki("tasks", "skip", wiki("tasks", "next")["task"]["id"])
    assert "skipped" in wiki("tasks", "next", status=1)["problems"][0]["reason"]
    assert "fine sight" not in wiki.page("Zorvane")
    wiki.submit(DRAFT, "--model", "agent", status=3)


def test_refresh_has_the_page_judged_and_keeps_a_persons_passages(written_wiki):
    before = written_wiki.draft("Zorvane").partition("-->")[2]
    written_wiki.add("more.md", "# More\n\nZorvane is white.\n", "--model", "agent", status=3)
    rewrite = scripted.writing({"Zorvane": "Zorvane is white. [@{is white}]\n\n## The crossing\n"})
    scripted.answer_all(written_wiki, write=rewrite)
    written_wiki("refresh", "--model", scripted.model())
    assert "No judge" not in written_wiki.page("Zorvane")
    after = written_wiki.draft("Zorvane")
    assert "Zorvane is white." in after
    assert all(line in after for line in before.splitlines())


def test_a_draft_waits_for_approval_and_is_checked_again(team):
    team.write("citewiki.toml", 'approval = ["Zorvane"]\n')
    first = team.draft("Zorvane") + "\nIt is slow. [~ferry:5]\n"
    second = team.draft("Zorvane") + "\nIt is old. [~ferry:3]\n"
    (proposal,) = team.submit_to_rules(first, "--user", "sam", status=3)["proposals"]
    (rival,) = team.submit_to_rules(second, status=3)["proposals"]
    assert "It is slow." not in team.page("Zorvane")
    assert "It is slow." in team("review", "show", proposal, "--user", "rita").stdout
    team("review", "approve", proposal, "--user", "rita")
    assert "It is slow." in team.page("Zorvane")
    assert team("review", "show", rival, "--user", "rita")["may_approve"] is False
    assert '"write"' in team("audit").stdout
    team("verify")
