"""Running rules, and leaving out what was silenced or dismissed."""

from collections.abc import Collection, Iterator

import regex

from citewiki.core.records.decisions import Dismissal
from citewiki.core.records.findings import Finding
from citewiki.core.records.ids import derive_id
from citewiki.operations.lint.rules.rule import RULES, Problem, Rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError

PROPERTY = "lint-ignore"
_ORDER = ("error", "warning", "hint")


def find(site: Site, codes: Collection[str], *, dismissed: bool = False) -> dict[Finding, Problem]:
    """What these rules find, gravest first: either the findings that were dismissed, or the others."""
    found = dict(pair for code in codes for pair in _run(site, RULES[code]))
    ids = {finding.id for finding in found}
    hidden = {dismissal.finding for dismissal in site.view.decisions(Dismissal, about=ids)}
    kept = [finding for finding in found if (finding.id in hidden) == dismissed]
    kept.sort(key=lambda own: (_ORDER.index(own.severity), own.code, own.path, own.line, own.message))
    return {finding: found[finding] for finding in kept}


def active(site: Site) -> list[str]:
    """The rules that neither the schema nor the settings silence."""
    silenced = {*site.schema.lint.ignore, *silenced_in_settings(site)}
    return [code for code in RULES if code not in silenced]


def silenced_in_settings(site: Site) -> list[str]:
    table = site.vault.settings.get("lint", {})
    codes = table.get("ignore", []) if isinstance(table, dict) and table.keys() <= {"ignore"} else None
    if not isinstance(codes, list | str):
        cause = '[lint] takes one list, such as ignore = ["thin-page"]'
        raise DamagedFileError(site.vault.root / SETTINGS_FILE, cause)
    return _codes([codes] if isinstance(codes, str) else codes)


def silenced_on_page(site: Site, path: str) -> list[str]:
    return _codes(site.properties.get(path, {}).get(PROPERTY, ()))


def _codes(values: Collection[object]) -> list[str]:
    return [code for value in values for code in regex.findall(r"[\w-]+", str(value).casefold())]


def _run(site: Site, rule: Rule) -> Iterator[tuple[Finding, Problem]]:
    for own in rule.check(site) if rule.in_view or not site.view.is_restricted else ():
        if {rule.code, "all"}.isdisjoint(silenced_on_page(site, own.path)):
            page = site.entries[own.path].id if own.path in site.entries else own.path
            mark = derive_id(own.family or rule.code, page if own.of_page else "", own.key, length=8)
            fixable = own.repair is not None
            yield (
                Finding(rule.code, rule.severity, own.path, own.line, own.message, mark, own.advice, fixable),
                own,
            )
