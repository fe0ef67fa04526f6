"""The cheap lint rules, on the pages that a commit has just written."""

from collections.abc import Collection

from citewiki.core.errors import CitewikiError
from citewiki.operations.lint.rules import RULES, Site
from citewiki.operations.lint.rules.findings import active, find
from citewiki.pipeline.locking import reading
from citewiki.store.vault import Vault

_MOST_SHOWN = 3


def lint_written_pages(vault: Vault, written_paths: Collection[str]) -> list[str]:
    """Return notes for the command's output. The commit stands, so nothing here may fail it."""
    layout = vault.layout
    pages = [path for path in written_paths if layout.is_page(path) and path != layout.index]
    if not pages:
        return []
    try:
        with reading(vault) as view:
            site = Site(vault, view, pages)
            findings = list(find(site, [code for code in active(site) if RULES[code].cheap]))
    except (CitewikiError, OSError) as error:
        return [f"lint could not check the new pages: {error}"]
    notes = []
    for finding in findings[:_MOST_SHOWN]:
        notes.append(f"lint: {finding.path}:{finding.line}: {finding.message} ({finding.code})")
    if len(findings) > _MOST_SHOWN:
        notes.append(
            f"lint: {len(findings) - _MOST_SHOWN:,} more on these pages. `citewiki lint` lists them."
        )
    return notes
