"""`citewiki rebuild`: regenerate all that is derived from the ledger."""

from citewiki.interfaces.cli.reports.outcomes import describe_page_changes
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import note_lines


@command("rebuild")
def rebuild(session: Session) -> None:
    """Regenerate the index and all pages from the ledger."""
    result = session.wiki.rebuild()
    session.print_result(result, [*note_lines(result.warnings), describe_page_changes(result.pages)])
