"""`citewiki person`: all that the wiki holds about someone."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.reports.audit import describe_entry
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import (
    dim,
    escape_controls,
    labelled_lines,
    next_step,
    note_lines,
    styled,
)
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.team.audit.person import Holdings, Involvement, Passage

_MAX_SENTENCES_PER_SOURCE = 3
_MAX_PASSAGE_LENGTH = 160


@command("person")
@click.argument("name")
@click.option(
    "--also", multiple=True, metavar="TEXT", help="Also look for this address, user name or spelling."
)
def person(session: Session, name: str, also: tuple[str, ...]) -> None:
    """Report all that the wiki holds about a person."""
    report = session.wiki.person(name, *also)
    session.print_result(report, _report_lines(report))


def _report_lines(report: "Holdings") -> Iterator[str]:
    yield from note_lines(report.warnings)
    for source in report.sources:
        yield from _source_lines(source)
    mentions = _other_mentions(report)
    for label, descriptions in mentions.items():
        yield from labelled_lines(label, descriptions, "cyan")
    if not report.sources and not any(mentions.values()):
        yield "Nothing has this name."
    yield dim("Only these spellings were looked for, and not in images or git's history. --also adds one.")
    if report.commands:
        yield next_step("each of these commands erases one whole source, permanently.")
        for erase_command, source in zip(report.commands, report.sources, strict=True):
            comment = dim(f"# {source.origin!r}")
            yield f"  {escape_controls(erase_command)}  {comment}"


def _source_lines(source: "Involvement") -> Iterator[str]:
    roles = styled(", ".join(source.roles), fg="cyan")
    yield f"{roles} {escape_controls(source.title)} {dim(source.origin)}"
    for sentence in _describe_passages(source.sentences[:_MAX_SENTENCES_PER_SOURCE]):
        yield f"  {escape_controls(sentence)}"
    unlisted_count = len(source.sentences) - _MAX_SENTENCES_PER_SOURCE
    if unlisted_count > 0:
        yield dim(f"  … and {counted(unlisted_count, 'sentence')} more, which --json lists.")


def _other_mentions(report: "Holdings") -> dict[str, list[str]]:
    """Describe each mention outside the current sources, grouped by the kind of place."""
    return {
        "page": report.pages,
        "statement": _describe_passages(report.statements),
        "person's note": _describe_passages(report.notes),
        "conflict": _describe_passages(report.conflicts),
        "decision": _describe_passages(report.decisions),
        "stored reply": _describe_passages(report.replies),
        "old version": _describe_passages(report.versions),
        "record": _describe_passages(report.records),
        "log": [passage.text for passage in report.log],
        "audit": [describe_entry(entry) for entry in report.audit],
        "account": [", ".join([user.name, user.role, *user.groups]) for user in report.accounts],
    }


def _describe_passages(passages: Iterable["Passage"]) -> list[str]:
    from citewiki.text.sentences import one_line, shorten

    descriptions = []
    for passage in passages:
        text = shorten(one_line(passage.text), _MAX_PASSAGE_LENGTH)
        descriptions.append(": ".join(part for part in (passage.place, text) if part))
    return descriptions
