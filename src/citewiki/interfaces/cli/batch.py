"""`--batch FILE`: JSON Lines in, and one line out for each."""

from collections.abc import Callable
from typing import Any, BinaryIO

import click

from citewiki.core.errors import CitewikiError


class BadBatchError(CitewikiError):
    code = "bad-batch"


def batch_option(example: str) -> Callable[..., Any]:
    return click.option("--batch", type=click.File("rb"), metavar="FILE", help=f"JSON Lines of {example}.")


def read_batch(file: BinaryIO, required: str, *optional: str) -> list[dict[str, str]]:
    import json

    from citewiki.text.decoding import decode_text

    rows = []
    for number, line in enumerate(decode_text(file.read()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise BadBatchError(f"{file.name}, line {number}: this is not JSON ({error}).") from error
        texts = (
            [row.get(required), *(row.get(key) or "" for key in optional)] if isinstance(row, dict) else [0]
        )
        if not all(isinstance(text, str) for text in texts):
            raise BadBatchError(f'{file.name}, line {number}: write an object such as {{"{required}": "…"}}.')
        rows.append(row)
    return rows


def one_of(text: str | None, batch: BinaryIO | None, name: str) -> str:
    if (text is None) == (batch is None):
        raise click.UsageError(f"Give either a {name} or --batch FILE.")
    return text or ""
