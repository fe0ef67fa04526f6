"""The settings by which a client starts the server."""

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

_IN_PROJECT = {"claude-code": ".mcp.json", "codex": ".codex/config.toml", "cursor": ".cursor/mcp.json"}
_CODEX_TIMEOUTS = {"startup_timeout_sec": 30, "tool_timeout_sec": 600}
"""Its defaults, 10 and 60, are short for a large ingest."""


class ClientSettingsError(CitewikiError):
    code = "client-settings"


@dataclass(frozen=True)
class Connection:
    client: str
    file: str
    settings: str
    """Those for citewiki alone, in the file's format."""
    written: bool


def connect(
    client: str, name: str, arguments: Sequence[str], *, project: Path | None, write: bool
) -> Connection:
    """Clients start a server in any folder and with a PATH of their own, so it is named in full."""
    file = _file(client, project)
    # -P: the folder that the client starts in must not be able to supply a module.
    entry: dict[str, Any] = {"command": sys.executable, "args": ["-P", "-m", "citewiki", "mcp", *arguments]}
    if client in ("claude-code", "cursor"):
        entry = {"type": "stdio"} | entry
    if write:
        _write(file, name, entry)
    return Connection(client, str(file), _merged(file, "", name, entry), write)


def _file(client: str, project: Path | None) -> Path:
    if project and client not in _IN_PROJECT:
        raise ClientSettingsError(f"{client} has no settings for one project. Leave --project out.")
    if project:
        return project / _IN_PROJECT[client]
    home = Path.home()
    return {
        "claude-code": Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json",
        "claude-desktop": platformdirs.user_config_path("Claude", appauthor=False, roaming=True)
        / "claude_desktop_config.json",
        "codex": Path(os.environ.get("CODEX_HOME") or home / ".codex") / "config.toml",
        "cursor": home / ".cursor" / "mcp.json",
    }[client]


def _write(file: Path, name: str, entry: dict[str, Any]) -> None:
    """The file may hold keys, and may be a link into the user's dotfiles."""
    old, mode = (decode_text(file.read_bytes()), file.stat().st_mode) if file.exists() else ("", 0o600)
    try:
        text = _merged(file, old, name, entry)
    except ValueError as error:
        raise ClientSettingsError(
            f"{file} was left as it is, since it cannot be read: {error}. "
            "Mend it, or leave --write out and paste the settings in."
        ) from error
    write_atomically(file.resolve(), text.encode(errors="backslashreplace"))
    file.chmod(mode)


def _merged(file: Path, text: str, name: str, entry: dict[str, Any]) -> str:
    """Other servers stay, and so does whatever the user added to this one."""
    if file.suffix == ".toml":
        document = tomlkit.parse(text)
        own = _table(document, "mcp_servers", name)
        own.update(entry | {key: value for key, value in _CODEX_TIMEOUTS.items() if key not in own})
        return tomlkit.dumps(document)
    settings = json.loads(text.strip() or "{}")
    _table(settings, "mcpServers", name).update(entry)
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _table(parent: Any, *keys: str) -> MutableMapping[str, Any]:
    if not isinstance(parent, MutableMapping):
        raise ValueError("something else stands where a table of settings should")
    if not keys:
        return parent
    if keys[0] not in parent:
        parent[keys[0]] = {keys[1]: {}} if keys[1:] else {}
    return _table(parent[keys[0]], *keys[1:])
