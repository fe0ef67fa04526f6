"""Formatting text for the terminal.

Text from a source, a model or a file name must not control the terminal. Every function here escapes
the control characters in the text that it is given, so pass all such text through one of them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MAX_LISTED_ITEMS = 8
_MAX_LINE_WIDTH = 100


def escape_controls(text: str) -> str:
    """Replace each control character by its `\\uXXXX` escape, which means the same character in JSON."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def styled(text: str, **style: Any) -> str:
    """Escape the text, and give it a style as `click.style` does."""
    return click.style(escape_controls(text), **style)


def bold(text: str) -> str:
    return styled(text, bold=True)


def dim(text: str) -> str:
    return styled(text, dim=True)


def wrap(text: str, *, prefix: str = "", indent: str = "  ") -> str:
    """Wrap the text to the terminal. `prefix` starts the first line, and `indent` each later one."""
    import shutil
    import textwrap

    return textwrap.fill(
        escape_controls(text),
        width=min(shutil.get_terminal_size().columns, _MAX_LINE_WIDTH),
        initial_indent=escape_controls(prefix),
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def labelled_lines(label: str, items: Sequence[str], colour: str = "yellow") -> Iterator[str]:
    """Yield a line with the label for each of the first items, and say how many are left out."""
    for item in items[:_MAX_LISTED_ITEMS]:
        yield f"{styled(label, fg=colour)} {escape_controls(item)}"
    if len(items) > _MAX_LISTED_ITEMS:
        yield dim(f"… and {len(items) - _MAX_LISTED_ITEMS:,} more like this, which --json lists.")


def note_lines(notes: Sequence[str]) -> Iterator[str]:
    return labelled_lines("note", notes)


def diff_lines(diff: str) -> Iterator[str]:
    """Yield the lines of a unified diff, in colour."""
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.splitlines():
        yield styled(line, fg=colours.get(line[:1]))


def next_step(advice: str) -> str:
    """Return the closing line that says what to do next."""
    return f"\n{bold('Next:')} {escape_controls(advice)}"


def print_notes(notes: Iterable[str]) -> None:
    """Print notes on standard error, so that the command's result can be piped."""
    for note in notes:
        click.echo(f"{styled('note', fg='yellow')} {escape_controls(note)}", err=True)


def print_json(result: object) -> None:
    """Print the result as one line of JSON. A dataclass becomes an object with its fields as keys."""
    import dataclasses
    import json

    click.echo(escape_controls(json.dumps(result, default=dataclasses.asdict, ensure_ascii=False)))
