"""CSV and its relatives. Values stay as they were typed."""

import csv
import io
from collections import Counter

import regex

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.tables.grids import grid_blocks, rows_of_texts
from citewiki.core.records.documents import Document

_DELIMITERS = "\t;,|"
_DELIMITER_HINT = regex.compile(r'"?sep=(.)"?\n', regex.IGNORECASE)
_SAMPLE_LENGTH = 50_000
_TEXT_FORMULA = regex.compile(r'="([^"]*)"')
"""Exports write ="00742" to make a spreadsheet show the leading zeros."""


def read(file: File) -> list[Document]:
    csv.field_size_limit(2**31 - 1)
    hint = _DELIMITER_HINT.match(file.text)
    if hint:
        text = file.text[hint.end() :]
        delimiter = hint[1]
    else:
        text = file.text
        delimiter = max(_DELIMITERS, key=lambda candidate: _score_delimiter(text[:_SAMPLE_LENGTH], candidate))
    rows = _parse_rows(text, delimiter)
    warnings = []
    if rows and rows[-1] and rows[-1][-1].endswith("\n") and text.count('"') % 2:
        warnings.append(
            f"Row {len(rows)} opens a quotation mark that is never closed, "
            "so the rest of the file is one cell."
        )
    shown_rows = rows_of_texts(list(map(_shown_text, row)) for row in rows)
    return [compose(file.stem, grid_blocks(shown_rows), kind="table", warnings=warnings)]


def _parse_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))


def _shown_text(text: str) -> str:
    formula = _TEXT_FORMULA.fullmatch(text) if text.startswith("=") else None
    return formula[1] if formula else text


def _score_delimiter(sample: str, delimiter: str) -> int:
    """Count the rows that agree on a width. csv.Sniffer is misled by a title and by decimal commas."""
    rows = [row for row in _parse_rows(sample, delimiter) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing_rows = max(widths.values(), default=0)
    # Commas also occur within values, so they count for less unless most rows agree.
    if delimiter == "," and agreeing_rows * 2 < len(rows):
        return agreeing_rows // 2
    return agreeing_rows


FORMAT = Format((".csv", ".tsv"), read)
