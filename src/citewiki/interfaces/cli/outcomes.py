"""Telling the user what an operation with a model did and cost."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import DONE, FAILED, PENDING, Command
from citewiki.interfaces.cli.style import next_step, plain, some, tokens
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.query.status import Status
    from citewiki.pipeline.outcome import Outcome, Problem

_REFRESH = "citewiki refresh writes the pages that stay stale."


def cost_options(function: Command) -> Command:
    price = click.option("--price", metavar="IN,OUT", callback=_price, help="Dollars for a million tokens.")
    cap = click.option(
        "--max-cost", type=click.FloatRange(0), metavar="DOLLARS", help="Stop before this is spent."
    )
    return cap(price(function))


def exit_status(outcome: "Outcome") -> int:
    if outcome.pending:
        return PENDING
    return FAILED if outcome.failed_pages or outcome.problems else DONE


def tell(outcome: "Outcome", summary: str, then: str, retry: str = _REFRESH) -> Iterator[str]:
    yield from problem_lines(outcome.problems)
    yield from some("learned", [str(item) for item in outcome.learned], "cyan")
    yield from some("left out", [f"of {own.page}: “{own.text}” ({own.reason})" for own in outcome.left_out])
    yield from some(
        "stays stale", [f"{failed.page}: {failed.reason}" for failed in outcome.failed_pages], "red"
    )
    yield from some("note", outcome.warnings)
    yield summary
    if outcome.usage.calls:
        yield plain(f"{outcome.model}: {spending(outcome)}.")
    yield from some("waits for a reviewer:", [f"proposal {own}" for own in outcome.proposals])
    if outcome.pending == "review":
        yield next_step(
            f"citewiki review show {outcome.proposals[0]}" if outcome.proposals else "citewiki review"
        )
    elif outcome.pending == "cost":
        yield next_step("run it again, with a higher --max-cost if need be. The replies so far are kept.")
    elif outcome.problems:
        yield next_step("fix these, and give the whole draft to citewiki write again.")
    elif outcome.failed_pages and not outcome.pending:
        yield next_step(retry)
    elif outcome.pending or then:
        yield next_step(
            "citewiki tasks take, or citewiki tasks next for one task" if outcome.pending else then
        )


def problem_lines(problems: "list[Problem]") -> Iterator[str]:
    """The list is not cut, since a draft lands only once all are fixed."""
    for problem in problems:
        place = ", ".join(filter(None, (problem.page, f"line {problem.line}" if problem.line else "")))
        yield f"{click.style('problem', fg='red')} {plain(place or 'draft')}: “{plain(problem.text)}”"
        yield plain(f"  {problem.reason}")
    if problems:
        yield f"The draft has {counted(len(problems), 'problem')}, so none of it has landed."


def spending(outcome: "Outcome | Status") -> str:
    return tokens(outcome.usage) + (
        "" if outcome.dollars is None else f", {money(outcome.dollars, outcome.unpriced_calls)}"
    )


def money(dollars: float, unpriced_calls: int) -> str:
    amount = f"${dollars:.{2 if dollars >= 0.1 else 4}f}"
    return (
        f"{amount} (partial: {counted(unpriced_calls, 'call')} of unknown cost)" if unpriced_calls else amount
    )


def _price(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        prompt, completion = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("give two numbers, such as 3,15 or 0.25,2.") from None
    return prompt, completion
