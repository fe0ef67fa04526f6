"""Whatever a provider does, no bad reply is stored, no key is shown, and the message says what to do."""

import signal
import socket
import subprocess
import sys
import threading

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


def failing_for_ferry(bad_reply):
    """Return a script that gives this reply to each task about the ferry, and good replies to the others."""
    return lambda call: bad_reply if "Marlow" in call.turns[0] else call.good_reply


def note_about(vault, name):
    """Write a source of three sentences whose only subject is this name, and return its path."""
    sentences = [f"{name} runs across the sound.", f"{name} was refitted in 2019.", f"{name} burns diesel."]
    return vault.source(f"{name}.md", f"# {name} notes\n\n" + "\n\n".join(sentences) + "\n")


def sources_by_name(result):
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
def test_a_missing_key_is_named_and_nothing_is_sent(vault, server, provider, ferry, monkeypatch):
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
def test_an_error_that_would_fail_every_task_stops_the_run(
    vault, server, provider, ferry, light, error, advice
):
    server.script = lambda call: Rejected(error)

    result = vault("ingest", ferry, light, *server.options(provider), "--parallel", 1, status=2)

    assert_unavailable(vault, result, advice)
    assert len(server.calls) == 1


def test_an_address_where_nothing_listens_is_reported(vault, server, provider, ferry):
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{bound_socket.getsockname()[1]}"
        result = vault("ingest", ferry, "--model", f"{provider}:m", "--base-url", address, status=2)

    assert_unavailable(vault, result, address, "cannot be reached")


def test_an_address_without_a_scheme_is_refused(vault, server, ferry):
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
    server.script = failing_for_ferry(Rejected("quota"))
    vault("ingest", ferry, light, *server.options("openai"), "--parallel", 2, status=2)
    server.first()

    vault("ingest", ferry, light, *server.options("openai"))

    assert sum("Tern" in call.turns[0] for call in server.asked("read")) == 1
    assert {"Marlow", "Tern"} <= vault.titles()


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(
    vault, server, provider, ferry, monkeypatch
):
    pauses = []
    real_sleep = anyio.sleep

    async def record_sleep(seconds):
        pauses.append(seconds)
        await real_sleep(0)

    monkeypatch.setattr(anyio, "sleep", record_sleep)
    server.first(Rejected("rate", retry_after="17"))

    result = vault("ingest", ferry, *server.options(provider))

    assert 17 in pauses
    assert result["usage"]["calls"] == len(server.calls)


# Each key is the subject of a source whose `read` task gets this reply once.
TRANSIENT_FAILURES = {"Alder": Rejected("server"), "Birch": HangUp(), "Cedar": "", "Damson": '{"subjects": ['}


def test_a_transient_failure_is_retried_and_does_no_harm(vault, server, provider):
    remaining_failures = dict(TRANSIENT_FAILURES)

    def script(call):
        for name in TRANSIENT_FAILURES:
            if name in call.turns[0] and name in remaining_failures:
                return remaining_failures.pop(name)
        return call.good_reply

    server.script = script
    files = [note_about(vault, name) for name in TRANSIENT_FAILURES]

    vault("ingest", *files, *server.options(provider))

    for name in TRANSIENT_FAILURES:
        assert sum(name in call.turns[0] for call in server.asked("read")) == 2, name
    assert TRANSIENT_FAILURES.keys() <= vault.titles()


# Each key is the subject of a source whose tasks always get this reply. The phrase is expected in its error.
LASTING_FAILURES = {
    "Alder": (Rejected("rate", retry_after="0"), "--parallel"),
    "Birch": (Rejected("rate", retry_after="3600"), "3600 seconds"),
    "Cedar": (Rejected("server"), "Run again later"),
    "Damson": (Raw(200, "<html>Sign in to this network</html>"), "Run again"),
    "Elder": (Raw(200, {}), "Run again"),
    "Fennel": (Stopped("refusal"), "refused"),
    "Gorse": ('{"subjects": "none", "claims": []}', "subjects"),
    "Hazel": ("", "empty"),
    "Juniper": (Stopped("length", '{"subjects": ['), "cut off"),
    "Larch": (Rejected("long"), "too long"),
}


def test_a_lasting_failure_fails_only_its_own_source(vault, server, provider, light):
    failures = dict(LASTING_FAILURES)
    if provider == "ollama":
        del failures["Fennel"]  # Ollama's API has no way to mark a refusal.

    def script(call):
        for name, (bad_reply, _) in failures.items():
            if name in call.turns[0]:
                return bad_reply
        return call.good_reply

    server.script = script
    files = [note_about(vault, name) for name in failures]

    result = vault("ingest", *files, light, *server.options(provider), status=1)

    sources = sources_by_name(result)
    quotes = " ".join(claim["quote"] for claim in vault("claims")["claims"])
    assert sources["light.md"]["state"] == "added"
    for name, (_, phrase) in failures.items():
        assert sources[f"{name}.md"]["state"] == "failed", name
        assert phrase in sources[f"{name}.md"]["error"], name
        assert name not in quotes
    assert result["usage"]["calls"] == len(server.calls)
    assert_no_key(vault, result)


