"""Only a diff that the reviewer was shown can land, and planning again lands nothing."""

import re

import pytest
from starlette.testclient import TestClient

from citewiki import Wiki
from citewiki.interfaces.auth import Address, AuthMiddleware
from citewiki.interfaces.web.app import create_app
from support import scripted

REFIT = "# Refit\n\nZorvane got a new engine in the spring. Zorvane now burns gas.\n"
SALE = "# Sale\n\nZorvane is for sale since the autumn. Zorvane has one bidder.\n"


@pytest.fixture
def model():
    return scripted.model()


@pytest.fixture
def overtaken(guarded, model):
    """The id of a proposal that Rita saw before another one changed its page."""
    (refit,) = guarded.add("refit.md", REFIT, "--model", model, status=3)["proposals"]
    (sale,) = guarded.add("sale.md", SALE, "--model", model, status=3)["proposals"]
    guarded.review("show", sale)
    guarded.approve_shown(refit)
    return sale


def test_a_diff_that_only_others_saw_does_not_land(guarded):
    guarded("users", "add", "hana", "--role", "reviewer")
    (proposal,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    guarded("review", "show", proposal)
    guarded.review("show", proposal, user="hana")
    before = guarded.files()

    for _ in range(2):
        assert guarded.review("approve", proposal, status=3)["proposals"] == [proposal]
    assert guarded.files() == before
    guarded.approve_shown(proposal)
    assert "engine" in guarded.page("Zorvane")


def test_a_look_outlasts_a_commit_that_leaves_the_lines_alone(guarded):
    guarded("users", "add", "hana", "--role", "reviewer")
    (proposal,) = guarded.add("refit.md", REFIT, status=3)["proposals"]
    guarded.review("show", proposal)
    guarded("hosts", "allow", "example.org")
    guarded.review("show", proposal, user="hana")
    guarded.review("approve", proposal)
    assert "engine" in guarded.page("Zorvane")


def test_approving_never_lands_what_a_model_has_just_planned(guarded, overtaken, model):
    shown = guarded.review("show", overtaken)
    assert (shown["pages"], shown["needs_replanning"], shown["may_approve"]) == ([], True, False)
    before = guarded.files()

    (replanned,) = guarded.review("approve", overtaken, "--model", model, status=3)["proposals"]
    guarded.review("approve", replanned, "--model", model, status=3)

    assert guarded.files() == before
    guarded.approve_shown(replanned)
    assert "bidder" in guarded.page("Zorvane")


def test_replan_prints_the_diff_and_lands_nothing(guarded, overtaken, model):
    assert f"review replan {overtaken}" in guarded.plain("review", "show", overtaken, "--user", "rita").stdout
    before = guarded.files()

    printed = guarded.plain("review", "replan", overtaken, "--model", model, "--user", "rita").stdout

    assert "bidder" in printed
    assert guarded.files() == before
    guarded.review("approve", re.search(r"review approve (\w+)", printed)[1])
    assert "bidder" in guarded.page("Zorvane")


def test_python_replans_and_then_approves(guarded, overtaken, model):
    wiki = Wiki(guarded.root, user="rita", model=model)
    replanned = wiki.replan(overtaken)
    assert replanned.outcome.usage.calls
    assert "bidder" in str(replanned.pages) and "bidder" not in guarded.page("Zorvane")
    assert wiki.approve(replanned.id).pending is None


@pytest.mark.parametrize("prefix", ["/review", "/api/proposals"])
def test_the_reader_and_the_api_offer_to_plan_again(guarded, overtaken, model, prefix):
    app = AuthMiddleware(create_app(Wiki(guarded.root, model=model)), guarded.root, Address())
    rita = TestClient(
        app, "http://127.0.0.1:8000", headers={"Authorization": f"Bearer {guarded.tokens['rita']}"}
    )
    screen = rita.get(f"/review/{overtaken}").text
    assert f"{overtaken}/replan" in screen and "/approve" not in screen

    assert "bidder" in rita.post(f"{prefix}/{overtaken}/replan").text
    assert "bidder" not in guarded.page("Zorvane")
    rita.post(f"{prefix}/{guarded.waiting()[0]}/approve")
    assert "bidder" in guarded.page("Zorvane")
