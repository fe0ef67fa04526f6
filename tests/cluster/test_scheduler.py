"""`ingest --scheduler`, with a real scheduler and two workers. All people and places here are fiction."""

import io
import itertools
import socket
import threading

import docx
import pytest

from citewiki import Wiki
from support.cluster import Cluster
from support.provider_server import Metered, Rejected

BOATS = ("Marlow", "Tern", "Gannet", "Petrel", "Skua", "Fulmar")
LETTER = (
    "# Keeper letter\n\nKeeper Varga hides the lantern. Write to odile@harbour.example about the lantern.\n"
)


def write_boat_notes(vault):
    """Write a note on each boat into raw/, so that two vaults know the notes by the same origins."""
    for number, name in enumerate(BOATS):
        text = f"{name} crosses the Sound daily. {name} carries {number + 2}0 passengers over the Sound."
        vault.write(f"raw/{name}.md", f"# {name} notes\n\n{text}\n")
    return vault


def wiki_files(vault):
    return vault.files("wiki", "text", "ledger/sources", "ledger/pages", "ledger/replies")


def key_owners(calls):
    return {call.key.removeprefix("sk-test-of-the-") for call in calls}


def test_the_keyless_wiki_equals_a_local_one_and_a_bad_file_fails_alone(new_vault, relay):
    report = docx.Document()
    report.add_paragraph("Marlow was refitted in the Sound in 2019.")
    buffer = io.BytesIO()
    report.save(buffer)
    results = []
    for options in ((), ("--scheduler", relay.address)):
        vault = write_boat_notes(new_vault())
        (vault.root / "raw/refit.docx").write_bytes(buffer.getvalue())
        (vault.root / "raw/torn.pdf").write_bytes(b"%PDF-1.7 torn")
        results.append((vault("ingest", *options, status=1)["sources"], wiki_files(vault)))
    assert results[0] == results[1]
    sources, _ = results[1]
    assert [source["origin"] for source in sources if source["state"] != "added"] == ["raw/torn.pdf"]
    assert buffer.getvalue() in relay.sent
    assert b"Marlow was refitted" in relay.sent


def test_a_models_wiki_equals_a_local_one_and_no_key_travels(new_vault, relay, server):
    local_vault = write_boat_notes(new_vault())
    cluster_vault = write_boat_notes(new_vault())
    usage = local_vault("ingest", *server.options("openai"))["usage"]
    server.calls.clear()
    assert cluster_vault("ingest", *server.options("openai"), "--scheduler", relay.address)["usage"] == usage
    assert wiki_files(cluster_vault) == wiki_files(local_vault)
    assert key_owners(server.calls) == {"workers"}
    assert b"sk-test" not in relay.sent


def test_a_killed_worker_loses_nothing(new_vault, cluster, server):
    local_vault = write_boat_notes(new_vault())
    cluster_vault = write_boat_notes(new_vault())
    local_vault("ingest", *server.options("openai"))
    server.script = kill_one_worker(cluster)
    calls_before = len(server.calls)
    result = cluster_vault("ingest", *server.options("openai"), "--scheduler", cluster.address)
    assert result["usage"]["calls"] == len(server.calls) - calls_before
    assert wiki_files(cluster_vault) == wiki_files(local_vault)
    assert cluster_vault("verify")["ok"]


def kill_one_worker(cluster, reply=lambda call: call.good_reply):
    """Return a script for the provider's server.

    After the first call, it holds the next two until both workers have one, and then kills one worker.
    """
    worker = next(iter(cluster.workers.values()))
    call_numbers = itertools.count()

    def kill_worker():
        worker.kill()
        worker.wait()

    both_busy = threading.Barrier(2, action=kill_worker)

    def script(call):
        if next(call_numbers) in (1, 2):
            both_busy.wait(120)
        return reply(call)

    return script


def test_the_cost_cap_holds_with_a_call_that_was_lost(vault, cluster, server):
    """A call costs a dollar, and the provider bills the lost one too."""
    server.script = kill_one_worker(cluster, lambda call: Metered(call.good_reply, 1_000_000))
    options = (*server.options("openai"), "--scheduler", cluster.address, "--price", "1,0")
    result = write_boat_notes(vault)("ingest", *options, "--max-cost", "6", status=3)
    assert result["usage"]["calls"] == len(server.calls) <= 6
    assert result["unpriced_calls"] == 1
    assert not vault.titles("source")
    vault("ingest", *options)
    assert len(vault.titles("source")) == len(BOATS)
    assert len(server.asked("read")) == len(BOATS) + 1


def test_workers_get_only_the_placeholders_of_a_masked_source(vault, relay, server):
    options = (*server.options("openai"), "--scheduler", relay.address)
    vault.add("letter.md", LETTER, "--mask", *options)
    vault.add("letter.md", f"{LETTER}\nKeeper Varga rows at dawn.\n", *options)
    assert b"odile@" not in relay.sent
    assert b"[EMAIL_" in relay.sent
    assert key_owners(server.calls) == {"workers"}
    assert "Write to odile@harbour.example about the lantern.[^" in vault.page("Keeper").replace("\\", "")
    assert "EMAIL_" not in str(vault.files())


