"""Rejecting, overtaking, who sees a proposal, and erasing."""

import pytest

from support import faults, scripted

REFIT = "# Refit\n\nZorvane got a new engine in the spring. Zorvane now burns gas.\n"
SALE = "# Sale\n\nZorvane is for sale since the autumn. Zorvane has one bidder.\n"
REASON = "The engine is only ordered."


def diff_text(shown):
    diff_text = []
    for page in shown["pages"]:
        diff_text += [line["text"] for line in page["lines"]]
    return " ".join(diff_text)


def test_the_next_attempt_sees_the_reason_and_refresh_keeps_to_it(reviewed, tmp_path):
    log = tmp_path / "tasks"
    model = ("--model", scripted.model(log=log))
    (first,) = reviewed.add("refit.md", REFIT, *model, status=3)["proposals"]
    assert reviewed.review("reject", first, " ", status=2)["error"]["code"] == "cannot-review"
    reviewed.review("reject", first, REASON)
    assert [reviewed("audit")["entries"][-1][key] for key in ("kind", "by")] == ["reject", "rita"]
    assert reviewed.review("approve", first, status=2)["error"]["code"] == "cannot-review"

    log.unlink()
    (second,) = reviewed.add("refit.md", REFIT, *model, status=3)["proposals"]
    told_kinds = {
        task["kind"] for task in scripted.logged(log) if task["input"].get("objections") == [REASON]
    }
    assert {"read", "write"} <= told_kinds and "check" not in told_kinds
    assert reviewed.review("show", second)["reasons"] == [REASON]
    reviewed.approve()
    assert not reviewed("review")["proposals"]
    assert reviewed("verify")["ok"]

    log.unlink()
    reviewed("refresh", *model, status=None)
    assert not [task for task in scripted.logged(log) if task["kind"] == "read" and "engine" in str(task)]


@pytest.mark.parametrize(
    "command", [("steer", "Zorvane", "Be brief."), ("query", "What does Zorvane carry?", "--save")]
)
def test_a_commands_next_attempt_sees_the_reason(reviewed, tmp_path, command):
    log = tmp_path / "tasks"
    model = ("--model", scripted.model(log=log))
    reviewed(*command, *model, status=3)
    reviewed.review("reject", *reviewed.waiting(), REASON)
    reviewed(*command, *model, status=3)
    assert any(REASON in task["input"].get("objections", ()) for task in scripted.logged(log))
    reviewed.approve()


def test_a_rejected_file_stays_out_until_it_is_named_and_stays_closed(reviewed):
    reviewed.write("raw/refit.md", REFIT)
    reviewed("users", "change", "rita", "--group", "hr")
    reviewed.review("reject", *reviewed("ingest", "--access", "hr", status=3)["proposals"], REASON)
    assert REASON in reviewed("ingest")["skipped"][0]["reason"]
    reviewed("ingest", "raw/refit.md", status=3)
    reviewed.approve()
    assert [source["origin"] for source in reviewed("access", "list")["sources"]] == ["raw/refit.md"]


