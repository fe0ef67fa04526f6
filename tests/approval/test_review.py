"""Rejecting, overtaking, who sees a proposal, and erasing."""

import json
import subprocess
import sys

import pytest

from support import faults, scripted

REFIT = "# Refit\n\nZorvane got a new engine in the spring. Zorvane now burns gas.\n"
SALE = "# Sale\n\nZorvane is for sale since the autumn. Zorvane has one bidder.\n"
REASON = "The engine is only ordered."


def texts(shown):
    return " ".join(line["text"] for page in shown["pages"] for line in page["lines"])


def test_the_next_attempt_sees_the_reason_and_refresh_keeps_to_it(guarded, tmp_path):
    model = ("--model", scripted.model(log=(log := tmp_path / "tasks")))
    (first,) = guarded.add("refit.md", REFIT, *model, status=3)["proposals"]
    assert guarded.review("reject", first, " ", status=2)["error"]["code"] == "cannot-review"
    guarded.review("reject", first, REASON)
    assert [guarded("audit")["entries"][-1][key] for key in ("kind", "by")] == ["reject", "rita"]
    assert guarded.review("approve", first, status=2)["error"]["code"] == "cannot-review"

    log.unlink()
    (second,) = guarded.add("refit.md", REFIT, *model, status=3)["proposals"]
    told = {task["kind"] for task in scripted.logged(log) if task["input"].get("objections") == [REASON]}
    assert {"read", "write"} <= told and "check" not in told
    assert guarded.review("show", second)["reasons"] == [REASON]
    guarded.approve()
    assert not guarded("review")["proposals"]
    assert guarded("verify")["ok"]

    log.unlink()
    guarded("refresh", *model, status=None)
    assert not [own for own in scripted.logged(log) if own["kind"] == "read" and "engine" in str(own)]


@pytest.mark.parametrize(
    "words", [("steer", "Zorvane", "Be brief."), ("query", "What does Zorvane carry?", "--save")]
)
def test_a_commands_next_attempt_sees_the_reason(guarded, tmp_path, words):
    model = ("--model", scripted.model(log=(log := tmp_path / "tasks")))
    guarded(*words, *model, status=3)
    guarded.review("reject", *guarded.waiting(), REASON)
    guarded(*words, *model, status=3)
    assert any(REASON in task["input"].get("objections", ()) for task in scripted.logged(log))
    guarded.approve()


def test_a_rejected_file_stays_out_until_it_is_named_and_stays_closed(guarded):
    guarded.write("raw/refit.md", REFIT)
    guarded("users", "change", "rita", "--group", "hr")
    guarded.review("reject", *guarded("ingest", "--access", "hr", status=3)["proposals"], REASON)
    assert REASON in guarded("ingest")["skipped"][0]["reason"]
    guarded("ingest", "raw/refit.md", status=3)
    guarded.approve()
    assert [own["origin"] for own in guarded("access", "list")["sources"]] == ["raw/refit.md"]


def test_what_changed_after_the_look_does_not_land(guarded):
    (seen,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    (newer,) = guarded.add("refit.md", REFIT.replace("gas", "coal"), status=3)["proposals"]
    assert guarded.review("approve", seen, status=3)["proposals"] == guarded.waiting() == [newer]
    assert "coal" in texts(guarded.review("show", seen))
    assert "coal" not in guarded.page("Zorvane")


def test_an_overtaken_proposal_is_planned_again_and_builds_on_nothing_unapproved(guarded, tmp_path):
    model = ("--model", scripted.model(log=(log := tmp_path / "tasks")))
    (refit,) = guarded.add("refit.md", REFIT, *model, status=3)["proposals"]
    log.unlink()
    (sale,) = guarded.add("sale.md", SALE, *model, status=3)["proposals"]
    assert "engine" not in log.read_text()
    guarded.approve_shown(refit)

    assert not guarded.review("show", sale)["pages"]
    assert "--model" in guarded.review("approve", sale, status=2)["error"]["message"]
    (replanned,) = guarded.review("approve", sale, *model, status=3)["proposals"]
    assert "bidder" not in guarded.page("Zorvane")
    guarded.approve_shown(replanned)
    assert all(word in guarded.page("Zorvane") for word in ("bidder", "engine"))


def test_an_agents_overtaken_proposal_goes_back_to_the_agent(guarded):
    def answer():
        while task := guarded("tasks", "next", status=None)["task"]:
            guarded.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task)))

    guarded.add("sale.md", SALE, "--model", "agent", status=3)
    answer()
    (sale,) = guarded.waiting()
    guarded.approve_shown(*guarded.add("refit.md", REFIT, status=3)["proposals"])
    assert guarded.review("approve", sale, status=3)["pending"] == "agent"
    answer()
    guarded.approve()
    assert not guarded.waiting()
    assert "bidder" in guarded.page("Zorvane")


