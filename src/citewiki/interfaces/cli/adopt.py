"""`adopt`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli import ingest, outcomes
from citewiki.interfaces.cli.frame import DONE, PENDING, Session, command, model_options
from citewiki.interfaces.cli.style import dim, next_step, plain, some, tokens, wrapped
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.adopt.audit import Audit, Audited
    from citewiki.operations.adopt.survey import Survey
    from citewiki.operations.ingest.results import Ingested

_COLOURS = {"contradicted": "red", "disputed": "yellow", "no-evidence": "yellow", "supported": "green"}
_IN_BRIEF = {"contradicted": 20, "disputed": 10, "no-evidence": 5, "supported": 0}


@command("adopt")
@click.argument("folder", required=False)
@click.option("--sources", multiple=True, metavar="PATH", help="Sources that it would not find. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Show what it learns, and change nothing.")
@click.option("--report", is_flag=True, help="Only check the pages again, and list every statement.")
@click.option("--rules-only", is_flag=True, help="Check statements with no judge, which is quick.")
@outcomes.cost_options
@model_options
def adopt(
    session: Session,
    folder: str | None,
    sources: tuple[str, ...],
    dry_run: bool,
    report: bool,
    rules_only: bool,
    **cost: Any,
) -> int:
    """Take over a wiki that an agent wrote freely, and check it against its sources."""
    from citewiki.wiki import Wiki

    session.vault = folder or session.vault
    if report and (sources or dry_run):
        raise click.UsageError("--report reads no sources, so it takes neither --sources nor --dry-run.")
    if report:
        audit = session.wiki.check_adopted(rules_only=rules_only, **cost)
        session.finish(audit, lambda: _checked(audit, in_full=True))
        return PENDING if audit.pending else DONE
    if session.user:
        raise click.UsageError("Only the folder's owner adopts it, so leave out --user.")
    survey = Wiki.adopt(session.vault, sources=sources, dry_run=dry_run)
    if dry_run:
        session.finish({"wiki": survey}, lambda: [*_learned(survey), "Dry run, nothing changed."])
        return DONE
    session.vault = survey.vault
    return _read_and_check(session, survey, rules_only, cost)


def _read_and_check(session: Session, survey: "Survey", rules_only: bool, cost: dict[str, Any]) -> int:
    wiki = session.wiki
    inside = [wiki.root / own for own in survey.layout.sources if (wiki.root / own).exists()]
    ingested = wiki.ingest(*(inside + survey.outside if survey.outside else ()), **cost)
    left = cost["max_cost"] and max(cost["max_cost"] - ingested.cap_used, 0)
    audit = None
    if not ingested.pending:
        audit = wiki.check_adopted(rules_only=rules_only, max_cost=left, price=cost["price"])
    elif ingested.pending == "agent" == ingested.model and not rules_only:
        # The agent's verdicts are then part of the same run of tasks.
        wiki.check_adopted(max_cost=left, price=cost["price"])
    session.finish(
        {"wiki": survey, "ingest": ingested, "report": audit}, lambda: _told(survey, ingested, audit)
    )
    return ingest.exit_status(ingested) or (PENDING if audit and audit.pending else DONE)


def _told(survey: "Survey", ingested: "Ingested", audit: "Audit | None") -> Iterator[str]:
    yield from _learned(survey)
    yield ""
    yield from ingest.ingest_lines(ingested)
    if audit is None:
        yield "When the sources have landed, `citewiki adopt --report` checks your pages."
    elif ingested.sources:
        yield ""
        yield from _checked(audit, in_full=False)
        yield next_step("citewiki adopt --report lists every statement, and citewiki lint checks the links.")
    else:
        yield next_step("no sources were found. Name their folder: citewiki adopt --sources FOLDER")


def _learned(survey: "Survey") -> Iterator[str]:
    from pathlib import Path

    layout = survey.layout
    rows = {
        "Your pages": [f"{count:,} {kind}" for kind, count in survey.kinds.items()],
        "Names": [f"files in {layout.naming} style", f"aliases: {survey.aliases:,}"],
        "Your schema": survey.schemas,
        "Sources": [own for own in (*layout.sources, *survey.outside) if Path(survey.vault, own).exists()],
        "Left alone": list(layout.apart),
        "New pages": [
            f"{kind} in {layout.folders[kind] or '.'}/" for kind in ("concept", "entity", "source")
        ],
        "citewiki's own": [
            layout.index,
            layout.schema,
            "citewiki.toml",
            "ledger/",
            "text/",
            "raw/_versions/",
        ],
    }
    yield plain(f"{'Wiki' if survey.is_new else 'Adopted before'}: {survey.vault}", bold=True)
    yield from (wrapped(", ".join(own), f"  {name:<16}", " " * 18) for name, own in rows.items() if own)
    yield from some("note", survey.warnings)


def _checked(audit: "Audit", *, in_full: bool) -> Iterator[str]:
    for label, most in _IN_BRIEF.items():
        own = [statement for statement in audit.statements if _label(statement) == label]
        for statement in own if in_full else own[:most]:
            yield from _statement(statement)
        if not in_full and 0 < most < len(own):
            yield dim(f"… and {len(own) - most:,} more like this.")
    yield from some("note", audit.warnings)
    if audit.pending == "agent":
        yield "The judge's tasks wait. Run `citewiki tasks take`, and this again once they are answered."
    if not audit.judges:
        return
    counts = Counter(statement.verdict for statement in audit.statements)
    yield (
        f"Of {counted(len(audit.statements), 'statement')} in your pages, the sources support "
        f"{counts['supported']:,} and contradict {counts['contradicted']:,}. "
        f"For {counts['no-evidence']:,} no evidence was found."
    )
    yield plain(
        f"Judged by: {', '.join(audit.judges)}." + f" {tokens(audit.usage)}." * bool(audit.usage.calls)
    )
    if audit.judges == ["rules"]:
        yield dim(
            "The rules compare words, so they miss a true statement in other words. A --model need not."
        )


def _label(statement: "Audited") -> str:
    return "disputed" if statement.against else statement.verdict


def _statement(statement: "Audited") -> Iterator[str]:
    label = _label(statement)
    place = plain(f"{statement.path}:{statement.line}")
    yield f"{click.style(label, fg=_COLOURS[label])} {place} {dim(f'({statement.reason})')}"
    yield wrapped(statement.text, "  ")
    lead = "nearest: " * (label == "no-evidence")
    for mark, citations in ((lead, statement.citations), ("but: ", statement.against)):
        for citation in citations[: 1 if mark == "nearest: " else None]:
            yield wrapped(f"{mark}{citation.marked(240)}", "    ", "    ")
            yield dim(f"    {citation.origin}  {citation.location}")
