"""`citewiki schema`: suggestions for the wiki's schema."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from citewiki.interfaces.cli.app import main
from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import diff_lines, dim, next_step, note_lines

if TYPE_CHECKING:
    from citewiki.operations.curate.suggest.run import Suggestion


@main.group("schema")
def schema_group() -> None:
    """Improve the schema in AGENTS.md."""


@command("suggest", schema_group)
@model_options
def suggest(session: Session) -> None:
    """Propose edits to AGENTS.md, as a diff."""
    suggestion = session.wiki.suggest_schema()
    session.print_result(suggestion, _suggestion_lines(suggestion))


def _suggestion_lines(suggestion: "Suggestion") -> Iterator[str]:
    for reason in suggestion.reasons:
        yield dim(f"# {reason}")
    yield from diff_lines(suggestion.diff)
    yield from note_lines(suggestion.warnings)
    if suggestion.diff:
        yield next_step(
            "edit by hand, or pipe this to `git apply --ignore-whitespace`. Then run `citewiki refresh`."
        )
    else:
        yield "Nothing to suggest."
