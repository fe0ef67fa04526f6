"""What may leave the machine: the vault's settings, which can only restrict, and each source's marks."""

import re
import secrets
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches

from filelock import FileLock

from citewiki.store.config import BadSettingError, config_file
from citewiki.store.index import Index
from citewiki.store.queries.closed_sources import MarkedSources, marked_sources_in
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError, Vault

_PROTECTIONS = ("approval", "mask", "mask-names", "providers", "recognise-names")


class MistypedSettingError(BadSettingError):
    def __init__(self, vault: Vault, key: str, suggestion: str) -> None:
        super().__init__(
            f"{vault.root / SETTINGS_FILE} sets '{key}', which is no setting and would protect nothing. "
            f"Did you mean {suggestion}? Fix it, or delete the line."
        )


@dataclass(frozen=True)
class Privacy:
    """The vault's settings on masking and on providers."""

    mask: bool
    names: tuple[str, ...]
    recognise_names: bool
    providers: tuple[str, ...] | None
    """None allows all."""


def read_privacy(vault: Vault) -> Privacy:
    settings = vault.settings
    for key, suggestion in near_misses(settings):
        raise MistypedSettingError(vault, key, suggestion)
    providers = _list_setting(vault, settings, "providers") if "providers" in settings else None
    return Privacy(
        mask=vault.boolean_setting("mask"),
        names=_list_setting(vault, settings, "mask-names"),
        recognise_names=vault.boolean_setting("recognise-names"),
        providers=providers,
    )


def _list_setting(vault: Vault, settings: dict[str, object], key: str) -> tuple[str, ...]:
    items = settings.get(key, [])
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise DamagedFileError(vault.root / SETTINGS_FILE, f'{key} must be a list, as in ["one", "two"]')
    return tuple(item.strip() for item in items if item.strip())


def near_misses(settings: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Yield each mistyped or misplaced protection with a suggestion. Other keys may be a later release's."""
    for key, value in settings.items():
        similar = _similar_protection(key)
        if similar and key not in _PROTECTIONS:
            yield key, f"'{similar}'"
        elif isinstance(value, dict):
            for protection in _PROTECTIONS:
                if protection in value:
                    yield f"{key}.{protection}", f"'{protection}', above [{key}]"


def _similar_protection(key: str) -> str | None:
    plain_key = re.sub(r"[\s_-]+", "-", key.casefold()).removesuffix("ing")
    for protection in _PROTECTIONS:
        if sorted(protection) == sorted(plain_key):  # Some letters are swapped.
            return protection
    matches = get_close_matches(plain_key, _PROTECTIONS, cutoff=0.8)
    return matches[0] if matches else None


def marked_sources(vault: Vault) -> MarkedSources:
    """Return the sources that are masked or for local models only, as last committed."""
    with closing(Index(vault)) as index:
        return marked_sources_in(index)


def masking_key() -> bytes:
    """Return the key for placeholders. It lies beside the user's config, so it lasts and no clone has it."""
    file = config_file().with_name("mask.key")
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.read_bytes():
            file.write_text(secrets.token_hex(32), encoding="ascii")
        return file.read_bytes()
