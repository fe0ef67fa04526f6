"""`config`, and who may choose the model."""

import pytest

from support import scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL


@pytest.fixture
def config_file(tmp_path):
    file = tmp_path / "config/citewiki/config.toml"
    file.parent.mkdir(parents=True)
    return file


def active_model(vault):
    return vault("status")["model"]


def test_a_model_is_saved_outside_the_vault_for_one_vault_or_for_all(new_vault, config_file):
    first_vault = new_vault()
    second_vault = new_vault()
    first_vault("config", "model", "agent")
    assert (
        active_model(first_vault),
        active_model(second_vault),
        first_vault.git("status", "--porcelain"),
    ) == ("agent", "builtin", "")
    assert "agent" in config_file.read_text("utf-8")
    first_vault("config", "model", "builtin")
    first_vault("config", "--global", "model", "agent")
    assert (active_model(first_vault), active_model(second_vault)) == ("builtin", "agent")
    first_vault("config", "--unset", "model")
    assert first_vault("config", "model")["settings"] == {"model": "agent"}


def test_a_flag_comes_before_the_environment_and_that_before_the_config(vault, monkeypatch):
    vault("config", "model", scripted.model())
    monkeypatch.setenv("CITEWIKI_MODEL", "agent")
    vault.add("ferry.md", FERRY, status=3)
    assert vault.add("fuel.md", FUEL, "--model", "builtin")["model"] == "builtin"


def test_a_kind_of_task_can_have_its_own_model(vault, tmp_path):
    vault("config", "model.write", scripted.model(log=tmp_path / "tasks"))
    vault.add("ferry.md", FERRY)
    assert {task["kind"] for task in scripted.logged(tmp_path / "tasks")} == {"write"}


def test_a_config_written_by_hand_is_understood_and_keeps_its_comments_and_its_link(
    vault, config_file, tmp_path
):
    linked_file = tmp_path / "dotfiles.toml"
    linked_file.write_bytes(b'\xef\xbb\xbf# mine\r\nmodel.write = "agent"\r\n')
    config_file.symlink_to(linked_file)
    vault("config", "--global", "parallel", "2")
    assert vault("config")["settings"] == {
        "model": "builtin",
        "model.write": "agent",
        "parallel": 2,
        "git": True,
    }
    assert b"# mine" in linked_file.read_bytes()
    assert b"parallel" in linked_file.read_bytes()
    vault("config", "--global", "model", "agent")
    vault("config", "--global", "--unset", "model.write")
    assert vault("config")["settings"] == {"model": "agent", "parallel": 2, "git": True}


@pytest.mark.parametrize("text", ["model = ", "vaults = 3", 'modle = "agent"', "parallel = 0"])
def test_a_broken_config_is_named(vault, config_file, text):
    config_file.write_text(text, encoding="utf-8")
    assert str(config_file) in vault.add("ferry.md", FERRY, status=2)["error"]["message"]


@pytest.mark.parametrize(
    "words", [["modle", "x"], ["model", "gpt"], ["parallel", "many"], ["git", "maybe"], ["model", "a", "b"]]
)
def test_a_bad_setting_is_refused_and_not_saved(vault, config_file, words):
    vault("config", *words, status=2)
    assert not config_file.exists()


def test_config_works_outside_a_vault(tmp_path, vault):
    Driver(tmp_path / "nowhere")("config", "model", "agent")
    assert active_model(vault) == "agent"


def test_neither_a_vault_nor_a_key_in_the_environment_chooses_a_model(vault, tmp_path, monkeypatch):
    log = tmp_path / "tasks"
    setting = f"model = '{scripted.model(log=log)}'\n"
    vault.write("citewiki.toml", setting + f"[vaults.'{vault.root.as_posix()}']\n{setting}")
    for path in ("config.toml", ".citewiki/config.toml"):
        vault.write(path, setting)
    vault.write(".env", f"CITEWIKI_MODEL={scripted.model(log=log)}\n")
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    assert vault.add("ferry.md", FERRY)["model"] == "builtin"
    vault("query", "What is Zorvane?")
    assert not log.exists()


def test_a_provider_keeps_its_address_however_its_name_is_spelled(vault):
    vault("config", "--global", "model", "openai:small")
    vault("config", "--global", "base-url", "http://localhost:8000/v1")
    vault("config", "model", "OpenAI:large")
    assert vault("config", "base-url")["settings"] == {"base-url": "http://localhost:8000/v1"}
    vault("config", "model", "ollama:large")
    assert vault("config", "base-url")["settings"] == {"base-url": None}
