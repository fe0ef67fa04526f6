"""What may leave the machine: the vault's settings, which can only restrict, and each source's marks."""

import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches

from filelock import FileLock

from citewiki.store.config import BadSettingError, config_file
from citewiki.store.index import JSON_LIST, Index, listed
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError, Vault
from citewiki.text.secrets.columns import Cell

_MASK = "json_extract(CAST(record AS TEXT), '$.mask')"
_LOCAL_ONLY = "json_extract(CAST(record AS TEXT), '$.local_only')"
_PROTECTIONS = ("approval", "mask", "mask-names", "providers", "recognise-names")


class MistypedSettingError(BadSettingError):
    def __init__(self, vault: Vault, key: str, meant: str) -> None:
        super().__init__(
            f"{vault.root / SETTINGS_FILE} sets '{key}', which is no setting and would protect nothing. "
            f"Did you mean {meant}? Mend it, or delete the line."
        )


@dataclass(frozen=True)
class Privacy:
    mask: bool
    names: tuple[str, ...]
    recognise_names: bool
    providers: tuple[str, ...] | None
    """None allows all."""


def read_privacy(vault: Vault) -> Privacy:
    settings = vault.settings
    for key, meant in near_misses(settings):
        raise MistypedSettingError(vault, key, meant)

    def words(key: str) -> tuple[str, ...]:
        value = settings.get(key, [])
        if not (isinstance(value, list) and all(isinstance(own, str) for own in value)):
            raise DamagedFileError(vault.root / SETTINGS_FILE, f'{key} must be a list, as in ["one", "two"]')
        return tuple(filter(None, map(str.strip, value)))

    providers = words("providers") if "providers" in settings else None
    return Privacy(
        vault.boolean_setting("mask"),
        words("mask-names"),
        vault.boolean_setting("recognise-names"),
        providers,
    )


def near_misses(settings: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Mistyped or misplaced protections, each with what was meant. Other keys may be a later release's."""
    for key, value in settings.items():
        plain = re.sub(r"[\s_-]+", "-", key.casefold()).removesuffix("ing")
        swapped = [own for own in _PROTECTIONS if sorted(own) == sorted(plain)]
        close = swapped or get_close_matches(plain, _PROTECTIONS, cutoff=0.8)
        if close and key not in _PROTECTIONS:
            yield key, f"'{close[0]}'"
        elif isinstance(value, dict):
            yield from ((f"{key}.{own}", f"'{own}', above [{key}]") for own in _PROTECTIONS if own in value)


def marked_sources(vault: Vault) -> tuple[set[str], set[str]]:
    """Those that are masked, and those for local models only, as last committed."""
    with closing(Index(vault)) as index:
        return marked_sources_in(index)


def marked_sources_in(index: Index) -> tuple[set[str], set[str]]:
    sql = f"SELECT id, {_MASK}, {_LOCAL_ONLY} FROM sources INDEXED BY sources_guarded"
    rows = index.db.execute(f"{sql} WHERE {_MASK} OR {_LOCAL_ONLY}").fetchall()
    return {row[0] for row in rows if row[1]}, {row[0] for row in rows if row[2]}


def cued_cells_of(index: Index, sources: Collection[str] | None) -> dict[str, set[Cell]]:
    """Return, by source, the values that their tables' headings give away. None means all sources."""
    sql = "SELECT source, kind, value FROM cued_cells"
    if sources is None:
        rows = index.db.execute(sql)
    else:
        rows = index.db.execute(f"{sql} WHERE source IN {JSON_LIST}", (listed(sources),))
    cells: dict[str, set[Cell]] = {}
    for source, kind, value in rows:
        cells.setdefault(source, set()).add((kind, value))
    return cells


def masking_key() -> bytes:
    """It lies beside the user's config, so that placeholders outlast `.citewiki/` and no clone has it."""
    file = config_file().with_name("mask.key")
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.read_bytes():
            file.write_text(secrets.token_hex(32), encoding="ascii")
        return file.read_bytes()
