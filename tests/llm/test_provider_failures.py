"""Whatever a provider does, no bad reply is stored, no key is shown, and the message says what to do."""

import signal
import socket
import subprocess
import sys
import threading
from itertools import product

import anyio
import pytest

from support.provider_server import (
    KEY_VARIABLES,
    HangUp,
    Raw,
    Rejected,
    Silence,
    Stopped,
    key_of,
)


def about_ferry(trouble):
    return lambda call: trouble if "Marlow" in call.turns[0] else call.good_reply


def by_name(result):
    return {source["origin"].replace("\\", "/").rpartition("/")[2]: source for source in result["sources"]}


def assert_no_key(vault, result):
    assert "sk-test" not in result.stdout + result.stderr
    assert [path for path, data in vault.files(".").items() if b"sk-test" in data] == []


def assert_unavailable(vault, result, *phrases):
    assert result["error"]["code"] == "model-unavailable"
    for phrase in phrases:
        assert phrase in result["error"]["message"]
    assert vault.titles("source", "concept", "entity") == set()
    assert_no_key(vault, result)


@pytest.mark.parametrize("provider", ["anthropic", "google", "azure"])
def test_a_missing_key(vault, server, provider, ferry, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLES[provider])

    result = vault("ingest", ferry, *server.options(provider), status=2)

    assert_unavailable(vault, result, KEY_VARIABLES[provider])
    assert server.calls == []


def test_a_key_pasted_with_white_space_works(vault, server, ferry, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f" {key_of('openai')}\r\n")

    vault("ingest", ferry, *server.options("openai"))

    assert server.calls[0].key == key_of("openai")


