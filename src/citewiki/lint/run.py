"""`lint`."""

from collections import Counter

from citewiki.compile.opening import reading
from citewiki.records.findings import Finding
from citewiki.rules import RULES, Site
from citewiki.schema import SchemaError, load_schema
from citewiki.store import log
from citewiki.store.vault import Vault

_ORDER = ("error", "warning", "hint")


def lint(vault: Vault) -> list[Finding]:
    with reading(vault) as view:
        site = Site(vault, view)
        findings = [finding for rule in RULES for finding in rule(site)]
    try:
        load_schema(vault.root)
    except SchemaError as error:
        findings.append(Finding(error.code, "error", error.file, error.line, error.cause))
    log.append(vault, log.entry("lint", tally(findings)))
    return sorted(findings, key=lambda own: (_ORDER.index(own.severity), own.path, own.line))


def tally(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in sorted(counts.items())) or "no findings"
