"""`citewiki audit`: list or export the audit trail."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli.reports.audit import describe_entry
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, print_json

if TYPE_CHECKING:
    from citewiki.team.audit.trail import Entry, Trail

_MAX_LISTED_ENTRIES = 40
_CSV_HEADER = ("time", "by", "kind", "what", "models", "id", "parents")
_FORMULA_START = re.compile(r'(?:\A|(?<=[;\t\n]))(?=[\s"]*[-=+@＝＋－＠])')
"""Where a spreadsheet could see a formula begin.

A spreadsheet that splits on semicolons or tabs ignores the quotes, and so starts cells inside a field.
"""


@command("audit")
@click.option("--by", metavar="USER", help="List only what this user did.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="KIND",
    help="List only this kind of entry, such as ingest, rights, erase or read. Repeatable.",
)
@click.option("--since", metavar="DATE", help="Start at this time, such as 2024-03-31, yesterday or 7d.")
@click.option("--until", metavar="DATE", help="Stop at the end of this day, month or year.")
@click.option("--source", metavar="SOURCE", help="List only what wrote or read this source.")
@click.option("--page", metavar="PAGE", help="List only what wrote or read this page.")
@click.option(
    "--format", "export_format", type=click.Choice(["jsonl", "csv"]), help="Print all entries for export."
)
@click.option("--head", is_flag=True, help="Print only the head of the audit chain, to keep elsewhere.")
def audit(session: Session, export_format: str | None, head: bool, **filters: Any) -> None:
    """List who did what, when, and with which model."""
    if export_format and (head or session.as_json):
        raise click.UsageError("--format cannot be combined with --head or --json.")
    trail = session.wiki.audit(**filters)
    session.end_progress()
    if head:
        session.print_result({"head": trail.head}, [trail.head])
    elif export_format == "csv":
        click.echo(_to_csv(trail.entries), nl=False)
    elif export_format == "jsonl":
        for entry in trail.entries:
            print_json(entry)
    else:
        session.print_result(trail, _trail_lines(trail))


def _trail_lines(trail: "Trail") -> Iterator[str]:
    newest = trail.entries[-_MAX_LISTED_ENTRIES:]
    earlier_count = len(trail.entries) - len(newest)
    if earlier_count:
        yield dim(f"… {earlier_count:,} earlier, which --format or --json lists.")
    for entry in newest:
        yield escape_controls(describe_entry(entry))
    if not newest:
        yield "No entry matches."
    yield f"\n{bold('Head:')} {escape_controls(trail.head)}"
    yield dim("Keep it outside the vault. `citewiki verify --head` checks the chain against it.")


def _to_csv(entries: list["Entry"]) -> bytes:
    """Return the entries as CSV, with a byte order mark that tells a spreadsheet the encoding."""
    import csv
    import io

    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(_CSV_HEADER)
    for entry in entries:
        models = " ".join(entry.models)
        parents = " ".join(entry.parents)
        cells = (entry.time, entry.by, entry.kind, entry.what, models, entry.id, parents)
        writer.writerow([_escape_cell(cell) for cell in cells])
    return output.getvalue().encode("utf-8-sig")


def _escape_cell(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula."""
    return _FORMULA_START.sub("'", escape_controls(text))
