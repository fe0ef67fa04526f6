"""`refresh`, `compare`, `steer` and `schema`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import Session, command, main, model_options
from citewiki.interfaces.cli.outcomes import cost_options, exit_status, tell
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some

if TYPE_CHECKING:
    from citewiki.pipeline.outcome import Outcome

Price = tuple[float, float] | None


@command("refresh")
@click.option(
    "--allow",
    metavar="PLACE",
    multiple=True,
    help="Follow the sources that came from this file, folder or address outside the vault, from now on.",
)
@click.option("--password", default="", envvar="CITEWIKI_PASSWORD", help="Of locked PDF and ZIP files.")
@cost_options
@model_options
def refresh(
    session: Session, allow: tuple[str, ...], password: str, max_cost: float | None, price: Price
) -> int:
    """Redo what is stale after a change of source, converter, schema or model."""
    return _finish(
        session, session.wiki.refresh(max_cost=max_cost, price=price, allow=allow, password=password)
    )


@command("compare")
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
@model_options
def compare(session: Session, one: str, other: str) -> int:
    """Keep a page that compares two subjects or sources."""
    return _finish(session, session.wiki.compare(one, other))


@command("steer")
@click.argument("page")
@click.argument("instruction")
@click.option("--theme", is_flag=True, help="Start a theme, even if a page has a similar name.")
@model_options
def steer(session: Session, page: str, instruction: str, theme: bool) -> int:
    """Keep a standing instruction for a page, or start a theme.

    An empty instruction removes the one that the page has.
    """
    return _finish(session, session.wiki.steer(page, instruction, theme=theme))


@main.group("schema")
def schema() -> None:
    """Improve AGENTS.md."""


@command("suggest", schema)
@model_options
def suggest(session: Session) -> None:
    """Propose edits to AGENTS.md, as a diff."""
    found = session.wiki.suggest_schema()

    def lines() -> Iterator[str]:
        yield from (dim(f"# {reason}") for reason in found.reasons)
        for line in found.diff.splitlines():
            yield plain(line, fg={"+": "green", "-": "red"}.get(line[:1]))
        yield from some("note", found.warnings)
        apply = "edit by hand, or pipe this to `git apply --ignore-whitespace`. Then citewiki refresh"
        yield next_step(apply) if found.diff else "Nothing to suggest."

    session.finish(found, lines)


def _finish(session: Session, outcome: "Outcome") -> int:
    then = f"citewiki show {outcome.page!r}" if outcome.page else ""
    session.finish(outcome, lambda: tell(outcome, page_changes(outcome.pages), then))
    return exit_status(outcome)
