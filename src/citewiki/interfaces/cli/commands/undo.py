"""`citewiki undo`: reverse the last operation."""

from citewiki.interfaces.cli.reports.outcomes import describe_page_changes
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, escape_controls, note_lines, styled


@command("undo")
def undo(session: Session) -> None:
    """Reverse the last operation. A second undo brings it back."""
    result = session.wiki.undo()
    lines = [
        *note_lines(result.warnings),
        f"{styled('undone', fg='green')} {escape_controls(result.operation)}",
        describe_page_changes(result.pages),
        dim("Another undo reverses this one."),
    ]
    session.print_result(result, lines)
