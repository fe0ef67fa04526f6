"""`citewiki adopt`: take over an existing wiki, and check its pages against its sources."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.exit_status import DONE, PENDING, ingest_status
from citewiki.interfaces.cli.options import Price, cost_options, model_options
from citewiki.interfaces.cli.reports.ingest import ingest_lines
from citewiki.interfaces.cli.reports.outcomes import DRY_RUN_NOTICE
from citewiki.interfaces.cli.reports.spending import describe_usage
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, next_step, note_lines, styled, wrap
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.adopt.audit import Audit, Audited
    from citewiki.operations.adopt.survey import Survey
    from citewiki.operations.ingest.results import Ingested
    from citewiki.operations.query.results import Citation

_COLOURS = {"contradicted": "red", "disputed": "yellow", "no-evidence": "yellow", "supported": "green"}
_BRIEF_REPORT_LIMITS = {"contradicted": 20, "disputed": 10, "no-evidence": 5, "supported": 0}
"""How many statements with each label a brief report shows, in the order of the report."""
_MAX_QUOTE_LENGTH = 240


@command("adopt")
@click.argument("folder", required=False)
@click.option("--sources", multiple=True, metavar="PATH", help="Treat these files as sources. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Show the layout that was found, and change nothing.")
@click.option("--report", is_flag=True, help="Only check the pages again, and list every statement.")
@click.option("--rules-only", is_flag=True, help="Check statements with the rules alone, which is quick.")
@cost_options
@model_options
def adopt(
    session: Session,
    folder: str | None,
    sources: tuple[str, ...],
    dry_run: bool,
    report: bool,
    rules_only: bool,
    max_cost: float | None,
    price: Price | None,
) -> int:
    """Take over a wiki that an agent wrote freely, and check it against its sources."""
    from citewiki.wiki import Wiki

    session.vault = folder or session.vault
    if report:
        if sources or dry_run:
            raise click.UsageError("--report reads no sources, so it takes neither --sources nor --dry-run.")
        audit = session.wiki.check_adopted(rules_only=rules_only, max_cost=max_cost, price=price)
        session.print_result(audit, _audit_lines(audit, in_full=True))
        return PENDING if audit.pending else DONE

    if session.user:
        raise click.UsageError("Only the folder's owner can adopt it, so leave out --user.")
    survey = Wiki.adopt(session.vault, sources=sources, dry_run=dry_run)
    if dry_run:
        session.print_result({"wiki": survey}, [*_layout_lines(survey), DRY_RUN_NOTICE])
        return DONE
    session.vault = survey.vault
    return _ingest_and_check(session, survey, rules_only=rules_only, max_cost=max_cost, price=price)


def _ingest_and_check(
    session: Session, survey: "Survey", *, rules_only: bool, max_cost: float | None, price: Price | None
) -> int:
    """Ingest the adopted wiki's sources and check its pages, both under one cost cap."""
    wiki = session.wiki
    ingested = wiki.ingest(*_paths_to_ingest(survey), max_cost=max_cost, price=price)
    if max_cost is not None:
        max_cost = max(max_cost - ingested.cap_used, 0)

    audit = None
    if not ingested.pending:
        audit = wiki.check_adopted(rules_only=rules_only, max_cost=max_cost, price=price)
    elif ingested.pending == "agent" and ingested.model == "agent" and not rules_only:
        # This queues the checks, so that the agent gives its verdicts in the same run of tasks.
        wiki.check_adopted(max_cost=max_cost, price=price)

    result = {"wiki": survey, "ingest": ingested, "report": audit}
    session.print_result(result, _adoption_lines(survey, ingested, audit))
    status = ingest_status(ingested)
    if status == DONE and audit and audit.pending:
        return PENDING
    return status


def _paths_to_ingest(survey: "Survey") -> list[Path]:
    """An ingest finds the sources inside the vault by itself, unless it is given any path at all."""
    if not survey.outside:
        return []
    inside = [Path(survey.vault, path) for path in survey.layout.sources]
    existing = [path for path in inside if path.exists()]
    return existing + [Path(path) for path in survey.outside]


