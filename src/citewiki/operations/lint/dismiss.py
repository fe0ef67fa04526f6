"""Dismissing a finding, and bringing it back."""

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Dismissal
from citewiki.core.records.findings import Finding
from citewiki.operations.lint.rules import RULES, Site
from citewiki.operations.lint.rules.findings import find
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.history import log
from citewiki.text.sentences import one_line


class UnknownFindingError(CitewikiError):
    code = "not-found"

    def __init__(self, finding: str, lister: str) -> None:
        super().__init__(f"'{finding}' is not among the findings that `citewiki {lister}` lists.")


def dismiss(context: RunContext, ids: tuple[str, ...], note: str) -> list[Finding]:
    """The ledger gets the id and the rule, and none of the finding's words, which may be a source's."""
    with open_transaction(context) as transaction:
        actor = transaction.vault.actor
        known = {own.id: own for own in find(Site(transaction.vault, transaction.users_view()), RULES)}
        findings = _pick(known, ids, "lint --all")
        for own in findings:
            transaction.put_decision(
                Dismissal(
                    finding=own.id,
                    rule_code=own.code,
                    note=one_line(note),
                    by=actor.name if actor else "",
                    date=log.today(),
                    summary=f"Dismissed the {own.code} finding {own.id}",
                )
            )
        title = f"dismissed {_named(findings)}"
        render_and_commit(transaction, "lint", title, log.entry("lint", title))
    return findings


def restore(context: RunContext, ids: tuple[str, ...]) -> list[Finding]:
    with open_transaction(context) as transaction:
        site = Site(transaction.vault, transaction.users_view())
        findings = _pick({own.id: own for own in find(site, RULES, dismissed=True)}, ids, "lint --dismissed")
        for decision in transaction.view.decisions(Dismissal, about=[own.id for own in findings]):
            transaction.drop_decision(decision)
        title = f"brought back {_named(findings)}"
        render_and_commit(transaction, "lint", title, log.entry("lint", title))
    return findings


def _pick(known: dict[str, Finding], ids: tuple[str, ...], lister: str) -> list[Finding]:
    wanted = dict.fromkeys(own.strip().casefold() for own in ids)
    if unknown := [own for own in wanted if own not in known] or ([] if ids else [""]):
        raise UnknownFindingError(unknown[0], lister)
    return [known[own] for own in wanted]


def _named(findings: list[Finding]) -> str:
    return ", ".join(f"{own.code} {own.id}" for own in findings)
