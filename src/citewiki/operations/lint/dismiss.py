"""Dismisses findings, and restores dismissed ones."""

from collections.abc import Iterable

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Dismissal
from citewiki.core.records.findings import Finding
from citewiki.operations.lint.findings import run_rules
from citewiki.operations.lint.rules import RULES
from citewiki.operations.lint.site import Site
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.history import log
from citewiki.text.sentences import one_line


class UnknownFindingError(CitewikiError):
    code = "not-found"

    def __init__(self, finding_id: str, list_command: str) -> None:
        super().__init__(f"'{finding_id}' is not among the findings that `citewiki {list_command}` lists.")


def dismiss(context: RunContext, ids: tuple[str, ...], note: str) -> list[Finding]:
    """Record a dismissal for each finding.

    The ledger gets the finding's id and rule but none of its words, because those may come from a source.
    """
    with open_transaction(context) as transaction:
        actor = transaction.vault.actor
        site = Site(transaction.vault, transaction.users_view())
        findings = _select(run_rules(site, RULES), ids, list_command="lint --all")
        for finding in findings:
            dismissal = Dismissal(
                finding=finding.id,
                rule_code=finding.code,
                note=one_line(note),
                by=actor.name if actor else "",
                date=log.today(),
                summary=f"Dismissed the {finding.code} finding {finding.id}",
            )
            transaction.put_decision(dismissal)
        title = f"dismissed {_describe(findings)}"
        render_and_commit(transaction, "lint", title, log.entry("lint", title))
    return findings


def restore(context: RunContext, ids: tuple[str, ...]) -> list[Finding]:
    """Delete the dismissals of these findings, so that `lint` lists them again."""
    with open_transaction(context) as transaction:
        site = Site(transaction.vault, transaction.users_view())
        findings = _select(run_rules(site, RULES, dismissed=True), ids, list_command="lint --dismissed")
        for dismissal in transaction.view.decisions(Dismissal, about=[finding.id for finding in findings]):
            transaction.drop_decision(dismissal)
        title = f"brought back {_describe(findings)}"
        render_and_commit(transaction, "lint", title, log.entry("lint", title))
    return findings


def _select(findings: Iterable[Finding], ids: tuple[str, ...], *, list_command: str) -> list[Finding]:
    """Return the findings with these ids, each once."""
    if not ids:
        raise UnknownFindingError("", list_command)
    findings_by_id = {finding.id: finding for finding in findings}
    selected = {}
    for typed_id in ids:
        finding_id = typed_id.strip().casefold()
        if finding_id not in findings_by_id:
            raise UnknownFindingError(finding_id, list_command)
        selected[finding_id] = findings_by_id[finding_id]
    return list(selected.values())


def _describe(findings: list[Finding]) -> str:
    return ", ".join(f"{finding.code} {finding.id}" for finding in findings)
