"""The user's own config. It alone may name a model or a program, since a vault may come from anyone."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from citewiki.core.errors import CitewikiError
from citewiki.store.disk import write_atomically
from citewiki.store.vault import SETTINGS_FILE, Vault, read_toml

TASK_KINDS = ("read", "link", "reconcile", "write", "check", "describe")
_NUMBERS = ("parallel", "timeout")
KEYS = ("model", *(f"model.{kind}" for kind in TASK_KINDS), "base-url", *_NUMBERS, "pdf-command", "git")
RETIRED_KEYS = ("model.plan",)
"""An earlier citewiki had these settings. They have no effect, and can only be unset."""


class BadSettingError(CitewikiError):
    code = "bad-setting"


@dataclass(frozen=True)
class ModelConfig:
    """Who replies to tasks, and how they are reached."""

    model: str = "builtin"
    by_kind: dict[str, str] = field(default_factory=dict)
    base_url: str | None = None
    """The address of the first provider that is chosen. No other provider's key or text goes there."""
    parallel: int = 4
    timeout: float = 300
    names_agent: bool = False
    """The agent was named for this run, and not merely in the config."""

    def replier(self, kind: str) -> str:
        return self.by_kind.get(kind, self.model)

    def address(self, replier: str) -> str | None:
        repliers = (self.model, *self.by_kind.values())
        first = next((own for own in repliers if own not in ("builtin", "agent")), "")
        return self.base_url if _provider(replier) == _provider(first) else None


def config_file() -> Path:
    return platformdirs.user_config_path("citewiki", appauthor=False) / "config.toml"


def saved(vault: Vault | None) -> dict[str, Any]:
    """The user's settings for all vaults, overlaid by those for this one."""
    config: dict[str, Any] = read_toml(config_file())
    vaults = _table(config.pop("vaults", {}))
    config, own = _flat(config), _flat(_table(vaults.get(vault.root.as_posix(), {}) if vault else {}))
    if "model" in own and _provider(own["model"]) != _provider(config.get("model", "")):
        config.pop("base-url", None)
    return {key: _checked(key, value) for key, value in (config | own).items() if key not in RETIRED_KEYS}


def choose(
    vault: Vault | None,
    model: str | None = None,
    base_url: str | None = None,
    parallel: int | None = None,
    timeout: float | None = None,
) -> ModelConfig:
    """Arguments come first, then the environment, then the config. A key in the environment is no choice."""
    config = saved(vault)
    model = model or os.environ.get("CITEWIKI_MODEL")
    if model and "model" in config and _provider(model) != _provider(config["model"]):
        config.pop("base-url", None)
    by_kind = {kind: config[key] for kind in TASK_KINDS if (key := f"model.{kind}") in config}
    return ModelConfig(
        model or config.get("model", "builtin"),
        {} if model else by_kind,
        base_url or os.environ.get("CITEWIKI_BASE_URL") or config.get("base-url"),
        parallel or config.get("parallel", ModelConfig.parallel),
        timeout or config.get("timeout", ModelConfig.timeout),
        model == "agent",
    )


def save(vault: Vault | None, key: str, value: str | None) -> None:
    """Set a key for one vault or for all, or unset it. `git` alone is the vault's own setting."""
    import tomlkit

    file = config_file()
    if key == "git":
        if vault is None:
            raise BadSettingError("git is set for each vault. Run this in one, without --global.")
        file, vault = vault.root / SETTINGS_FILE, None
    _table(read_toml(file).get("vaults", {}))
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    table: Any = document
    if vault:
        table = document.setdefault("vaults", {}).setdefault(vault.root.as_posix(), {})
    if value is None and key in table:
        del table[key]
    elif value is not None:
        table[key] = _checked(key, value)
    write_atomically(file.resolve() if key != "git" else file, tomlkit.dumps(document).encode())


def check_key(key: str) -> None:
    if key in RETIRED_KEYS:
        raise BadSettingError(f"{key} has no effect, since no task plans a page. Use model.write.")
    if key not in KEYS:
        raise BadSettingError(f"There is no setting '{key}' (in {config_file()}). Use {', '.join(KEYS)}.")


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadSettingError(f'In {config_file()}, write a vault\'s settings under [vaults."its path"].')
    return value


def _flat(table: dict[str, Any]) -> dict[str, Any]:
    """TOML reads `model.read = …`, typed without quotes, as a table."""
    nested = {
        f"{key}.{sub}": own
        for key, inner in table.items()
        if isinstance(inner, dict)
        for sub, own in inner.items()
    }
    return {key: value for key, value in table.items() if not isinstance(value, dict)} | nested


def _checked(key: str, value: object) -> object:
    check_key(key)
    text = str(value).strip()
    if key in _NUMBERS:
        if not text.isdecimal() or not int(text):
            raise BadSettingError(f"{key} (in {config_file()}) must be a whole number from 1, not '{text}'.")
        return int(text)
    if key == "pdf-command":
        _check_quotes(key, text)
    if key == "git":
        if text.lower() not in ("true", "false", "on", "off"):
            raise BadSettingError(f"git must be true or false, not '{text}'.")
        return text.lower() in ("true", "on")
    return text


def _check_quotes(key: str, command: str) -> None:
    try:
        # A backslash is an ordinary character in a command, as in a Windows path.
        shlex.split(command.replace("\\", "/"))
    except ValueError as error:
        raise BadSettingError(f"{key} (in {config_file()}) has an unclosed quotation mark.") from error


def _provider(model: object) -> str:
    """Capitals do not count, as in `models.specs`."""
    return str(model).partition(":")[0].strip().lower()
