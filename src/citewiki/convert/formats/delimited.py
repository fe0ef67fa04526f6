"""CSV and its relatives. Values stay as they were typed."""

import csv
import io
from collections import Counter

import regex

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.grids import grid_blocks, rows_of_texts
from citewiki.core.records.documents import Document

_EXCEL_HINT = regex.compile(r'"?sep=(.)"?\n', regex.IGNORECASE)


def read(file: File) -> list[Document]:
    csv.field_size_limit(2**31 - 1)
    hint = _EXCEL_HINT.match(file.text)
    text = file.text[hint.end() :] if hint else file.text
    delimiter = hint[1] if hint else max("\t;,|", key=lambda candidate: _fit(text[:50_000], candidate))
    rows = _rows(text, delimiter)
    warnings = [
        f"Row {len(rows)} opens a quotation mark that is never closed, so the rest of the file is one cell."
        for cell in rows[-1][-1:]
        if cell.endswith("\n") and text.count('"') % 2
    ]
    return [compose(file.stem, grid_blocks(rows_of_texts(rows)), kind="table", warnings=warnings)]


def _rows(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)) or [[]]


def _fit(sample: str, delimiter: str) -> int:
    """How many rows agree on a width. csv.Sniffer is misled by a title and by decimal commas."""
    rows = [row for row in _rows(sample, delimiter) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing = max(widths.values(), default=0)
    return agreeing if agreeing * 2 >= len(rows) or delimiter != "," else agreeing // 2


FORMAT = Format((".csv", ".tsv"), read)
