"""Words for the terminal. Whatever comes from a source, a model or a file's name passes through here."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli.frame import escape_controls
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.core.records.tasks import Usage
    from citewiki.pipeline.changes import PageChanges

_LONGEST_LIST = 8


def plain(text: str, **style: Any) -> str:
    return click.style(escape_controls(text), **style) if style else escape_controls(text)


def dim(text: str) -> str:
    return plain(text, dim=True)


def wrapped(text: str, first: str = "", rest: str = "  ") -> str:
    import shutil
    import textwrap

    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(
        plain(text),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def some(label: str, items: Sequence[str], colour: str = "yellow") -> Iterator[str]:
    """A bounded list. `--json` has all of it."""
    for item in items[:_LONGEST_LIST]:
        yield f"{click.style(label, fg=colour)} {plain(item)}"
    if len(items) > _LONGEST_LIST:
        yield dim(f"… and {len(items) - _LONGEST_LIST:,} more like this, which --json lists.")


def page_changes(pages: "PageChanges") -> str:
    counts = {"created": pages.created, "updated": pages.updated, "removed": pages.removed}
    parts = [f"{len(paths):,} {verb}" for verb, paths in counts.items() if paths]
    return f"Pages: {', '.join(parts)}." if parts else "No page changed."


def tokens(usage: "Usage") -> str:
    return (
        f"{counted(usage.calls, 'call')}, {usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    )


def next_step(text: str) -> str:
    return f"\n{click.style('Next:', bold=True)} {plain(text)}"
