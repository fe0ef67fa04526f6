"""An overload is waited out, and a task that fails costs only the page that it was for."""

import anyio
import pytest

from support.billing_provider import BOATS, notes
from support.provider_server import Rejected, Stopped


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for, at their real lengths. None is taken."""
    durations = []
    real_sleep = anyio.sleep

    async def record_sleep(seconds):
        durations.append(seconds)
        await real_sleep(0)

    monkeypatch.setattr("citewiki.llm.retry.FIRST_PAUSE", 0.5)
    monkeypatch.setattr(anyio, "sleep", record_sleep)
    return durations


def refusing(kind, words):
    """Return a script that refuses each task of this kind which holds these words."""

    def script(call):
        if call.kind == kind and words in call.turns[0]:
            return Stopped("refusal")
        return call.good_reply

    return script


def stale_pages(result):
    return {failure["page"].rpartition("/")[2].removesuffix(".md") for failure in result["failed_pages"]}


def written_pages(vault):
    """Return the subjects whose pages hold a statement by the model."""
    subjects = set()
    for data in vault.files("ledger/pages").values():
        record = data.decode()
        if "openai:some-model" in record:
            subjects.update(name for name in BOATS if f'"title": "{name}"' in record)
    return subjects


@pytest.mark.parametrize(
    ("provider", "rejection"),
    [("anthropic", Rejected("server")), ("google", Rejected("server")), ("openai", Rejected("rate", "1"))],
)
def test_minutes_of_overload_fail_nothing(vault, server, pauses, provider, rejection):
    server.script = lambda call: rejection if sum(pauses) < 300 else call.good_reply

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
def test_a_page_that_is_refused_stays_stale_and_the_rest_is_committed(vault, server, kind):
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
    assert {failure["page"] for failure in result["failed_pages"]} <= set(refreshed["pages"]["updated"])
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

    assert [failure["page"] for failure in result["failed_pages"]] == ["wiki/sources/Cedar.md"]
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

    review = vault("review", "show", proposal, "--user", "rita")
    vault("review", "approve", review["id"], "--user", "rita", status=None)

    assert "Alder" in vault.titles()
