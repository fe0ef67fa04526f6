"""A person's decision, such as a merge or a retraction, and the pages that it changed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from citewiki.interfaces.cli.reports.outcomes import describe_page_changes, show_page_advice
from citewiki.interfaces.cli.terminal import dim, escape_controls, next_step, note_lines

if TYPE_CHECKING:
    from citewiki.operations.curate.decisions import Decided


def decision_lines(result: "Decided", *, is_revoked: bool = False) -> Iterator[str]:
    if result.decision:
        summary = f"{result.decision.summary}."
        if is_revoked:
            summary = f"Revoked: {summary}"
        yield f"{escape_controls(summary)}  {dim(result.decision.id)}"
    yield from note_lines(result.warnings)
    yield describe_page_changes(result.pages)
    if result.page:
        yield next_step(show_page_advice(result.page))
