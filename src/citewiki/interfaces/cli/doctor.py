"""`doctor`."""

from collections.abc import Iterator

import click

from citewiki.interfaces.cli.frame import DONE, FAILED, Session, command, model_options
from citewiki.interfaces.cli.style import plain
from citewiki.text.plurals import counted

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@command("doctor")
@model_options
def doctor(session: Session) -> int:
    """Check the set-up and the chosen model.

    A model that you chose gets one tiny task, which holds no word of the vault.
    """
    from citewiki.operations.doctor import examine

    found = examine(session.vault, session.choice)

    def lines() -> Iterator[str]:
        for check in found.checks:
            state = click.style(f"{check.state:<7}", fg=_COLOURS[check.state])
            yield f"{state}  {check.name:<8}  {plain(check.message)}"
        problems = sum(check.state == "problem" for check in found.checks)
        yield f"\n{counted(problems, 'problem')} to mend." if problems else "\nNo problem found."

    session.finish(found, lines)
    return DONE if found.ok else FAILED