def test_a_key_pasted_with_curly_quotes_is_refused(vault, server, ferry, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{key_of('openai')}”")

    assert_unavailable(vault, vault("ingest", ferry, *server.options("openai"), status=2), "OPENAI_API_KEY")


@pytest.mark.parametrize(("error", "advice"), [("key", "_API_KEY"), ("model", "name"), ("quota", "quota")])
def test_an_error_that_no_task_can_pass_stops_the_run(vault, server, provider, ferry, light, error, advice):
    server.script = lambda call: Rejected(error)

    result = vault("ingest", ferry, light, *server.options(provider), "--parallel", 1, status=2)

    assert_unavailable(vault, result, advice)
    assert len(server.calls) == 1


def test_an_address_where_nothing_listens(vault, server, provider, ferry):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        result = vault("ingest", ferry, "--model", f"{provider}:m", "--base-url", address, status=2)

    assert_unavailable(vault, result, address, "cannot be reached")


def test_an_address_without_a_scheme(vault, server, ferry):
    address = f"127.0.0.1:{server.server_port}"

    result = vault("ingest", ferry, "--model", "openai:m", "--base-url", address, status=2)

    assert "http://" in result["error"]["message"]


def test_a_redirect_does_not_take_the_key_elsewhere(vault, server, provider, ferry):
    server.first(Raw(307, "", {"Location": server.url("openai") + "/chat/completions"}))

    assert_unavailable(vault, vault("ingest", ferry, *server.options(provider), status=2), "--base-url")
    assert len(server.calls) == 1


@pytest.mark.parametrize("spec", ["gpt-5", "openai:", "claude:sonnet", "command:", "command:say 'hello"])
def test_a_bad_model_lists_the_forms(vault, ferry, spec):
    message = vault("ingest", ferry, "--model", spec, status=2)["error"]["message"]

    assert all(f"{form}:" in message for form in (*KEY_VARIABLES, "command"))


def test_replies_that_arrived_before_a_stop_are_not_asked_for_again(vault, server, ferry, light):
    server.script = about_ferry(Rejected("quota"))
    vault("ingest", ferry, light, *server.options("openai"), "--parallel", 2, status=2)
    server.first()

    vault("ingest", ferry, light, *server.options("openai"))

    assert sum("Tern" in call.turns[0] for call in server.asked("read")) == 1
    assert {"Marlow", "Tern"} <= vault.titles()


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(
    vault, server, provider, ferry, monkeypatch
):
    pauses, sleep = [], anyio.sleep
    monkeypatch.setattr(anyio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    server.first(Rejected("rate", retry_after="17"))

    result = vault("ingest", ferry, *server.options(provider))

    assert 17 in pauses
    assert result["usage"]["calls"] == len(server.calls)


@pytest.mark.parametrize("trouble", [Rejected("server"), HangUp(), "", '{"subjects": ['], ids=repr)
def test_trouble_that_passes_does_no_harm(vault, server, provider, ferry, trouble):
    server.first(trouble)

    vault("ingest", ferry, *server.options(provider))

    assert len(server.asked("read")) == 2
    assert "Marlow" in vault.titles()


LASTING_TROUBLE = {
    "rate limit": (Rejected("rate", retry_after="0"), "--parallel"),
    "long rate limit": (Rejected("rate", retry_after="3600"), "3600 seconds"),
    "5xx": (Rejected("server"), "Run again later"),
    "web page": (Raw(200, "<html>Sign in to this network</html>"), "Run again"),
    "no completion": (Raw(200, {}), "Run again"),
    "refusal": (Stopped("refusal"), "refused"),
    "malformed": ('{"subjects": "none", "claims": []}', "subjects"),
    "empty": ("", "empty"),
    "cut off": (Stopped("length", '{"subjects": ['), "cut off"),
    "too long": (Rejected("long"), "too long"),
}


# Ollama's API has no way to mark a refusal.
@pytest.mark.parametrize(
    ("provider", "case"),
    [pair for pair in product(KEY_VARIABLES, LASTING_TROUBLE) if pair != ("ollama", "refusal")],
)
def test_trouble_that_lasts_fails_its_own_source_alone(vault, server, provider, ferry, light, case):
    trouble, phrase = LASTING_TROUBLE[case]
    server.script = about_ferry(trouble)

    result = vault("ingest", ferry, light, *server.options(provider), status=1)

    sources = by_name(result)
    assert (sources["ferry.md"]["state"], sources["light.md"]["state"]) == ("failed", "added")
    assert phrase in sources["ferry.md"]["error"]
    assert result["usage"]["calls"] == len(server.calls)
    assert [claim for claim in vault("claims")["claims"] if "Marlow" in claim["quote"]] == []
    assert_no_key(vault, result)


def test_a_failed_task_alone_is_asked_again(vault, server, ferry, light):
    server.script = about_ferry("Sorry, no.")
    vault("ingest", ferry, light, *server.options("openai"), status=1)
    server.first()
    server.calls.clear()

    sources = by_name(vault("ingest", ferry, light, *server.options("openai")))

    assert (sources["ferry.md"]["state"], sources["light.md"]["state"]) == ("added", "unchanged")
    assert len(server.asked("read")) == 1


def test_a_failed_write_keeps_the_read(vault, server, ferry):
    server.script = lambda call: Stopped("refusal") if call.kind == "write" else call.good_reply
    vault("ingest", ferry, *server.options("openai"), status=1)
    server.first()

    vault("ingest", ferry, *server.options("openai"))

    assert len(server.asked("read")) == 1
    assert "Marlow was refitted in 2019." in vault.page("Marlow")


def test_a_time_out(vault, server, provider, ferry):
    server.script = lambda call: Silence()

    result = vault("ingest", ferry, *server.options(provider), "--timeout", 0.2, status=1)

    assert "--timeout" in result["sources"][0]["error"]


def test_a_key_that_comes_back_in_a_reply_is_not_stored(vault, server, ferry):
    server.first({"subjects": [{"name": "Marlow", "aliases": [key_of("openai")]}], "claims": []})

    assert_no_key(vault, vault("ingest", ferry, *server.options("openai")))


@pytest.mark.parametrize("trouble", [Stopped("length", '{"subjects": [{"na'), Rejected("long")], ids=repr)
def test_a_task_that_does_not_fit_is_split_and_nothing_is_lost(new_vault, server, provider, ferry, trouble):
    whole, split = new_vault(), new_vault()
    whole("ingest", ferry, *server.options(provider))

    def one_at_a_time(call):
        items = call.input.get(
            {"read": "sentences", "write": "pages", "check": "statements"}.get(call.kind), []
        )
        return trouble if len(items) > 1 else call.good_reply

    server.script = one_at_a_time
    server.calls.clear()
    result = split("ingest", ferry, *server.options(provider))

    assert len(server.asked("read")) >= 7
    assert result["usage"]["calls"] == len(server.calls)
    assert split("claims")["claims"] == whole("claims")["claims"]
    assert split.page("Marlow") == whole.page("Marlow")


LLAMA_CPP_OVERFLOW = {"error": {"code": 400, "message": "the request exceeds the available context size"}}


@pytest.mark.parametrize(
    ("provider", "trouble"),
    [
        ("openai", Raw(400, LLAMA_CPP_OVERFLOW)),
        ("openai", Raw(413, "<h1>Request Entity Too Large</h1>")),
    ],
    ids=["llama.cpp", "a proxy's limit"],
)
def test_a_local_server_s_overflow_splits_the_task(vault, server, provider, ferry, trouble):
    server.first(trouble)

    vault("ingest", ferry, *server.options(provider))

    whole, first, second = (call.input["sentences"] for call in server.asked("read"))
    assert first + second == whole


def test_the_second_try_shows_the_model_its_reply_and_the_problem(vault, server, provider, ferry):
    server.first('{"subjects": [], "claims": [{"sentences": [999], "about": []}]}')

    vault("ingest", ferry, *server.options(provider))

    first, second = server.asked("read")
    task, reply, problems = second.turns
    assert (second.system, task) == (first.system, first.turns[0])
    assert "[999]" in reply
    assert "there is no sentence 999" in problems


@pytest.mark.parametrize("second", ["the same", "nonsense", Stopped("refusal")], ids=repr)
def test_a_flawed_reply_that_is_usable_is_kept(vault, server, ferry, second):
    claims = [{"sentences": [2], "about": ["Marlow"]}, {"sentences": [999], "about": ["Marlow"]}]
    flawed = {"subjects": [{"name": "Marlow"}], "claims": claims}
    server.first(flawed, flawed if second == "the same" else second)

    vault("ingest", ferry, *server.options("openai"))

    assert len(server.asked("read")) == 2
    assert len(vault("claims")["claims"]) == 1


def test_a_flawed_reply_that_is_useless_fails(vault, server, ferry):
    server.script = lambda call: {"subjects": [], "claims": [{"sentences": [999], "about": []}]}

    result = vault("ingest", ferry, *server.options("openai"), status=1)

    assert "999" in result["sources"][0]["error"]
    assert len(server.calls) == 2


def test_ctrl_c_does_not_wait_for_the_model(vault, server, ferry):
    asked = threading.Event()
    server.script = lambda call: asked.set() or Silence()
    windows = sys.platform == "win32"
    group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if windows else {}
    process = vault.spawn("ingest", ferry, *server.options("openai"), "--timeout", 3600, **group)
    try:
        assert asked.wait(120)
        process.send_signal(signal.CTRL_BREAK_EVENT if windows else signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()

    assert process.returncode != 0
    assert "Traceback" not in errors
    assert vault("verify")["ok"]
