"""The provider's bill never passes `--max-cost`, whatever becomes of the calls."""

import sys
import threading

import pytest

from support import scripted
from support.billing_provider import PRICE, BillingProvider, notes, reply_limit
from support.provider_server import HangUp, Raw, Rejected, Stopped


@pytest.fixture
def billing(server):
    server.script = BillingProvider()
    return server.script


def ingest_with_cap(vault, server, cap, *options, provider="openai", status=3):
    model = (*server.options(provider), *PRICE)
    return vault("ingest", *notes(vault), *model, "--max-cost", cap, *options, status=status)


@pytest.mark.parametrize("parallel", [1, 8])
def test_a_model_that_starts_to_think_stays_under_the_cap(vault, server, billing, provider, parallel):
    billing.thinking = lambda number: 8_000 if number else 0

    result = ingest_with_cap(vault, server, 0.25, "--parallel", parallel, provider=provider)

    assert 0.12 < billing.dollars <= 0.25
    assert result["dollars"] == pytest.approx(billing.dollars)
    assert billing.cut_off == 0


def test_a_small_cap_gets_the_work_done_in_several_runs(vault, server, billing):
    statuses = []
    while 0 not in statuses:
        assert len(statuses) < 20
        dollars_before = billing.dollars
        statuses.append(ingest_with_cap(vault, server, 0.1, status=None).status)
        assert dollars_before < billing.dollars <= dollars_before + 0.1

    assert set(statuses) == {0, 3}
    assert len(vault.titles("source")) == len(notes(vault))
    assert len({call.turns[0] for call in server.calls}) == len(server.calls)


def test_calls_run_in_parallel_where_the_cap_has_room(vault, server, billing):
    three_at_once = threading.Barrier(3)

    def thinking(number):
        if number in (1, 2, 3):
            three_at_once.wait(120)
        return 0

    billing.thinking = thinking

    assert ingest_with_cap(vault, server, 50, status=0)["unpriced_calls"] == 0


BAD_REPLIES = {"split": Stopped("length", '{"subjects": ['), "second try": "Sorry, " * 300}


@pytest.mark.parametrize("case", BAD_REPLIES)
def test_further_calls_for_one_task_are_under_the_cap(vault, server, billing, case):
    billing.script = lambda call: BAD_REPLIES[case]
    billing.thinking = lambda number: 5_000

    result = ingest_with_cap(vault, server, 0.4)

    assert 0.2 < billing.dollars <= 0.4
    assert result["usage"]["calls"] == len(server.calls)


def test_a_call_that_got_no_reply_counts_with_its_worst_case(vault, server, billing):
    billing.script = lambda call: HangUp()
    billing.thinking = lambda number: 15_000

    result = ingest_with_cap(vault, server, 0.6)

    assert 0.2 < billing.dollars <= result["cap_used"] <= 0.6
    assert result["unpriced_calls"] == len(server.calls)


def test_calls_that_an_overloaded_provider_turns_away_cost_nothing(vault, server, ferry):
    server.first(*[Rejected("server")] * 5)

    result = vault("ingest", ferry, *server.options("anthropic"), *PRICE, "--max-cost", 0.25)

    assert result["cap_used"] == pytest.approx(result["dollars"])


def test_a_reply_that_the_cap_cut_off_pauses_and_fails_no_source(vault, server, billing):
    billing.thinking = lambda number: 12_000

    result = ingest_with_cap(vault, server, 0.1)

    assert {source["state"] for source in result["sources"]} == {"pending"}
    assert len(server.calls) == 1
    assert billing.dollars <= 0.1


def test_refresh_has_one_cap_for_pages_and_saved_answers(vault, server, billing):
    vault("ingest", *notes(vault))
    vault("query", "What does Alder carry?", "--save")
    vault.add("more.md", "# Alder refit\n\nAlder carries 90 passengers since its refit.\n")
    billing.thinking = lambda number: 3_000

    result = vault("refresh", *server.options("openai"), *PRICE, "--max-cost", 0.3, status=3)

    assert 0 < billing.dollars <= 0.3
    assert result["dollars"] == pytest.approx(billing.dollars)


@pytest.mark.parametrize("field", ["max_tokens", "max_completion_tokens"])
def test_a_compatible_server_gets_the_limit_under_the_name_that_it_knows(vault, server, ferry, field):
    refusal = Raw(400, {"error": {"message": "Unsupported parameter: 'max_tokens'."}})

    def script(call):
        return refusal if field != "max_tokens" and "max_tokens" in call.body else call.good_reply

    server.script = script

    vault("ingest", ferry, *server.options("openai"), *PRICE, "--max-cost", 5)

    assert all(call.body[field] for call in server.calls)


def test_a_model_with_short_replies_gets_a_limit_that_it_takes(vault, server, ferry):
    refusal = Raw(400, {"error": {"message": "max_tokens is too large: this model supports at most 4096."}})
    server.script = lambda call: refusal if reply_limit(call) > 4096 else call.good_reply

    result = vault("ingest", ferry, *server.options("openai"), *PRICE, "--max-cost", 5)

    assert result["sources"][0]["state"] == "added"


def test_a_program_is_told_its_limit_and_stopped_at_it(vault, ferry, tmp_path):
    program = tmp_path / "talker.py"
    log = tmp_path / "request"
    program.write_text(
        "import sys\nopen(sys.argv[1], 'wb').write(sys.stdin.buffer.read())\nwhile True: print('so ' * 99)\n"
    )
    model = f'command:"{sys.executable}" "{program}" "{log}"'

    result = vault("ingest", ferry, "--model", model, *PRICE, "--max-cost", 0.1, status=3)

    assert result["usage"]["completion_tokens"] == scripted.logged(log)[0]["max_tokens"]
    assert result["dollars"] <= 0.1


@pytest.mark.parametrize(
    ("provider", "model"),
    [("anthropic", "claude-haiku-4-5"), ("openai", "gpt-5"), ("google", "gemini-2.5-pro")],
)
def test_the_cap_holds_at_list_price(vault, server, billing, provider, model):
    billing.thinking = lambda number: 8_000 if number else 0

    result = vault("ingest", *notes(vault), *server.options(provider, model), "--max-cost", 0.2, status=3)

    assert 0.08 < result["dollars"] <= 0.2
    assert billing.cut_off == 0
