"""`lint`."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import DONE, FAILED, Session, command, model_options
from citewiki.interfaces.cli.outcomes import cost_options, exit_status, tell
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.core.records.findings import Finding

_COLOURS = {"error": "red", "warning": "yellow", "hint": "blue"}
_SHOWN = {"error": 10, "warning": 5, "hint": 2}
"""For each rule."""

Words = tuple[str, ...]


def _split(context: click.Context, option: click.Parameter, values: Words) -> Words:
    return tuple(word for value in values for word in value.replace(",", " ").split())


@command("lint")
@click.option("--fix", is_flag=True, help="Make the safe repairs first.")
@click.option("--only", metavar="CODE", multiple=True, callback=_split, help="Run just this rule.")
@click.option("--ignore", metavar="CODE", multiple=True, callback=_split, help="Leave out this rule.")
@click.option("--all", "in_full", is_flag=True, help="Print every finding, and not the first of each rule.")
@click.option("--dismiss", metavar="ID", multiple=True, callback=_split, help="Hide a finding for good.")
@click.option("--note", default="", metavar="TEXT", help="Why it is dismissed.")
@click.option("--restore", metavar="ID", multiple=True, callback=_split, help="Bring a dismissed one back.")
@click.option("--dismissed", is_flag=True, help="List the dismissed findings.")
@click.option("--rules", is_flag=True, help="List the rules.")
@click.option("--deep", is_flag=True, help="First have the model look for contradictions and gaps.")
@cost_options
@model_options
def lint(
    session: Session,
    *,
    fix: bool,
    only: Words,
    ignore: Words,
    in_full: bool,
    dismiss: Words,
    note: str,
    restore: Words,
    dismissed: bool,
    rules: bool,
    deep: bool,
    max_cost: float | None,
    price: tuple[float, float] | None,
) -> int:
    """Check the wiki's health. Only --deep calls a model."""
    if sum(map(bool, (dismiss, restore, dismissed, rules, fix or deep))) > 1:
        raise click.UsageError("Each of --dismiss, --restore, --dismissed and --rules is a run of its own.")
    if rules:
        return _list_rules(session)
    if dismiss or restore:
        return _decide(session, dismiss, restore, note)
    review = session.wiki.lint_deeply(max_cost=max_cost, price=price) if deep else None
    fixed = session.wiki.fix_findings(only=only, ignore=ignore) if fix else []
    findings = session.wiki.lint(only=only, ignore=ignore, dismissed=dismissed)

    def lines() -> Iterator[str]:
        yield from dict.fromkeys(map(_mended, fixed))
        yield from ["Nothing could be mended safely."] if fix and not fixed else ()
        yield from _grouped(findings, in_full=in_full or bool(only) or dismissed)
        yield from _closing(findings, dismissed=dismissed)
        yield from tell(review, page_changes(review.pages), "", "citewiki lint --deep") if review else ()

    extras = ({"fixed": fixed} if fix else {}) | ({"review": review} if review else {})
    session.finish({"findings": findings, **extras}, lines)
    if review and exit_status(review):
        return exit_status(review)
    return FAILED if not dismissed and any(own.severity == "error" for own in findings) else DONE


def _list_rules(session: Session) -> int:
    from citewiki.operations.lint.rules import RULES

    rules = [
        {"code": code, "severity": own.severity, "summary": own.summary}
        for code, own in sorted(RULES.items())
    ]
    session.finish(
        {"rules": rules}, lambda: ("{code:20}{severity:9}{summary}".format(**own) for own in rules)
    )
    return DONE


def _decide(session: Session, dismiss: Words, restore: Words, note: str) -> int:
    wiki = session.wiki
    findings = wiki.dismiss_finding(*dismiss, note=note) if dismiss else wiki.restore_finding(*restore)
    verb = "dismissed" if dismiss else "restored"
    session.finish(
        {verb: findings}, lambda: (plain(f"{verb.title()}: {f.path}: {f.message}") for f in findings)
    )
    return DONE


def _mended(finding: "Finding") -> str:
    place = "" if finding.advice.startswith("Restored") else f"{finding.path}:{finding.line}: "
    return f"{click.style('fixed', fg='green')} {plain(place + finding.advice)}"


def _grouped(findings: list["Finding"], *, in_full: bool) -> Iterator[str]:
    """Advice that a run of findings shares is given once, after them."""
    for (severity, code), run in groupby(findings, key=lambda own: (own.severity, own.code)):
        group = list(run)
        shown = group if in_full else group[: _SHOWN[severity]]
        yield f"{plain(severity, fg=_COLOURS[severity])} {plain(code, bold=True)} ({len(group):,})"
        for advice, alike in groupby(shown, key=lambda own: own.advice):
            for own in alike:
                yield f"  {plain(f'{own.path}:{own.line}: {own.message}')} {dim(f'[{own.id}]')}"
            yield dim(f"    {advice}")
        if len(group) > len(shown):
            yield dim(f"  … and {len(group) - len(shown):,} more: citewiki lint --only {code}")
        yield ""


def _closing(findings: list["Finding"], *, dismissed: bool) -> Iterator[str]:
    from citewiki.operations.lint.run import tally

    yield f"{tally(findings).capitalize()}."
    if dismissed and findings:
        yield next_step("citewiki lint --restore ID brings one back.")
    elif fixable := sum(own.fixable for own in findings):
        yield next_step(f"citewiki lint --fix mends {counted(fixable, 'finding')}.")
    elif any(own.severity != "hint" for own in findings):
        yield next_step("act on them, or hide one for good with citewiki lint --dismiss ID.")