def test_one_that_can_no_longer_be_done_says_so(guarded):
    (merge,) = guarded("merge", "Mirlow", "Zorvane", status=3)["proposals"]
    guarded("remove", "mirlow")
    assert "could not be planned again" in guarded.review("show", merge)["note"]
    guarded.review("approve", merge, status=2)
    guarded.review("reject", merge, "Mirlow is gone.")


def test_a_reviewer_sees_only_what_is_open_to_them(guarded):
    guarded("users", "add", "hana", "--role", "reviewer", "--group", "hr")
    (closed,) = guarded.add("sale.md", SALE, "--access", "hr", status=3)["proposals"]
    (shared,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    assert (guarded.waiting("--user", "rita"), guarded.waiting("--user", "carl")) == ([shared], [])
    for words in (("show", closed), ("approve", closed), ("reject", closed, REASON)):
        assert guarded.review(*words, status=2)["error"]["code"] == "not-found"
    guarded.approve_shown(closed, user="hana")

    assert "bidder" not in (shown := guarded.review("show", shared)).stdout
    assert "engine" in texts(shown)
    guarded("access", "close", "zorvane", "hr")
    assert "forty" not in guarded.review("show", shown["id"], status=None).stdout


def test_a_new_version_of_a_named_source_waits_though_no_quote_changes(guarded):
    guarded.require('["sources/zorvane"]')
    text = (guarded.inbox / "zorvane.md").read_text() + "\nand so on and so forth\n"
    guarded.add("zorvane.md", text, status=3)
    assert "so forth" in texts(guarded.review("show", *guarded.waiting()))


@pytest.mark.parametrize("state", ["waiting", "rejected", "landed"])
def test_erasing_leaves_no_trace_in_proposals_and_spares_the_others(guarded, state):
    guarded.write("raw/qzfile.md", "# Qztitle\n\nZorvane hides qzword under the deck. Zorvane is watched.\n")
    (secret,) = guarded("ingest", "--model", scripted.model(), status=3)["proposals"]
    if state == "rejected":
        guarded.review("reject", secret, "Nobody must read of the qzword.")
    elif state == "landed":
        guarded.approve()
        guarded("query", "What does Zorvane hide?", "--save", status=3)
        guarded("retract", "Zorvane hides qzword", status=3)
    guarded.add("refit.md", REFIT, status=3)

    assert guarded("remove", "raw/qzfile.md", "--erase")["left"] == []
    files = guarded.files(".citewiki", "raw", "text", "wiki", "ledger")
    assert not [
        path for path, data in files.items() if any(own in data.lower() for own in (b"qzword", b"qztitle"))
    ]
    assert len(guarded("review")["proposals"]) == 1
    guarded.approve()
    assert "engine" in guarded.page("Zorvane")
    assert guarded("verify")["ok"]


def test_an_id_holds_on_another_day(guarded, monkeypatch):
    guarded.require('"all"')
    guarded.add("refit.md", REFIT, status=3)
    (proposal,) = guarded.waiting()
    guarded.review("show", proposal)
    monkeypatch.setattr("citewiki.store.history.log.today", lambda: "2099-01-01")
    guarded.review("approve", proposal)
    assert "engine" in guarded.page("Zorvane")


def test_two_reviewers_at_once_land_it_once(guarded):
    guarded("users", "add", "hana", "--role", "reviewer")
    (proposal,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    for reviewer in ("rita", "hana"):
        guarded.review("show", proposal, user=reviewer)
    runs = [guarded.spawn("review", "approve", proposal, "--user", own) for own in ("rita", "hana")]
    for run in runs:
        run.communicate()
    assert sorted(run.returncode for run in runs) == [0, 2]
    assert len(guarded("audit", "--kind", "approve")["entries"]) == 1


def test_after_a_kill_it_has_landed_with_its_approval_or_still_waits(guarded, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULT_STEP", "13")
    (proposal,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    words = ["kill", guarded.root, tmp_path, "review", "approve", proposal]
    guarded.git("config", "user.name", "Another owner")
    guarded("review", "show", proposal)
    statuses = json.loads(subprocess.check_output([sys.executable, faults.__file__, *words]).splitlines()[-1])
    outcomes = set()
    for point in range(len(statuses)):
        copy = type(guarded)(tmp_path / str(1 + 13 * point))
        assert copy("verify")["ok"]
        approvals = copy("audit", "--kind", "approve")["entries"]
        outcomes.add(("engine" in copy.page("Zorvane"), len(approvals), len(copy.waiting())))
    assert outcomes == {(True, 1, 0), (False, 0, 1)}


def test_approving_what_has_landed_anyway_closes_it(guarded):
    guarded.write("raw/refit.md", REFIT)
    guarded("ingest", status=3)
    guarded("users", "add", "adam", "--role", "admin")
    guarded.approve_shown(*guarded("ingest", "--user", "adam", status=3)["proposals"])
    assert not any(guarded.approve()["pages"].values())
    assert not guarded.waiting()
    assert len(guarded("audit", "--kind", "approve")["entries"]) == 2
