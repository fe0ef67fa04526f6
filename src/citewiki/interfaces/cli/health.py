"""`check`, `verify` and `rebuild`."""

from collections.abc import Iterator
from typing import BinaryIO

import click

from citewiki.interfaces.cli.answers import tell_verdict
from citewiki.interfaces.cli.batch import batch_option, one_of, read_batch
from citewiki.interfaces.cli.frame import DONE, FAILED, PENDING, Session, command, model_options, print_json
from citewiki.interfaces.cli.style import page_changes, plain, some


@command("check")
@click.argument("statement", required=False)
@click.option("--evidence", metavar="TEXT", help="By default, the wiki's sources.")
@click.option("--judge", type=click.Choice(["rules"]), help="Use the rules alone.")
@batch_option('{"statement": …, "evidence": …}')
@model_options
def check(
    session: Session, statement: str | None, evidence: str | None, judge: str | None, batch: BinaryIO | None
) -> int:
    """Ask the gate whether a statement is supported, refuted or unverified."""
    statement = one_of(statement, batch, "statement")
    rows = read_batch(batch, "statement", "evidence", "title") if batch else []
    cases = [(row["statement"], row.get("evidence"), row.get("title") or "") for row in rows]
    verdicts = session.wiki.check_all(
        cases if batch else [(statement, evidence, "")], rules_only=judge == "rules"
    )
    if batch:
        session.end_progress()
        for verdict in verdicts:
            print_json(verdict)
        return PENDING if any(verdict.pending for verdict in verdicts) else DONE
    (verdict,) = verdicts
    session.finish(verdict, lambda: tell_verdict(verdict))
    if verdict.pending:
        return PENDING
    return DONE if verdict.supported else FAILED


@command("verify")
@click.option("--head", metavar="HEAD", help="Also check the chain against a head from `audit --head`.")
@click.option("--since", metavar="DATE", help="Leave out edits that an operation wrote over before then.")
def verify(session: Session, head: str | None, since: str | None) -> int:
    """Check hashes, quotes, the ledger and the audit chain."""
    result = session.wiki.verify(head=head, since=since)

    def lines() -> Iterator[str]:
        yield from some("note", result.warnings)
        for problem in result.problems:
            yield f"{plain(problem.path, fg='red')}: {plain(problem.message)}"
        if result.ok:
            yield "The originals, the quotes, the ledger and the audit chain are all intact."

    session.finish(result, lines)
    return DONE if result.ok else FAILED


@command("rebuild")
def rebuild(session: Session) -> None:
    """Make the index and all pages anew from the ledger."""
    result = session.wiki.rebuild()
    session.finish(result, lambda: [*some("note", result.warnings), page_changes(result.pages)])
