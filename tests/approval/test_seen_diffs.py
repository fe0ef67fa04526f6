"""Only a diff that the reviewer was shown can land, and planning again lands nothing."""

import re

import pytest

from citewiki import Wiki
from support import scripted
from support.web_client import web_client

REFIT = "# Refit\n\nZorvane got a new engine in the spring. Zorvane now burns gas.\n"
SALE = "# Sale\n\nZorvane is for sale since the autumn. Zorvane has one bidder.\n"


@pytest.fixture
def model():
    return scripted.model()


@pytest.fixture
def overtaken(reviewed, model):
    """The id of a proposal that Rita saw before another one changed its page."""
    (refit,) = reviewed.add("refit.md", REFIT, "--model", model, status=3)["proposals"]
    (sale,) = reviewed.add("sale.md", SALE, "--model", model, status=3)["proposals"]
    reviewed.review("show", sale)
    reviewed.approve_shown(refit)
    return sale


def test_a_diff_that_only_others_saw_does_not_land(reviewed):
    reviewed("users", "add", "hana", "--role", "reviewer")
    (proposal,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    reviewed("review", "show", proposal)
    reviewed.review("show", proposal, user="hana")
    before = reviewed.files()

    for _ in range(2):
        assert reviewed.review("approve", proposal, status=3)["proposals"] == [proposal]
    assert reviewed.files() == before
    reviewed.approve_shown(proposal)
    assert "engine" in reviewed.page("Zorvane")


def test_a_look_outlasts_a_commit_that_leaves_the_lines_alone(reviewed):
    reviewed("users", "add", "hana", "--role", "reviewer")
    (proposal,) = reviewed.add("refit.md", REFIT, status=3)["proposals"]
    reviewed.review("show", proposal)
    reviewed("hosts", "allow", "example.org")
    reviewed.review("show", proposal, user="hana")
    reviewed.review("approve", proposal)
    assert "engine" in reviewed.page("Zorvane")


def test_approving_never_lands_what_a_model_has_just_planned(reviewed, overtaken, model):
    shown = reviewed.review("show", overtaken)
    assert (shown["pages"], shown["needs_replanning"], shown["may_approve"]) == ([], True, False)
    before = reviewed.files()

    (replanned,) = reviewed.review("approve", overtaken, "--model", model, status=3)["proposals"]
    reviewed.review("approve", replanned, "--model", model, status=3)

    assert reviewed.files() == before
    reviewed.approve_shown(replanned)
    assert "bidder" in reviewed.page("Zorvane")


def test_replan_prints_the_diff_and_lands_nothing(reviewed, overtaken, model):
    assert (
        f"review replan {overtaken}" in reviewed.plain("review", "show", overtaken, "--user", "rita").stdout
    )
    before = reviewed.files()

    printed = reviewed.plain("review", "replan", overtaken, "--model", model, "--user", "rita").stdout

    assert "bidder" in printed
    assert reviewed.files() == before
    reviewed.review("approve", re.search(r"review approve (\w+)", printed)[1])
    assert "bidder" in reviewed.page("Zorvane")


def test_python_replans_and_then_approves(reviewed, overtaken, model):
    wiki = Wiki(reviewed.root, user="rita", model=model)
    replanned = wiki.replan(overtaken)
    assert replanned.outcome.usage.calls
    assert "bidder" in str(replanned.pages) and "bidder" not in reviewed.page("Zorvane")
    assert wiki.approve(replanned.id).pending is None


@pytest.mark.parametrize("prefix", ["/review", "/api/proposals"])
def test_the_reader_and_the_api_offer_to_plan_again(reviewed, overtaken, model, prefix):
    rita = web_client(reviewed, reviewed.tokens["rita"], model=model)
    screen = rita.get(f"/review/{overtaken}").text
    assert f"{overtaken}/replan" in screen and "/approve" not in screen

    assert "bidder" in rita.post(f"{prefix}/{overtaken}/replan").text
    assert "bidder" not in reviewed.page("Zorvane")
    rita.post(f"{prefix}/{reviewed.waiting()[0]}/approve")
    assert "bidder" in reviewed.page("Zorvane")
