"""`citewiki verify`: check that the vault is intact."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.exit_status import DONE, FAILED
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, note_lines, styled

if TYPE_CHECKING:
    from citewiki.operations.lint.verify import Verified


@command("verify")
@click.option("--head", metavar="HEAD", help="Also check the chain against a head from `audit --head`.")
@click.option(
    "--since", metavar="DATE", help="Ignore edits of the ledger that an operation overwrote before this date."
)
def verify(session: Session, head: str | None, since: str | None) -> int:
    """Check hashes, quotes, the ledger and the audit chain."""
    result = session.wiki.verify(head=head, since=since)
    session.print_result(result, _result_lines(result))
    return DONE if result.ok else FAILED


def _result_lines(result: "Verified") -> Iterator[str]:
    yield from note_lines(result.warnings)
    for problem in result.problems:
        yield f"{styled(problem.path, fg='red')}: {escape_controls(problem.message)}"
    if result.ok:
        yield "The originals, the quotes, the ledger and the audit chain are all intact."
