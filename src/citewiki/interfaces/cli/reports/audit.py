"""An entry of the audit trail, as `audit` and `person` print it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citewiki.team.audit.trail import Entry


def describe_entry(entry: "Entry") -> str:
    """Describe the entry on one line. The caller escapes it for the terminal."""
    time = entry.time[:19].replace("T", " ")
    columns = [time, entry.by or "-", entry.kind, entry.what]
    if entry.models:
        columns.append(f"[{', '.join(entry.models)}]")
    return "  ".join(column for column in columns if column).replace("\n", " ")