def _adoption_lines(survey: "Survey", ingested: "Ingested", audit: "Audit | None") -> Iterator[str]:
    yield from _layout_lines(survey)
    yield ""
    yield from ingest_lines(ingested, with_advice=False)
    if audit is None:
        yield "When the sources are ingested, `citewiki adopt --report` checks your pages."
    elif ingested.sources:
        yield ""
        yield from _audit_lines(audit, in_full=False)
        yield next_step("`citewiki adopt --report` lists every statement, and `citewiki lint` checks links.")
    else:
        yield next_step("no sources were found. Name their folder with: citewiki adopt --sources FOLDER")


def _layout_lines(survey: "Survey") -> Iterator[str]:
    layout = survey.layout
    source_paths = [*layout.sources, *survey.outside]
    new_page_types = ("concept", "entity", "source")
    rows = {
        "Your pages": [f"{count:,} {page_type}" for page_type, count in survey.kinds.items()],
        "Names": [f"files in {layout.naming} style", f"aliases: {survey.aliases:,}"],
        "Your schema": survey.schemas,
        "Sources": [path for path in source_paths if Path(survey.vault, path).exists()],
        "Left alone": list(layout.apart),
        "New pages": [f"{page_type} in {layout.folders[page_type] or '.'}/" for page_type in new_page_types],
        "citewiki's own": [
            layout.index,
            layout.schema,
            "citewiki.toml",
            "ledger/",
            "text/",
            "raw/_versions/",
        ],
    }
    title = "Wiki" if survey.is_new else "Adopted before"
    yield bold(f"{title}: {survey.vault}")
    for heading, values in rows.items():
        if values:
            yield wrap(", ".join(values), prefix=f"  {heading:<16}", indent=" " * 18)
    yield from note_lines(survey.warnings)


def _audit_lines(audit: "Audit", *, in_full: bool) -> Iterator[str]:
    for label, limit in _BRIEF_REPORT_LIMITS.items():
        statements = [statement for statement in audit.statements if _label_of(statement) == label]
        shown = statements if in_full else statements[:limit]
        for statement in shown:
            yield from _statement_lines(statement)
        if shown and len(statements) > len(shown):
            yield dim(f"… and {len(statements) - len(shown):,} more like this.")
    yield from note_lines(audit.warnings)
    if audit.pending == "agent":
        yield "The judge's tasks are waiting. Answer them with `citewiki tasks take`, then run this again."
    if audit.judges:
        yield from _audit_summary_lines(audit)


def _audit_summary_lines(audit: "Audit") -> Iterator[str]:
    counts = Counter(statement.verdict for statement in audit.statements)
    yield (
        f"Of {counted(len(audit.statements), 'statement')} in your pages, the sources support "
        f"{counts['supported']:,} and contradict {counts['contradicted']:,}. "
        f"For {counts['no-evidence']:,} no evidence was found."
    )
    judges = f"Judged by: {', '.join(audit.judges)}."
    if audit.usage.calls:
        judges += f" {describe_usage(audit.usage)}."
    yield escape_controls(judges)
    if audit.judges == ["rules"]:
        yield dim("The rules compare words, so they miss a true statement that is reworded. Try --model.")


def _label_of(statement: "Audited") -> str:
    return "disputed" if statement.against else statement.verdict


def _statement_lines(statement: "Audited") -> Iterator[str]:
    label = _label_of(statement)
    place = escape_controls(f"{statement.path}:{statement.line}")
    reason = dim(f"({statement.reason})")
    yield f"{styled(label, fg=_COLOURS[label])} {place} {reason}"
    yield wrap(statement.text, prefix="  ")
    if label == "no-evidence":
        yield from _citation_lines(statement.citations[:1], lead_in="nearest: ")
    else:
        yield from _citation_lines(statement.citations)
    yield from _citation_lines(statement.against, lead_in="but: ")


def _citation_lines(citations: list["Citation"], *, lead_in: str = "") -> Iterator[str]:
    for citation in citations:
        yield wrap(lead_in + citation.marked(_MAX_QUOTE_LENGTH), prefix="    ", indent="    ")
        yield dim(f"    {citation.origin}  {citation.location}")
