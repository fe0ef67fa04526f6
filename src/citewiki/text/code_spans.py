"""Where inline code and formulas stand in a source's text.

The text holds no marks for code, since ids derive from it. A formula stands in it between its dollar signs.
"""

from collections.abc import Iterator

from citewiki.core.records.documents import CELL_SEPARATOR, CodeSpans, Run
from citewiki.text.sentences import join_sentences


def split_runs(text: str, spans: CodeSpans) -> Iterator[Run]:
    """Cut the text into prose, code and formulas. What a shortened text leaves of a formula is code."""
    done = 0
    for start, end, kind in spans_within(spans, 0, len(text)):
        if start > done:
            yield Run(text[done:start])
        piece = text[start:end]
        is_formula = kind == "formula" and _is_whole_formula(piece)
        yield Run(piece, is_code=not is_formula, is_formula=is_formula)
        done = end
    if text[done:]:
        yield Run(text[done:])


def latex_of(formula: Run) -> str:
    """Return a formula without its dollar signs."""
    width = 2 if is_display_formula(formula) else 1
    return formula.text[width:-width].strip()


def is_display_formula(run: Run) -> bool:
    return run.is_formula and run.text.startswith("$$")


def spans_within(spans: CodeSpans, start: int, end: int) -> CodeSpans:
    """Return the spans of `text[start:end]`."""
    inside = []
    for span in spans:
        first = max(span.start, start)
        last = min(span.end, end)
        if first < last:
            inside.append(span._replace(start=first - start, end=last - start))
    return tuple(inside)


def join_spans(sentences: list[tuple[str, CodeSpans]]) -> CodeSpans:
    """Return the spans of the text that `join_sentences` makes of these sentences."""
    joined = []
    offset = 0
    for sentence, spans in sentences:
        joined += [span._replace(start=offset + span.start, end=offset + span.end) for span in spans]
        offset += len(join_sentences([sentence, "."])) - 1
    return tuple(joined)


def split_cells(row: str, spans: CodeSpans) -> Iterator[tuple[str, CodeSpans]]:
    """Yield each cell of a table's row with its spans."""
    start = -1
    for cell in f" {row} ".split(CELL_SEPARATOR):
        yield cell, spans_within(spans, start, start + len(cell))
        start += len(cell) + len(CELL_SEPARATOR)


def _is_whole_formula(text: str) -> bool:
    delimiter = "$$" if text.startswith("$$") else "$"
    return len(text) > 2 * len(delimiter) and text.startswith(delimiter) and text.endswith(delimiter)