def test_a_local_only_source_reaches_no_worker(vault, relay, server):
    options = (*server.options("openai"), "--scheduler", relay.address)
    vault.add("letter.md", LETTER, "--local-only", *options)
    vault.source("letter.md", f"{LETTER}\nKeeper Varga trims the lantern.\n")
    vault.source("open.md", "# Keeper rota\n\nKeeper Lund works on Sundays.\n")
    vault("ingest", vault.inbox, *options)
    assert b"lantern" not in relay.sent
    assert b"Lund works" in relay.sent
    assert key_owners(call for call in server.calls if "lantern" in call.turns[0]) == {"writer"}


def test_workers_embed_all_but_marked_sources_and_get_no_password(vault, relay, monkeypatch):
    vault.add("letter.md", LETTER, "--mask", "--scheduler", relay.address)
    monkeypatch.delenv("CITEWIKI_LOCAL")
    options = ("--scheduler", relay.address, "--password", "open-sesame")
    assert not vault.add("ferry.md", "# Ferry\n\nThe boat is powered by diesel.\n", *options)["warnings"]
    assert b"lantern" not in relay.sent
    assert b"open-sesame" not in relay.sent
    reports = []
    hits = Wiki(vault.root, progress=reports.append).search("What kind of fuel drives the vessel?")
    assert hits[0].sentence == "The boat is powered by diesel."
    assert not any(report.stage.startswith("Embedding") for report in reports)


def test_a_provider_error_on_a_worker_is_reported(vault, cluster, server):
    options = ("ingest", "--scheduler", cluster.address, "--model", "openai:some-model")
    server.script = lambda call: Rejected("key")
    error = write_boat_notes(vault)(*options, "--base-url", server.url("openai"), status=2)["error"]
    assert error["code"] == "model-unavailable"
    assert error["message"].startswith("On a worker:")
    assert "sk-test" not in error["message"]
    url_with_password = server.url("openai").replace("//", "//me:secret@")
    assert (
        "no secret is sent" in vault(*options, "--base-url", url_with_password, status=2)["error"]["message"]
    )


def test_a_worker_sends_to_no_other_host_than_the_one_that_was_checked(vault, cluster, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai").replace("127.0.0.1", "localhost"))
    address = server.url("openai")
    cluster.client.run(lambda: __import__("os").environ.update(OPENAI_BASE_URL=address))
    result = write_boat_notes(vault)(
        "ingest", "--scheduler", cluster.address, "--model", "openai:some-model", status=2
    )
    assert "was chosen at localhost" in result["error"]["message"]
    assert not server.calls


def test_after_a_lost_scheduler_the_same_command_resumes(vault, cluster, relay, server):
    def script(call):
        if len(server.calls) == 4:
            relay.cut()
        return call.good_reply

    server.script = script
    options = ("ingest", *server.options("openai"), "--scheduler")
    assert (
        "no longer answers" in write_boat_notes(vault)(*options, relay.address, status=2)["error"]["message"]
    )
    vault(*options, cluster.address)
    assert len(vault.titles("source")) == len(BOATS)
    assert len(server.asked("read")) <= len(BOATS) + 2


def test_a_scheduler_without_workers_is_reported(vault, tmp_path, monkeypatch):
    monkeypatch.setattr("citewiki.core.workers.cluster.EMPTY_SECONDS", 0.1)
    with Cluster(tmp_path, {}) as empty_cluster:
        error = write_boat_notes(vault)("ingest", "--scheduler", empty_cluster.address, status=2)["error"]
    assert f"dask worker {empty_cluster.address}" in error["message"]


@pytest.fixture
def closed_port():
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{bound_socket.getsockname()[1]}"


def test_an_unreachable_scheduler_is_reported_and_nothing_changes(vault, closed_port, monkeypatch):
    monkeypatch.setattr("citewiki.core.workers.cluster.CONNECT_SECONDS", 0.2)
    before = write_boat_notes(vault).files()
    error = vault("ingest", "--scheduler", closed_port, status=2)["error"]
    assert error["code"] == "cluster-unavailable"
    assert f"{closed_port} cannot be reached" in error["message"]
    assert vault.files() == before


def test_a_server_that_never_answers_is_no_scheduler(vault, monkeypatch):
    monkeypatch.setattr("citewiki.core.workers.cluster.CONNECT_SECONDS", 1.0)
    with socket.create_server(("127.0.0.1", 0)) as silent_socket:
        address = f"tcp://127.0.0.1:{silent_socket.getsockname()[1]}"
        result = write_boat_notes(vault)("ingest", "--scheduler", address, status=2)
    assert "gives no answer" in result["error"]["message"]


def test_an_address_is_checked_before_anything_connects(vault, closed_port):
    for address in ("", "127.0.0.1", closed_port.replace("tcp", "http"), f"{closed_port}x"):
        assert vault("ingest", "--scheduler", address, status=2)["error"]["code"] == "bad-scheduler"
    vault.write("citewiki.toml", f'providers = ["agent"]\n{vault.read("citewiki.toml")}')
    assert vault("ingest", "--scheduler", closed_port, status=2)["error"]["code"] == "provider-not-allowed"
