"""`audit` and `person`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli.frame import Session, command, escape_controls, print_json
from citewiki.interfaces.cli.style import dim, next_step, plain, some
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.team.audit.person import Holdings, Passage
    from citewiki.team.audit.trail import Entry, Trail

_NEWEST, _SENTENCES, _LONGEST = 40, 3, 160
_BEFORE_FORMULA = re.compile(r'(?:\A|(?<=[;\t\n]))(?=[\s"]*[-=+@＝＋－＠])')
"""A spreadsheet that splits on semicolons or tabs misses the quotes, and so starts cells inside a field."""


@command("audit")
@click.option("--by", metavar="USER", help="Only what this user did.")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Such as ingest, rights, erase or read.")
@click.option("--since", metavar="DATE", help="Such as 2024-03-31, yesterday or 7d.")
@click.option("--until", metavar="DATE", help="Up to the end of this day, month or year.")
@click.option("--source", metavar="SOURCE", help="Only what wrote or read this source.")
@click.option("--page", metavar="PAGE", help="Only what wrote or read this page.")
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), help="Print all entries for export.")
@click.option("--head", is_flag=True, help="Print only the head, to keep elsewhere.")
def audit(session: Session, form: str | None, head: bool, **filters: Any) -> None:
    """List who did what, when, and with which model."""
    if form and (head or session.as_json):
        raise click.UsageError("--format goes with neither --head nor --json.")
    trail = session.wiki.audit(**filters)
    session.end_progress()
    if head:
        session.finish({"head": trail.head}, lambda: [trail.head])
    elif form == "csv":
        click.echo(_csv(trail.entries), nl=False)
    elif form == "jsonl":
        for entry in trail.entries:
            print_json(entry)
    else:
        session.finish(trail, lambda: _trail(trail))


@command("person")
@click.argument("name")
@click.option("--also", multiple=True, metavar="TEXT", help="An e-mail address, user name or other spelling.")
def person(session: Session, name: str, also: tuple[str, ...]) -> None:
    """Report all that the wiki holds about a person."""
    held = session.wiki.person(name, *also)
    session.finish(held, lambda: _holdings(held))


def _trail(trail: "Trail") -> Iterator[str]:
    if earlier := len(trail.entries[:-_NEWEST]):
        yield dim(f"… {earlier:,} earlier, which --format or --json lists.")
    yield from (plain(_entry(own)) for own in trail.entries[-_NEWEST:])
    if not trail.entries:
        yield "No entry matches."
    yield f"\n{click.style('Head:', bold=True)} {plain(trail.head)}"
    yield dim("Keep it outside the vault. `citewiki verify --head` checks the chain against it.")


def _entry(entry: "Entry") -> str:
    models = f"[{', '.join(entry.models)}]" if entry.models else ""
    parts = (entry.time[:19].replace("T", " "), entry.by or "-", entry.kind, entry.what, models)
    return "  ".join(filter(None, parts)).replace("\n", " ")


def _csv(entries: list["Entry"]) -> bytes:
    """The byte order mark tells a spreadsheet the encoding, and an apostrophe disarms a formula."""
    import csv
    import io

    rows = [("time", "by", "kind", "what", "models", "id", "parents")]
    rows += [(e.time, e.by, e.kind, e.what, " ".join(e.models), e.id, " ".join(e.parents)) for e in entries]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        [_BEFORE_FORMULA.sub("'", escape_controls(cell)) for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _holdings(held: "Holdings") -> Iterator[str]:
    yield from some("note", held.warnings)
    for source in held.sources:
        yield f"{click.style(', '.join(source.roles), fg='cyan')} {plain(source.title)} {dim(source.origin)}"
        yield from (f"  {plain(_passage(own))}" for own in source.sentences[:_SENTENCES])
        if more := len(source.sentences[_SENTENCES:]):
            yield dim(f"  … and {counted(more, 'sentence')} more, which --json lists.")
    lists = {
        "page": held.pages,
        "statement": [*map(_passage, held.statements)],
        "person's note": [*map(_passage, held.notes)],
        "conflict": [*map(_passage, held.conflicts)],
        "decision": [*map(_passage, held.decisions)],
        "stored reply": [*map(_passage, held.replies)],
        "old version": [*map(_passage, held.versions)],
        "record": [*map(_passage, held.records)],
        "log": [own.text for own in held.log],
        "audit": [*map(_entry, held.audit)],
        "account": [", ".join([own.name, own.role, *own.groups]) for own in held.accounts],
    }
    for label, items in lists.items():
        yield from some(label, items, "cyan")
    if not (held.sources or any(lists.values())):
        yield "Nothing has this name."
    yield dim("Only these spellings were looked for, and not in images or git's history. --also adds one.")
    if held.commands:
        yield next_step("each of these erases one whole source, for good.")
        for line, source in zip(held.commands, held.sources, strict=True):
            yield f"  {plain(line)}  {dim(f'# {source.origin!r}')}"


def _passage(passage: "Passage") -> str:
    from citewiki.text.sentences import one_line, shorten

    return ": ".join(filter(None, (passage.place, shorten(one_line(passage.text), _LONGEST))))
