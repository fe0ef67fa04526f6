"""Runs the cheap lint rules on the pages that a commit has just written."""

from collections.abc import Collection

from citewiki.core.errors import CitewikiError
from citewiki.operations.lint.findings import active_rules, run_rules
from citewiki.operations.lint.rules import RULES
from citewiki.operations.lint.site import Site
from citewiki.pipeline.locking import reading
from citewiki.store.vault import Vault

_MAX_FINDINGS_SHOWN = 3


def lint_written_pages(vault: Vault, written_paths: Collection[str]) -> list[str]:
    """Return notes for the command's output. The commit is already made, so an error becomes a note too."""
    layout = vault.layout
    pages = [path for path in written_paths if layout.is_page(path) and path != layout.index]
    if not pages:
        return []
    try:
        with reading(vault) as view:
            site = Site(vault, view, scope=pages)
            cheap_rules = [code for code in active_rules(site) if RULES[code].cheap]
            findings = list(run_rules(site, cheap_rules))
    except (CitewikiError, OSError) as error:
        return [f"lint could not check the new pages: {error}"]
    notes = []
    for finding in findings[:_MAX_FINDINGS_SHOWN]:
        notes.append(f"lint: {finding.path}:{finding.line}: {finding.message} ({finding.code})")
    not_shown = len(findings) - _MAX_FINDINGS_SHOWN
    if not_shown > 0:
        notes.append(f"lint: {not_shown:,} more on these pages. `citewiki lint` lists them.")
    return notes
