"""Reads which rules the vault's settings and a page's properties silence."""

from collections.abc import Iterable

import regex

from citewiki.operations.lint.site import Site
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError

ALL_RULES = "all"
"""On a page, this code silences every rule."""
_PROPERTY = "lint-ignore"


def silenced_in_settings(site: Site) -> list[str]:
    """Return the codes in the `ignore` list under `[lint]`."""
    table = site.vault.settings.get("lint", {})
    if isinstance(table, dict) and table.keys() <= {"ignore"}:
        ignore = table.get("ignore", [])
        if isinstance(ignore, str):
            return _parse_codes([ignore])
        if isinstance(ignore, list):
            return _parse_codes(ignore)
    cause = '[lint] takes one list, such as ignore = ["thin-page"]'
    raise DamagedFileError(site.vault.root / SETTINGS_FILE, cause)


def silenced_on_page(site: Site, path: str) -> list[str]:
    """Return the codes in the page's `lint-ignore` property."""
    properties = site.properties.get(path, {})
    return _parse_codes(properties.get(_PROPERTY, ()))


def _parse_codes(values: Iterable[object]) -> list[str]:
    codes = []
    for value in values:
        codes += regex.findall(r"[\w-]+", str(value).casefold())
    return codes
