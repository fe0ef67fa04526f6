"""Prints or writes the settings with which an MCP client starts the server."""

import json
import os
import sys
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import tomlkit

from citewiki.core.errors import CitewikiError
from citewiki.store.disk import write_atomically
from citewiki.text.decoding import decode_text

_PROJECT_FILES = {"claude-code": ".mcp.json", "codex": ".codex/config.toml", "cursor": ".cursor/mcp.json"}
_CODEX_TIMEOUTS = {"startup_timeout_sec": 30, "tool_timeout_sec": 600}
"""Codex's defaults, 10 and 60 seconds, are too short for a large ingest."""

Table = MutableMapping[str, Any]


class ClientSettingsError(CitewikiError):
    """A client has no such settings file, or the file cannot be read."""

    code = "client-settings"


@dataclass(frozen=True)
class Connection:
    """The result of the `connect` command."""

    client: str
    file: str
    settings: str
    """The settings for citewiki alone, in the format of the file."""
    written: bool


def connect(
    client: str, name: str, arguments: Sequence[str], *, project: Path | None, write: bool
) -> Connection:
    """Return the settings for a server of this name and, with `write`, add them to the client's file."""
    file = _settings_file(client, project)
    entry: dict[str, Any] = {}
    if client in ("claude-code", "cursor"):
        entry["type"] = "stdio"
    # A client starts the server with its own PATH, so Python is named by its full path.
    entry["command"] = sys.executable
    # A client may start the server in any folder. With -P, Python imports no module from that folder.
    entry["args"] = ["-P", "-m", "citewiki", "mcp", *arguments]
    if write:
        _write_settings(file, name=name, entry=entry)
    settings = _merge_settings(file, old_text="", name=name, entry=entry)
    return Connection(client=client, file=str(file), settings=settings, written=write)


def _settings_file(client: str, project: Path | None) -> Path:
    if project:
        if client not in _PROJECT_FILES:
            raise ClientSettingsError(f"{client} has no settings for one project. Leave --project out.")
        return project / _PROJECT_FILES[client]
    home = Path.home()
    desktop_folder = platformdirs.user_config_path("Claude", appauthor=False, roaming=True)
    user_files = {
        "claude-code": Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json",
        "claude-desktop": desktop_folder / "claude_desktop_config.json",
        "codex": Path(os.environ.get("CODEX_HOME") or home / ".codex") / "config.toml",
        "cursor": home / ".cursor" / "mcp.json",
    }
    return user_files[client]


def _write_settings(file: Path, *, name: str, entry: dict[str, Any]) -> None:
    """Update the file. It keeps its permissions, since it may hold keys, and a symbolic link stays one."""
    old_text = ""
    mode = 0o600
    if file.exists():
        old_text = decode_text(file.read_bytes())
        mode = file.stat().st_mode
    try:
        new_text = _merge_settings(file, old_text=old_text, name=name, entry=entry)
    except ValueError as error:
        raise ClientSettingsError(
            f"{file} was left as it is, since it cannot be read: {error}. "
            "Fix it, or leave --write out and paste the settings in."
        ) from error
    write_atomically(file.resolve(), new_text.encode(errors="backslashreplace"))
    file.chmod(mode)


def _merge_settings(file: Path, *, old_text: str, name: str, entry: dict[str, Any]) -> str:
    """Return the file's text with the entry. Other servers stay, and so does what the user added to this."""
    if file.suffix == ".toml":
        document = tomlkit.parse(old_text)
        server = _server_table(document, section="mcp_servers", name=name)
        server.update(entry)
        for key, seconds in _CODEX_TIMEOUTS.items():
            if key not in server:
                server[key] = seconds
        return tomlkit.dumps(document)
    settings = json.loads(old_text.strip() or "{}")
    _server_table(settings, section="mcpServers", name=name).update(entry)
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _server_table(document: object, *, section: str, name: str) -> Table:
    """Return the table of one server in a settings document, and create it if it is missing."""
    settings = _require_table(document)
    if section not in settings:
        # Both levels are created at once, so that TOML gets no header for the empty outer table.
        settings[section] = {name: {}}
    servers = _require_table(settings[section])
    if name not in servers:
        servers[name] = {}
    return _require_table(servers[name])


def _require_table(value: object) -> Table:
    if not isinstance(value, MutableMapping):
        raise ValueError("it has another kind of value where a table of settings is expected")
    return value
