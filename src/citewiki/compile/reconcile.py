"""`reconcile`: whether close claims conflict."""

from citewiki.compile.change import Change


def reconcile(change: Change, sources: list[str]) -> None:
    """Set the claims of these sources against each other and against the wiki's."""
