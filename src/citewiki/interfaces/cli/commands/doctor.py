"""`citewiki doctor`: check the installation, the vault and the model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from citewiki.interfaces.cli.exit_status import DONE, FAILED
from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, styled
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.doctor.results import Check

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@command("doctor", takes_user=False)
@model_options
def doctor(session: Session) -> int:
    """Check the installation, the vault and the chosen model.

    Each model that you chose gets one tiny task, which holds no text from the vault.
    """
    from citewiki.operations.doctor.run import run_checks

    report = run_checks(session.vault, session.model_flags)
    session.print_result(report, _check_lines(report.checks))
    return DONE if report.ok else FAILED


def _check_lines(checks: list["Check"]) -> Iterator[str]:
    for check in checks:
        state = styled(f"{check.state:<7}", fg=_COLOURS[check.state])
        yield f"{state}  {check.name:<8}  {escape_controls(check.message)}"
    problem_count = sum(check.state == "problem" for check in checks)
    if problem_count:
        yield f"\n{counted(problem_count, 'problem')} to fix."
    else:
        yield "\nNo problem found."
