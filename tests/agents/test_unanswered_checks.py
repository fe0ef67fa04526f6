"""A `check` that nobody answers lets nothing through, unless the user chose the rules as the judge."""

import json
import re

import pytest

from support import scripted
from support.sample_sources import FERRY, assert_sound

PROSE = "Zorvane carries forty passengers.[^"
WRITER = scripted.writing({"Zorvane": "Zorvane carries forty passengers. [@{forty}]"})


def next_check(vault):
    """Answer tasks until a `check` task comes, and return it."""
    task = vault("tasks", "next")["task"]
    while task["kind"] != "check":
        vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task, write=WRITER)))
        task = vault("tasks", "next")["task"]
    return task


@pytest.fixture
def check(vault):
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    return next_check(vault)


def test_a_skipped_check_commits_no_prose_and_each_refresh_offers_it_again(vault, check):
    for _ in range(3):
        vault("tasks", "skip", check["id"])
        result = vault("tasks", "next")
        assert (result["task"], "no judge" in " ".join(result["warnings"])) == (None, True)
        assert PROSE not in vault.page("Zorvane")
        vault("refresh", "--model", "agent", status=3)
        check = next_check(vault)
    scripted.answer_all(vault, write=WRITER)
    assert PROSE in vault.page("Zorvane")
    assert_sound(vault)


@pytest.mark.parametrize("reply", ["{}", "Looks fine.", '{"unsupported": [{"id": "s999"}]}'])
def test_a_malformed_verdict_is_no_approval(vault, check, reply):
    vault.plain("tasks", "submit", check["id"], "-", stdin=reply, status=1)
    assert (vault("tasks", "next")["task"], vault.titles()) == (check, set())


def test_finishing_judges_by_the_rules_and_the_page_says_so_until_a_judge_has_read_it(vault, check):
    for _ in range(2):
        assert vault("tasks", "take", "--agent", "unnamed", "--finish")["done"]
        assert PROSE in vault.page("Zorvane")
        assert "judge" in vault.page("Zorvane")
        vault("refresh", "--model", "agent", status=3)
        next_check(vault)
    scripted.answer_all(vault, write=WRITER)
    assert PROSE in vault.page("Zorvane")
    assert "judge" not in vault.page("Zorvane")
    assert_sound(vault)


def test_a_verdict_is_refused_until_the_judge_has_fetched_every_part(vault):
    text = " ".join(f"Zorvane carried {number} crates." for number in range(40))
    vault.add("log.md", text, "--model", "agent", status=3)
    check = next_check(vault)
    verdict = json.dumps(scripted.reply(check))
    vault.plain("tasks", "show", check["id"], "--size", 4_000)
    refusal = vault.plain("tasks", "submit", check["id"], "-", stdin=verdict, status=1).stdout
    vault.plain(*re.search(r"`citewiki (tasks show .*?)`", refusal)[1].split())
    vault.plain("tasks", "submit", check["id"], "-", stdin=verdict)
