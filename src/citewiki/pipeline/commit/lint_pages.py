"""The cheap lint rules, on the pages that a commit has just written."""

from collections.abc import Iterable

from citewiki.core.errors import CitewikiError
from citewiki.operations.lint.rules import RULES, Site
from citewiki.operations.lint.rules.findings import active, find
from citewiki.pipeline.locking import reading
from citewiki.store.vault import Vault

_SHOWN = 3


def check_up(vault: Vault, written: Iterable[str]) -> list[str]:
    """Notes for the command's output. The commit stands, so nothing here may fail it."""
    layout = vault.layout
    if not (pages := [path for path in written if layout.is_page(path) and path != layout.index]):
        return []
    try:
        with reading(vault) as view:
            site = Site(vault, view, pages)
            findings = list(find(site, [code for code in active(site) if RULES[code].cheap]))
    except (CitewikiError, OSError) as error:
        return [f"lint could not check the new pages: {error}"]
    notes = [f"lint: {own.path}:{own.line}: {own.message} ({own.code})" for own in findings[:_SHOWN]]
    if findings[_SHOWN:]:
        notes.append(f"lint: {len(findings) - _SHOWN:,} more on these pages. `citewiki lint` lists them.")
    return notes