def test_what_changed_after_the_look_does_not_land(reviewed):
    (seen,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    (newer,) = reviewed.add("refit.md", REFIT.replace("gas", "coal"), status=3)["proposals"]
    assert reviewed.review("approve", seen, status=3)["proposals"] == reviewed.waiting() == [newer]
    assert "coal" in diff_text(reviewed.review("show", seen))
    assert "coal" not in reviewed.page("Zorvane")


def test_an_overtaken_proposal_is_planned_again_and_builds_on_nothing_unapproved(reviewed, tmp_path):
    log = tmp_path / "tasks"
    model = ("--model", scripted.model(log=log))
    (refit,) = reviewed.add("refit.md", REFIT, *model, status=3)["proposals"]
    log.unlink()
    (sale,) = reviewed.add("sale.md", SALE, *model, status=3)["proposals"]
    assert "engine" not in log.read_text()
    reviewed.approve_shown(refit)

    assert not reviewed.review("show", sale)["pages"]
    assert "--model" in reviewed.review("approve", sale, status=2)["error"]["message"]
    (replanned,) = reviewed.review("approve", sale, *model, status=3)["proposals"]
    assert "bidder" not in reviewed.page("Zorvane")
    reviewed.approve_shown(replanned)
    assert all(word in reviewed.page("Zorvane") for word in ("bidder", "engine"))


def test_an_agents_overtaken_proposal_goes_back_to_the_agent(reviewed):
    reviewed.add("sale.md", SALE, "--model", "agent", status=3)
    reviewed.answer_tasks()
    (sale,) = reviewed.waiting()
    reviewed.approve_shown(*reviewed.add("refit.md", REFIT, status=3)["proposals"])
    assert reviewed.review("approve", sale, status=3)["pending"] == "agent"
    reviewed.answer_tasks()
    reviewed.approve()
    assert not reviewed.waiting()
    assert "bidder" in reviewed.page("Zorvane")


def test_a_proposal_that_can_no_longer_be_carried_out_says_so(reviewed):
    (merge,) = reviewed("merge", "Mirlow", "Zorvane", status=3)["proposals"]
    reviewed("remove", "mirlow")
    assert "could not be planned again" in reviewed.review("show", merge)["note"]
    reviewed.review("approve", merge, status=2)
    reviewed.review("reject", merge, "Mirlow is gone.")


def test_a_reviewer_sees_only_what_is_open_to_them(reviewed):
    reviewed("users", "add", "hana", "--role", "reviewer", "--group", "hr")
    (closed,) = reviewed.add("sale.md", SALE, "--access", "hr", status=3)["proposals"]
    (shared,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    assert (reviewed.waiting("--user", "rita"), reviewed.waiting("--user", "carl")) == ([shared], [])
    for command in (("show", closed), ("approve", closed), ("reject", closed, REASON)):
        assert reviewed.review(*command, status=2)["error"]["code"] == "not-found"
    reviewed.approve_shown(closed, user="hana")

    shown = reviewed.review("show", shared)
    assert "bidder" not in shown.stdout
    assert "engine" in diff_text(shown)
    reviewed("access", "close", "zorvane", "hr")
    assert "forty" not in reviewed.review("show", shown["id"], status=None).stdout


def test_a_new_version_of_a_named_source_waits_though_no_quote_changes(reviewed):
    reviewed.require_approval('["sources/zorvane"]')
    text = (reviewed.inbox / "zorvane.md").read_text() + "\nand so on and so forth\n"
    reviewed.add("zorvane.md", text, status=3)
    assert "so forth" in diff_text(reviewed.review("show", *reviewed.waiting()))


@pytest.mark.parametrize("state", ["waiting", "rejected", "landed"])
def test_erasing_leaves_no_trace_in_proposals_and_spares_the_others(reviewed, state):
    reviewed.write("raw/qzfile.md", "# Qztitle\n\nZorvane hides qzword under the deck. Zorvane is watched.\n")
    (secret,) = reviewed("ingest", "--model", scripted.model(), status=3)["proposals"]
    if state == "rejected":
        reviewed.review("reject", secret, "Nobody must read of the qzword.")
    elif state == "landed":
        reviewed.approve()
        reviewed("query", "What does Zorvane hide?", "--save", status=3)
        reviewed("retract", "Zorvane hides qzword", status=3)
    reviewed.add("refit.md", REFIT, status=3)

    assert reviewed("remove", "raw/qzfile.md", "--erase")["left"] == []
    for path, data in reviewed.files(".citewiki", "raw", "text", "wiki", "ledger").items():
        assert b"qzword" not in data.lower(), path
        assert b"qztitle" not in data.lower(), path
    assert len(reviewed("review")["proposals"]) == 1
    reviewed.approve()
    assert "engine" in reviewed.page("Zorvane")
    assert reviewed("verify")["ok"]


def test_a_proposals_id_holds_on_another_day(reviewed, monkeypatch):
    reviewed.require_approval('"all"')
    reviewed.add("refit.md", REFIT, status=3)
    (proposal,) = reviewed.waiting()
    reviewed.review("show", proposal)
    monkeypatch.setattr("citewiki.store.history.log.today", lambda: "2099-01-01")
    reviewed.review("approve", proposal)
    assert "engine" in reviewed.page("Zorvane")


def test_two_reviewers_at_once_land_it_once(reviewed):
    reviewed("users", "add", "hana", "--role", "reviewer")
    (proposal,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    for reviewer in ("rita", "hana"):
        reviewed.review("show", proposal, user=reviewer)
    runs = [reviewed.spawn("review", "approve", proposal, "--user", user) for user in ("rita", "hana")]
    for run in runs:
        run.communicate()
    assert sorted(run.returncode for run in runs) == [0, 2]
    assert len(reviewed("audit", "--kind", "approve")["entries"]) == 1


def test_after_a_kill_a_proposal_has_landed_with_its_approval_or_still_waits(reviewed, tmp_path):
    (proposal,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    reviewed.git("config", "user.name", "Another owner")
    reviewed("review", "show", proposal)
    outcomes = set()
    for run in faults.run_at_each_write(
        "kill", reviewed.root, tmp_path, "review", "approve", proposal, step=13
    ):
        copy = type(reviewed)(run.root)
        assert copy("verify")["ok"]
        approvals = copy("audit", "--kind", "approve")["entries"]
        outcomes.add(("engine" in copy.page("Zorvane"), len(approvals), len(copy.waiting())))
    assert outcomes == {(True, 1, 0), (False, 0, 1)}


def test_approving_what_has_landed_anyway_closes_it(reviewed):
    reviewed.write("raw/refit.md", REFIT)
    reviewed("ingest", status=3)
    reviewed("users", "add", "adam", "--role", "admin")
    reviewed.approve_shown(*reviewed("ingest", "--user", "adam", status=3)["proposals"])
    assert not any(reviewed.approve()["pages"].values())
    assert not reviewed.waiting()
    assert len(reviewed("audit", "--kind", "approve")["entries"]) == 2
