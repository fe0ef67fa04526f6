"""`connect`: the settings of MCP clients."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

JSON_SETTINGS = (
    '{"theme": "dunkel ä", "mcpServers": {"other": {"command": "x"}, "citewiki": {"env": {"A": "1"}}}}'
)
CODEX_SETTINGS = (
    '# Mine.\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"  # Keep this.\n\n[tui]\nquiet = true\n'
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def write_client_settings(vault, home, client, content):
    file = Path(vault("connect", client)["file"])
    assert file.is_relative_to(home)
    assert not file.exists()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content, encoding="utf-8-sig")
    return file


@pytest.mark.parametrize(
    ("client", "name"),
    [
        ("claude-code", ".claude.json"),
        ("claude-desktop", "Claude/claude_desktop_config.json"),
        ("cursor", ".cursor/mcp.json"),
    ],
)
def test_writing_json_settings_keeps_the_other_settings_and_the_permissions(vault, home, client, name):
    file = write_client_settings(vault, home, client, JSON_SETTINGS)
    file.chmod(0o600)
    vault("connect", client, "--write", "--read-only")
    settings = json.loads(file.read_bytes())
    entry = settings["mcpServers"]["citewiki"]
    assert file.as_posix().endswith(name)
    assert (settings["theme"], settings["mcpServers"]["other"]) == ("dunkel ä", {"command": "x"})
    assert (entry["env"], entry["args"][-3:]) == ({"A": "1"}, ["--vault", str(vault.root), "--read-only"])
    assert file.stat().st_mode & 0o777 == 0o600


def test_codex_settings_keep_comments_and_start_a_server_that_speaks_only_protocol(vault, home):
    file = write_client_settings(vault, home, "codex", CODEX_SETTINGS)
    vault("connect", "codex", "--write")
    first_text = file.read_text()
    vault("connect", "codex", "--write")
    assert file.read_text() == first_text
    assert all(line in first_text for line in CODEX_SETTINGS.splitlines())

    entry = tomllib.loads(first_text)["mcp_servers"]["citewiki"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([entry["command"], *entry["args"]], cwd=home, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        assert (server.communicate()[0], server.returncode) == (b"", 0)


def test_a_project_gets_its_own_file(vault, home):
    vault("connect", "claude-code", "--write", "--project", home, "--name", "notes")
    assert json.loads((home / ".mcp.json").read_bytes())["mcpServers"]["notes"]["type"] == "stdio"
    assert "--project" in vault("connect", "claude-desktop", "--project", home, status=2)["error"]["message"]


@pytest.mark.parametrize(
    ("client", "content"), [("cursor", "{// mine\n}"), ("cursor", '{"mcpServers": []}'), ("codex", "a = [")]
)
def test_a_file_that_cannot_be_read_is_left_alone(vault, home, client, content):
    file = write_client_settings(vault, home, client, content)
    assert str(file) in vault("connect", client, "--write", status=2)["error"]["message"]
    assert file.read_text(encoding="utf-8-sig") == content
