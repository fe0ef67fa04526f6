"""`citewiki query`: answer a question."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from citewiki.interfaces.cli.batch import batch_option, read_batch, require_text_or_batch
from citewiki.interfaces.cli.exit_status import DONE, PENDING
from citewiki.interfaces.cli.options import budget_option, filter_options, model_options
from citewiki.interfaces.cli.reports.answers import MARKDOWN_FORMATS, answer_lines
from citewiki.interfaces.cli.reports.spending import describe_usage
from citewiki.interfaces.cli.session import Session, command, show_help_if_asked
from citewiki.interfaces.cli.terminal import dim, escape_controls, print_json, print_notes

if TYPE_CHECKING:
    from citewiki.operations.query.filters import Filters
    from citewiki.operations.query.results import Answer, Format


@command("query", takes_free_text=True)
@click.argument("question", metavar="[Q]", required=False)
@click.option("--save", is_flag=True, help="Save the answer as a page in wiki/queries/.")
@click.option(
    "--format",
    "answer_format",
    type=click.Choice(["text", "table", "slides", "chart"]),
    default="text",
    help="Choose the form of the answer.",
)
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the Markdown or the chart here."
)
@batch_option('{"query": …}')
@budget_option
@filter_options
@model_options
def query(
    session: Session,
    question: str | None,
    save: bool,
    answer_format: "Format",
    output: Path | None,
    batch: BinaryIO | None,
    budget: int | None,
    filters: "Filters",
) -> int:
    """Answer a question from the sources, with quotes."""
    show_help_if_asked(question)
    question = require_text_or_batch(question, batch, name="question")
    if batch:
        if output:
            raise click.UsageError("--output takes one answer, so it cannot be combined with --batch.")
        return _answer_batch(
            session, batch, save=save, answer_format=answer_format, filters=filters, budget=budget
        )

    if output:
        output = _checked_output_path(session.wiki.root, output)
    answer = session.wiki.query(question, save=save, format=answer_format, filters=filters, budget=budget)
    if output:
        _write_output(session.wiki.root, answer, output, is_chart=answer_format == "chart")
    if answer.statements and answer_format in MARKDOWN_FORMATS and not output:
        session.print_result(answer, [escape_controls(answer.markdown.rstrip())])
    else:
        session.print_result(answer, answer_lines(answer))
    if not session.as_json:
        _print_details(session.wiki.root, answer)
    return PENDING if _is_waiting(answer) else DONE


def _answer_batch(
    session: Session,
    batch: BinaryIO,
    *,
    save: bool,
    answer_format: "Format",
    filters: "Filters",
    budget: int | None,
) -> int:
    status = DONE
    for row in read_batch(batch, required="query"):
        answer = session.wiki.query(
            row["query"], save=save, format=answer_format, filters=filters, budget=budget
        )
        print_json(answer)
        if _is_waiting(answer):
            status = PENDING
    return status


def _is_waiting(answer: "Answer") -> bool:
    """Return whether the answer waits for the agent, or its page for a reviewer."""
    return bool(answer.pending or answer.proposal)


def _checked_output_path(vault_root: Path, output: Path) -> Path:
    """Resolve the path, and refuse one that would overwrite a file of the vault."""
    from citewiki.operations.export.run import guard_vault

    output = output.expanduser().resolve()
    guard_vault(vault_root, output)
    return output


def _write_output(vault_root: Path, answer: "Answer", output: Path, *, is_chart: bool) -> None:
    """Write the answer's chart or Markdown to a file, or else add a warning that says why not."""
    if answer.pending:
        answer.warnings.append(f"Run this command again after the last task, to write {output}.")
        return
    has_content = answer.image if is_chart else answer.statements
    if not has_content:
        answer.warnings.append(f"Nothing was written to {output}.")
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    if answer.image:
        output.write_bytes((vault_root / answer.image).read_bytes())
        answer.image = str(output)
    else:
        output.write_bytes(answer.markdown.encode())


def _print_details(vault_root: Path, answer: "Answer") -> None:
    """Print warnings, usage and file names on standard error, so that slides and tables can be piped."""
    print_notes(answer.warnings)
    if answer.usage.calls:
        click.echo(dim(f"{answer.model}: {describe_usage(answer.usage)}."), err=True)
    if answer.image:
        click.echo(escape_controls(f"Chart: {vault_root / answer.image}"), err=True)
    if answer.page:
        click.echo(escape_controls(f"Saved as {answer.page}"), err=True)
