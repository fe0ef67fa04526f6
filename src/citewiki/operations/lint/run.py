"""The `lint` operation. It calls no model."""

from collections import Counter
from collections.abc import Collection

from citewiki.core.records.findings import Finding
from citewiki.operations.lint.findings import run_rules, select_rules
from citewiki.operations.lint.site import Site
from citewiki.pipeline.locking import reading
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.text.plurals import counted


def lint(
    vault: Vault, only: Collection[str] = (), ignore: Collection[str] = (), *, dismissed: bool = False
) -> list[Finding]:
    """Run the rules and log the totals. With `dismissed`, only list the findings that were dismissed."""
    with reading(vault) as view:
        site = Site(vault, view)
        findings = list(run_rules(site, select_rules(site, only, ignore), dismissed=dismissed))
    if not dismissed:
        log.append(vault, log.entry("lint", tally(findings)))
    return findings


def tally(findings: Collection[Finding]) -> str:
    """Return the totals by severity, such as "1 error, 2 hints"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(count, severity) for severity, count in counts.items()) or "no findings"
