"""`lint`. It calls no model."""

import difflib
from collections import Counter
from collections.abc import Collection

from citewiki.core.errors import CitewikiError
from citewiki.core.records.findings import Finding
from citewiki.operations.lint.rules import RULES, Site
from citewiki.operations.lint.rules.findings import active, find
from citewiki.pipeline.locking import reading
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.text.plurals import counted


class UnknownRuleError(CitewikiError):
    code = "unknown-rule"

    def __init__(self, name: str) -> None:
        near = "".join(f" Did you mean '{own}'?" for own in difflib.get_close_matches(name, RULES, n=1))
        super().__init__(f"There is no rule '{name}'.{near} `citewiki lint --rules` lists them.")


def lint(
    vault: Vault, only: Collection[str] = (), ignore: Collection[str] = (), *, dismissed: bool = False
) -> list[Finding]:
    with reading(vault) as view:
        site = Site(vault, view)
        findings = list(find(site, chosen(site, only, ignore), dismissed=dismissed))
    if not dismissed:
        log.append(vault, log.entry("lint", tally(findings)))
    return findings


def chosen(site: Site, only: Collection[str], ignore: Collection[str]) -> list[str]:
    """A rule that is asked for by name runs even if it is silenced."""
    for code in (*only, *ignore):
        if code not in RULES:
            raise UnknownRuleError(code)
    return [code for code in only or active(site) if code not in ignore]


def tally(findings: Collection[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(n, kind) for kind, n in counts.items()) or "no findings"
