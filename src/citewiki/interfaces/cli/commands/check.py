"""`citewiki check`: test a statement against the sources, or against given evidence."""

from typing import BinaryIO

import click

from citewiki.interfaces.cli.batch import batch_option, read_batch, require_text_or_batch
from citewiki.interfaces.cli.exit_status import DONE, FAILED, PENDING
from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.reports.answers import verdict_lines
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import print_json


@command("check")
@click.argument("statement", required=False)
@click.option("--evidence", metavar="TEXT", help="Check against this text instead of the wiki's sources.")
@click.option("--judge", type=click.Choice(["rules"]), help="Use the rules alone.")
@batch_option('{"statement": …, "evidence": …}')
@model_options
def check(
    session: Session, statement: str | None, evidence: str | None, judge: str | None, batch: BinaryIO | None
) -> int:
    """Ask the gate whether a statement is supported, refuted or unverified."""
    statement = require_text_or_batch(statement, batch, name="statement")
    rules_only = judge == "rules"
    if batch:
        return _check_batch(session, batch, rules_only=rules_only)
    (verdict,) = session.wiki.check_all([(statement, evidence)], rules_only=rules_only)
    session.print_result(verdict, verdict_lines(verdict))
    if verdict.pending:
        return PENDING
    return DONE if verdict.supported else FAILED


def _check_batch(session: Session, batch: BinaryIO, *, rules_only: bool) -> int:
    rows = read_batch(batch, required="statement", optional=("evidence", "title"))
    cases = [(row["statement"], row.get("evidence"), row.get("title") or "") for row in rows]
    verdicts = session.wiki.check_all(cases, rules_only=rules_only)
    session.end_progress()
    for verdict in verdicts:
        print_json(verdict)
    return PENDING if any(verdict.pending for verdict in verdicts) else DONE
