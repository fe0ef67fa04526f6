"""`citewiki claims`: list the filed quotes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, wrap
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.query.browse import ClaimInfo


@command("claims")
@click.option("--page", metavar="P", help="List only the claims on this page.")
@click.option("--source", metavar="S", help="List only the claims from this source.")
def list_claims(session: Session, page: str | None, source: str | None) -> None:
    """List the quotes that are filed under subjects."""
    claims = session.wiki.claims(page=page, source=source)
    session.print_result({"claims": claims}, _claim_lines(claims))


def _claim_lines(claims: list["ClaimInfo"]) -> Iterator[str]:
    for claim in claims:
        yield wrap(f"“{claim.quote}”")
        yield dim(f"  {', '.join(claim.subjects)}  {claim.location}")
    yield counted(len(claims), "claim")
