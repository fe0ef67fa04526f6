"""`config`: read and change the user's settings, which exist with or without a vault."""

from dataclasses import dataclass
from pathlib import Path

from citewiki.llm.backends import builtin
from citewiki.llm.backends.retirement import retirement_notices
from citewiki.llm.backends.specs import open_model
from citewiki.llm.embedders.choice import check_spec
from citewiki.llm.routing import AGENT
from citewiki.store import config
from citewiki.store.vault import NoVaultError, Vault


@dataclass(frozen=True)
class Settings:
    settings: dict[str, object]
    file: str
    """The path of the user's config."""
    warnings: list[str]


def read_settings(folder: str | None, key: str | None = None) -> Settings:
    """Return the settings that apply to the vault at `folder`, or only the one that `key` names."""
    vault = _find_vault(folder)
    settings: dict[str, object] = {"model": builtin.NAME, **config.saved(vault)}
    if vault:
        settings["git"] = vault.uses_git
    if key:
        config.check_key(key)
        settings = {key: settings.get(key)}
    models = [str(value) for name, value in settings.items() if name.startswith("model") and value]
    return Settings(settings, file=str(config.config_file()), warnings=retirement_notices(models))


def change_setting(folder: str | None, key: str, value: str | None) -> None:
    """Set a key, or remove it if `value` is None.

    The change applies to the vault at `folder`. Outside a vault, or with no folder, it applies to all.
    """
    removes_retired_key = value is None and key in config.RETIRED_KEYS
    if not removes_retired_key:
        config.check_key(key)
    if key.startswith("model") and value is not None and value not in (builtin.NAME, AGENT):
        # This makes no call. It raises an error for a model that could not be used.
        open_model(value)
    if key == "embeddings" and value is not None:
        check_spec(value)
    config.save(_find_vault(folder), key, value)


def _find_vault(folder: str | None) -> Vault | None:
    """A folder that the user named must be in a vault. The current folder need not be."""
    if folder is None:
        return None
    try:
        return Vault.find(Path(folder))
    except NoVaultError:
        if folder == ".":
            return None
        raise
