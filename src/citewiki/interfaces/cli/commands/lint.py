"""`citewiki lint`: find, fix and dismiss problems in the wiki."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.exit_status import DONE, FAILED, outcome_status
from citewiki.interfaces.cli.options import Decorator, Price, cost_options, model_options
from citewiki.interfaces.cli.reports.outcomes import describe_page_changes, outcome_lines
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, next_step, styled
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.core.records.findings import Finding

_COLOURS = {"error": "red", "warning": "yellow", "hint": "blue"}
_FINDINGS_SHOWN_PER_RULE = {"error": 10, "warning": 5, "hint": 2}


def _split_lists(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return " ".join(values).replace(",", " ").split()


def _list_option(flag: str, *, metavar: str, help: str) -> Decorator:
    """Return an option that can be repeated, and also takes several values separated by commas."""
    return click.option(flag, metavar=metavar, multiple=True, callback=_split_lists, help=help)


@command("lint")
@click.option("--fix", is_flag=True, help="Make the safe repairs first.")
@_list_option("--only", metavar="CODE", help="Run only this rule.")
@_list_option("--ignore", metavar="CODE", help="Leave out this rule.")
@click.option("--all", "in_full", is_flag=True, help="Print every finding, not just the first of each rule.")
@_list_option("--dismiss", metavar="ID", help="Hide this finding from now on.")
@click.option("--note", default="", metavar="TEXT", help="Record why the finding is dismissed.")
@_list_option("--restore", metavar="ID", help="Bring back a dismissed finding.")
@click.option("--dismissed", is_flag=True, help="List the dismissed findings.")
@click.option("--rules", is_flag=True, help="List the rules.")
@click.option("--deep", is_flag=True, help="First have the model look for contradictions and gaps.")
@cost_options
@model_options
def lint(
    session: Session,
    *,
    fix: bool,
    only: list[str],
    ignore: list[str],
    in_full: bool,
    dismiss: list[str],
    note: str,
    restore: list[str],
    dismissed: bool,
    rules: bool,
    deep: bool,
    max_cost: float | None,
    price: Price | None,
) -> int:
    """Check the wiki's health. Only --deep calls a model."""
    modes = [mode for mode in (dismiss, restore, dismissed, rules, fix or deep) if mode]
    if len(modes) > 1:
        raise click.UsageError("Each of --dismiss, --restore, --dismissed and --rules is a run of its own.")
    if rules:
        return _list_rules(session)
    if dismiss:
        return _report_decision(session, "dismissed", session.wiki.dismiss_finding(*dismiss, note=note))
    if restore:
        return _report_decision(session, "restored", session.wiki.restore_finding(*restore))

    review = session.wiki.lint_deeply(max_cost=max_cost, price=price) if deep else None
    fixed = session.wiki.fix_findings(only=only, ignore=ignore) if fix else []
    findings = session.wiki.lint(only=only, ignore=ignore, dismissed=dismissed)

    result: dict[str, object] = {"findings": findings}
    lines: list[str] = []
    if fix:
        result["fixed"] = fixed
        lines += _fixed_lines(fixed)
    lines += _finding_lines(findings, in_full=in_full or bool(only) or dismissed)
    lines += _summary_lines(findings, dismissed=dismissed)
    if review:
        result["review"] = review
        summary = describe_page_changes(review.pages)
        lines += outcome_lines(review, summary, retry_advice="run `citewiki lint --deep` again.")
    session.print_result(result, lines)

    review_status = outcome_status(review) if review else DONE
    if review_status != DONE:
        return review_status
    has_errors = any(finding.severity == "error" for finding in findings)
    return FAILED if has_errors and not dismissed else DONE


def _list_rules(session: Session) -> int:
    from citewiki.operations.lint.rules import RULES

    rules = []
    lines = []
    for code, rule in sorted(RULES.items()):
        rules.append({"code": code, "severity": rule.severity, "summary": rule.summary})
        lines.append(f"{code:20}{rule.severity:9}{rule.summary}")
    session.print_result({"rules": rules}, lines)
    return DONE


def _report_decision(session: Session, verb: str, findings: list["Finding"]) -> int:
    """Print the findings that were dismissed or restored. `verb` is also their key in the JSON."""
    lines = [escape_controls(f"{verb.title()}: {finding.path}: {finding.message}") for finding in findings]
    session.print_result({verb: findings}, lines)
    return DONE


def _fixed_lines(fixed: list["Finding"]) -> list[str]:
    """Say what was done, which a fixed finding has as its advice. One repair may fix several findings."""
    if not fixed:
        return ["Nothing could be fixed safely."]
    lines = []
    for finding in fixed:
        repair = finding.advice
        if not repair.startswith("Restored"):
            repair = f"{finding.path}:{finding.line}: {repair}"
        lines.append(f"{styled('fixed', fg='green')} {escape_controls(repair)}")
    return list(dict.fromkeys(lines))


def _finding_lines(findings: list["Finding"], *, in_full: bool) -> Iterator[str]:
    """List the findings by rule. Advice that several findings in a row share is given once, after them."""
    for (severity, code), group in groupby(findings, key=lambda finding: (finding.severity, finding.code)):
        rule_findings = list(group)
        shown = rule_findings if in_full else rule_findings[: _FINDINGS_SHOWN_PER_RULE[severity]]
        yield f"{styled(severity, fg=_COLOURS[severity])} {bold(code)} ({len(rule_findings):,})"
        for advice, similar_findings in groupby(shown, key=lambda finding: finding.advice):
            for finding in similar_findings:
                description = escape_controls(f"{finding.path}:{finding.line}: {finding.message}")
                yield f"  {description} {dim(f'[{finding.id}]')}"
            yield dim(f"    {advice}")
        if len(rule_findings) > len(shown):
            yield dim(f"  … and {len(rule_findings) - len(shown):,} more: citewiki lint --only {code}")
        yield ""


def _summary_lines(findings: list["Finding"], *, dismissed: bool) -> Iterator[str]:
    from citewiki.operations.lint.run import tally

    yield f"{tally(findings).capitalize()}."
    fixable_count = sum(finding.fixable for finding in findings)
    if dismissed and findings:
        yield next_step("`citewiki lint --restore ID` brings one back.")
    elif fixable_count:
        yield next_step(f"`citewiki lint --fix` repairs {counted(fixable_count, 'finding')}.")
    elif any(finding.severity != "hint" for finding in findings):
        yield next_step("act on them, or hide one with `citewiki lint --dismiss ID`.")
