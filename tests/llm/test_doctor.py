"""`doctor` names each problem with its way out, and calls only a model that was chosen."""

import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from citewiki.llm.encoders.embedding import MODEL
from support.cli_driver import Driver
from support.provider_server import Rejected


def messages_in_state(result, state):
    return {check["name"]: check["message"] for check in result["checks"] if check["state"] == state}


def test_a_sound_vault_passes_unchanged_and_a_key_alone_causes_no_call(vault, ferry, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai"))
    vault("ingest", ferry)
    before = vault.files()
    assert messages_in_state(vault("doctor"), "ok").keys() >= {
        "vault",
        "schema",
        "history",
        "index",
        "lock",
        "model",
    }
    assert "No problem found" in vault.plain("doctor").stdout
    assert (server.calls, vault.files()) == ([], before)


def test_one_run_reports_every_problem_and_each_way_out_works(vault, ferry):
    vault("ingest", ferry)
    config = Path(os.environ["XDG_CONFIG_HOME"], "citewiki/config.toml")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("parallel = 'many'")
    vault.write("citewiki.toml", "mask = 'yes'")
    vault.write(".git/index.lock", "")
    vault.write(".citewiki/index.sqlite", "not a database" * 99)
    with FileLock(vault.root / ".citewiki/lock"):
        result = vault("doctor", status=1)
    problems = messages_in_state(result, "problem")
    assert problems.keys() == {"settings", "history", "index", "model"}
    assert "Another citewiki" in messages_in_state(result, "note")["lock"]
    assert "true or false" in problems["settings"]
    assert "citewiki rebuild" in problems["index"]
    assert str(config) in problems["model"]

    for file in (config, vault.root / "citewiki.toml", vault.root / ".git/index.lock"):
        file.unlink()
    vault("rebuild")
    assert vault("doctor")["ok"]


def test_a_folder_that_is_a_file_and_settings_in_utf16_are_named(vault):
    shutil.rmtree(vault.root / "wiki")
    vault.write("wiki", "")
    (vault.root / "citewiki.toml").write_text("git = true", encoding="utf-16")
    problems = messages_in_state(vault("doctor", status=1), "problem")
    assert "wiki cannot be written to" in problems["disk"]
    assert "not saved as UTF-8" in problems["settings"]


def test_a_chosen_model_gets_one_call_with_no_word_of_the_vault(vault, ferry, server):
    vault("ingest", ferry)
    assert "answered" in messages_in_state(vault("doctor", *server.options("openai")), "ok")["model"]
    (call,) = server.calls
    assert "Marlow" not in str(call.body)

    server.first(Rejected("key"))
    message = messages_in_state(vault("doctor", *server.options("openai"), status=1), "problem")["model"]
    assert "OPENAI_API_KEY" in message
    assert "sk-test" not in message

    vault.write("citewiki.toml", "providers = ['agent']")
    assert "nothing was sent" in vault("doctor", *server.options("openai"), status=1).stdout
    assert len(server.calls) == 2


@pytest.mark.parametrize(("options", "state"), [((), "note"), (("--vault", "nowhere"), "problem")])
def test_outside_a_vault_the_machine_is_still_checked(tmp_path, options, state):
    result = Driver(tmp_path / "empty")("doctor", *options, status=int(state == "problem"))
    assert "citewiki init" in messages_in_state(result, state)["vault"]
    assert "python" in messages_in_state(result, "ok")


def test_weights_are_checked_and_never_fetched(vault, tmp_path, monkeypatch):
    monkeypatch.delenv("CITEWIKI_LOCAL")
    monkeypatch.setenv("CITEWIKI_MODELS", str(tmp_path / "models"))
    assert MODEL.name in messages_in_state(vault("doctor"), "note")["weights"]
    MODEL.folder.mkdir(parents=True)
    (MODEL.folder / "tokenizer.json").write_text("{")
    assert "tokenizer.json" in messages_in_state(vault("doctor", status=1), "problem")["weights"]


def test_help_begins_with_the_everyday_commands(vault):
    text = vault.plain("--help").stdout
    everyday_lines = text.partition("Every day:\n")[2].partition("\n\n")[0].splitlines()
    names = [line.split()[0] for line in everyday_lines if line[2] != " "]
    assert names == ["init", "ingest", "query", "search", "lint"]
    assert text.index("Every day:") < text.index("doctor")
    assert "..." not in text.partition("Every day:")[2]
