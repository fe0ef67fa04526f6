"""`config`: the user's settings, which exist with or without a vault."""

from dataclasses import dataclass
from pathlib import Path

from citewiki.llm.backends import builtin
from citewiki.llm.backends.retirement import retirement_notices
from citewiki.llm.backends.specs import open_model
from citewiki.llm.routing import AGENT
from citewiki.store import config
from citewiki.store.vault import NoVaultError, Vault


@dataclass(frozen=True)
class Settings:
    settings: dict[str, object]
    file: str
    warnings: list[str]


def read_settings(folder: str | None, key: str | None = None) -> Settings:
    vault = _vault(folder)
    found = {"model": builtin.NAME} | config.saved(vault)
    if vault:
        found["git"] = vault.uses_git
    if key:
        config.check_key(key)
    shown: dict[str, object] = {key: found.get(key)} if key else dict(found)
    chosen_models = [str(value) for name, value in shown.items() if name.startswith("model") and value]
    return Settings(shown, str(config.config_file()), retirement_notices(chosen_models))


def change_setting(folder: str | None, key: str, value: str | None) -> None:
    """For the vault at `folder`. Outside a vault, or with no folder, for all."""
    if value is not None or key not in config.RETIRED_KEYS:
        config.check_key(key)
    if key.startswith("model") and value not in (None, builtin.NAME, AGENT):
        open_model(str(value))
    config.save(_vault(folder), key, value)


def _vault(folder: str | None) -> Vault | None:
    try:
        return None if folder is None else Vault.find(Path(folder))
    except NoVaultError:
        if folder != ".":
            raise
        return None
