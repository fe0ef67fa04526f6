"""`--batch FILE`: a command reads JSON Lines, and prints one line of JSON for each."""

from collections.abc import Sequence
from typing import BinaryIO

import click

from citewiki.core.errors import CitewikiError
from citewiki.interfaces.cli.options import Decorator


class BadBatchError(CitewikiError):
    """A line of the batch file cannot be used."""

    code = "bad-batch"

    def __init__(self, file_name: str, line_number: int, problem: str) -> None:
        super().__init__(f"{file_name}, line {line_number}: {problem}")


def batch_option(example: str) -> Decorator:
    """Return the option `--batch`, whose help shows this example of a line."""
    return click.option(
        "--batch", type=click.File("rb"), metavar="FILE", help=f"Read JSON Lines such as {example}."
    )


def require_text_or_batch(text: str | None, batch: BinaryIO | None, *, name: str) -> str:
    """Check that exactly one of the two was given. Return the text, which is empty for a batch."""
    if (text is None) == (batch is None):
        raise click.UsageError(f"Give either a {name} or --batch FILE.")
    return text or ""


def read_batch(file: BinaryIO, *, required: str, optional: Sequence[str] = ()) -> list[dict[str, str]]:
    """Read one JSON object from each line. The required key, and any optional one, must hold text."""
    import json

    from citewiki.text.decoding import decode_text

    rows = []
    for number, line in enumerate(decode_text(file.read()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise BadBatchError(file.name, number, f"this is not JSON ({error}).") from error
        if not _is_valid_row(row, required, optional):
            raise BadBatchError(file.name, number, f'write an object such as {{"{required}": "…"}}.')
        rows.append(row)
    return rows


def _is_valid_row(row: object, required: str, optional: Sequence[str]) -> bool:
    if not isinstance(row, dict) or not isinstance(row.get(required), str):
        return False
    return all(isinstance(row.get(key) or "", str) for key in optional)
