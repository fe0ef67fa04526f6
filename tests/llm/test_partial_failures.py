"""An overload is waited out, and a task that fails costs only the page that it was for."""

import anyio
import pytest

from support.billing_provider import BOATS, notes
from support.provider_server import Rejected, Stopped


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for, at their real lengths. None is taken."""
    asked, sleep = [], anyio.sleep
    monkeypatch.setattr("citewiki.llm.retry.FIRST_PAUSE", 0.5)
    monkeypatch.setattr(anyio, "sleep", lambda seconds: asked.append(seconds) or sleep(0))
    return asked


def refusing(kind, words):
    return lambda call: (
        Stopped("refusal") if call.kind == kind and words in call.turns[0] else call.good_reply
    )


def stale_pages(result):
    return {failed["page"].rpartition("/")[2].removesuffix(".md") for failed in result["failed_pages"]}


def written_pages(vault):
    """The subjects whose pages hold a statement by the model."""
    records = [data.decode() for data in vault.files("ledger/pages").values()]
    by_model = [record for record in records if "openai:some-model" in record]
    return {name for name in BOATS if any(f'"title": "{name}"' in record for record in by_model)}


@pytest.mark.parametrize(
    ("provider", "trouble"),
    [("anthropic", Rejected("server")), ("google", Rejected("server")), ("openai", Rejected("rate", "1"))],
)
def test_minutes_of_overload_fail_nothing(vault, server, pauses, provider, trouble):
    server.script = lambda call: trouble if sum(pauses) < 300 else call.good_reply

    result = vault("ingest", *notes(vault), *server.options(provider), "--parallel", 1)

    assert {source["state"] for source in result["sources"]} == {"added"}


def test_a_long_retry_after_is_honoured(vault, server, ferry, pauses):
    server.first(Rejected("server", retry_after="400"))

    vault("ingest", ferry, *server.options("anthropic"))

    assert max(pauses) == 400


def test_an_outage_is_waited_for_once_and_not_for_each_task(vault, server, pauses):
    server.script = lambda call: Rejected("server")

    vault("ingest", *notes(vault), *server.options("anthropic"), "--parallel", 1, status=1)

    assert 300 < sum(pauses) < 900


@pytest.mark.parametrize("kind", ["write", "check"])
def test_a_page_that_is_refused_stays_stale_and_the_rest_lands(vault, server, kind):
    server.script = refusing(kind, "Cedar carries")

    result = vault("ingest", *notes(vault), *server.options("openai"), status=1)

    assert {source["state"] for source in result["sources"]} == {"added"}
    assert {"Cedar"} <= stale_pages(result) <= {"Cedar", "overview"}
    assert written_pages(vault) == set(BOATS) - {"Cedar"}
    assert "Cedar carries 22 passengers." in vault.page("Cedar")
    assert vault("verify")["ok"]

    assert "Cedar.md" in vault.plain("refresh", *server.options("openai"), status=1).stdout
    server.first()
    server.calls.clear()
    refreshed = vault("refresh", *server.options("openai"))

    assert written_pages(vault) == set(BOATS)
    assert {failed["page"] for failed in result["failed_pages"]} <= set(refreshed["pages"]["updated"])
    assert server.asked("read") == []


def test_a_judge_that_never_answers_lets_nothing_through(vault, server):
    server.script = lambda call: "Sorry, no." if call.kind == "check" else call.good_reply

    result = vault("ingest", *notes(vault)[:2], *server.options("openai"), status=1)

    assert set(BOATS[:2]) <= stale_pages(result)
    assert written_pages(vault) == set()


def test_a_failure_to_link_or_compare_fails_no_source(vault, server):
    server.script = refusing("other", "")

    result = vault("ingest", *notes(vault), *server.options("openai"))

    assert written_pages(vault) == set(BOATS)
    assert "'link' task" in str(result["warnings"])


def test_refresh_goes_on_past_a_source_that_cannot_be_read(vault, server):
    vault("ingest", *notes(vault))
    server.script = refusing("read", "Cedar")

    result = vault("refresh", *server.options("openai"), status=1)

    assert [failed["page"] for failed in result["failed_pages"]] == ["wiki/sources/Cedar.md"]
    assert set(BOATS) - {"Cedar"} <= written_pages(vault)


def test_a_page_keeps_its_prose_if_writing_it_anew_fails(vault, server):
    vault("ingest", *notes(vault), *server.options("openai"))
    before = vault.page("Cedar")
    server.script = refusing("write", "Cedar")

    vault("refresh", *server.options("openai", "other-model"), status=1)
    steered = vault("steer", "Cedar", "Be brief.", *server.options("openai"), status=2)

    assert steered["error"]["code"] == "task-failed"
    assert vault.page("Cedar") == before


def test_a_proposal_with_a_stale_page_is_approved_without_a_model(vault, server):
    vault("users", "add", "rita", "--role", "reviewer")
    vault.write("citewiki.toml", 'approval = ["Alder"]\n')
    server.script = refusing("write", '"title":"Alder"')
    (proposal,) = vault("ingest", notes(vault)[0], *server.options("openai"), status=3)["proposals"]

    shown = vault("review", "show", proposal, "--user", "rita")
    vault("review", "approve", shown["id"], "--user", "rita", status=None)

    assert "Alder" in vault.titles()