def test_a_failed_task_alone_is_asked_again(vault, server, ferry, light):
    server.script = failing_for_ferry("Sorry, no.")
    vault("ingest", ferry, light, *server.options("openai"), status=1)
    server.first()
    server.calls.clear()

    sources = sources_by_name(vault("ingest", ferry, light, *server.options("openai")))

    assert (sources["ferry.md"]["state"], sources["light.md"]["state"]) == ("added", "unchanged")
    assert len(server.asked("read")) == 1


def test_a_failed_write_keeps_the_read(vault, server, ferry):
    server.script = lambda call: Stopped("refusal") if call.kind == "write" else call.good_reply
    vault("ingest", ferry, *server.options("openai"), status=1)
    server.first()

    vault("ingest", ferry, *server.options("openai"))

    assert len(server.asked("read")) == 1
    assert "Marlow was refitted in 2019." in vault.page("Marlow")


def test_a_timeout_names_the_flag_that_sets_it(vault, server, provider, ferry):
    server.script = lambda call: Silence()

    result = vault("ingest", ferry, *server.options(provider), "--timeout", 0.2, status=1)

    assert "--timeout" in result["sources"][0]["error"]


def test_a_key_that_comes_back_in_a_reply_is_not_stored(vault, server, ferry):
    server.first({"subjects": [{"name": "Marlow", "aliases": [key_of("openai")]}], "claims": []})

    assert_no_key(vault, vault("ingest", ferry, *server.options("openai")))


DIVISIBLE_FIELDS = {"read": "sentences", "write": "pages", "check": "statements"}


def one_item_at_a_time(overflow_reply):
    """Return a script that gives this reply to each task with more than one sentence, page or statement."""

    def script(call):
        items = call.input.get(DIVISIBLE_FIELDS.get(call.kind), [])
        return overflow_reply if len(items) > 1 else call.good_reply

    return script


def test_a_task_that_does_not_fit_is_split_and_nothing_is_lost(vault, new_vault, server, provider, ferry):
    vault("ingest", ferry, *server.options(provider))

    for overflow_reply in (Stopped("length", '{"subjects": [{"na'), Rejected("long")):
        split_vault = new_vault()
        server.script = one_item_at_a_time(overflow_reply)
        server.calls.clear()
        result = split_vault("ingest", ferry, *server.options(provider))

        assert len(server.asked("read")) >= 7
        assert result["usage"]["calls"] == len(server.calls)
        assert split_vault("claims")["claims"] == vault("claims")["claims"]
        assert split_vault.page("Marlow") == vault.page("Marlow")


LLAMA_CPP_OVERFLOW = {"error": {"code": 400, "message": "the request exceeds the available context size"}}


@pytest.mark.parametrize(
    ("provider", "overflow_reply"),
    [
        ("openai", Raw(400, LLAMA_CPP_OVERFLOW)),
        ("openai", Raw(413, "<h1>Request Entity Too Large</h1>")),
    ],
    ids=["llama.cpp", "a proxy's limit"],
)
def test_a_local_server_s_overflow_splits_the_task(vault, server, provider, ferry, overflow_reply):
    server.first(overflow_reply)

    vault("ingest", ferry, *server.options(provider))

    all_sentences, first_half, second_half = (call.input["sentences"] for call in server.asked("read"))
    assert first_half + second_half == all_sentences


def test_the_second_try_shows_the_model_its_reply_and_the_problem(vault, server, provider, ferry):
    server.first('{"subjects": [], "claims": [{"sentences": [999], "about": []}]}')

    vault("ingest", ferry, *server.options(provider))

    first, second = server.asked("read")
    task, reply, problems = second.turns
    assert (second.system, task) == (first.system, first.turns[0])
    assert "[999]" in reply
    assert "there is no sentence 999" in problems


@pytest.mark.parametrize("second_reply", ["the same", "nonsense", Stopped("refusal")], ids=repr)
def test_a_reply_with_a_validation_error_is_kept_if_it_is_usable(vault, server, ferry, second_reply):
    claims = [{"sentences": [2], "about": ["Marlow"]}, {"sentences": [999], "about": ["Marlow"]}]
    invalid_reply = {"subjects": [{"name": "Marlow"}], "claims": claims}
    server.first(invalid_reply, invalid_reply if second_reply == "the same" else second_reply)

    vault("ingest", ferry, *server.options("openai"))

    assert len(server.asked("read")) == 2
    assert len(vault("claims")["claims"]) == 1


def test_a_reply_with_nothing_valid_in_it_fails(vault, server, ferry):
    server.script = lambda call: {"subjects": [], "claims": [{"sentences": [999], "about": []}]}

    result = vault("ingest", ferry, *server.options("openai"), status=1)

    assert "999" in result["sources"][0]["error"]
    assert len(server.calls) == 2


def test_ctrl_c_does_not_wait_for_the_model(vault, server, ferry):
    call_arrived = threading.Event()

    def never_answer(call):
        call_arrived.set()
        return Silence()

    server.script = never_answer
    is_windows = sys.platform == "win32"
    spawn_options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if is_windows else {}
    process = vault.spawn("ingest", ferry, *server.options("openai"), "--timeout", 3600, **spawn_options)
    try:
        assert call_arrived.wait(120)
        process.send_signal(signal.CTRL_BREAK_EVENT if is_windows else signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()

    assert process.returncode != 0
    assert "Traceback" not in errors
    assert vault("verify")["ok"]
