"""Where inline code stands in a source's text. The text holds no marks, since ids derive from it."""

from collections.abc import Iterator

from citewiki.core.records.documents import CELL_SEPARATOR, CodeSpans, Run
from citewiki.text.sentences import join_sentences


def split_runs(text: str, spans: CodeSpans) -> Iterator[Run]:
    """Cut the text into its prose and its code. A span that runs past the end is cut short."""
    done = 0
    for start, end in spans_within(spans, 0, len(text)):
        if start > done:
            yield Run(text[done:start])
        yield Run(text[start:end], is_code=True)
        done = end
    if text[done:]:
        yield Run(text[done:])


def spans_within(spans: CodeSpans, start: int, end: int) -> CodeSpans:
    """Return the spans of `text[start:end]`."""
    inside = []
    for first, last in spans:
        if max(first, start) < min(last, end):
            inside.append((max(first, start) - start, min(last, end) - start))
    return tuple(inside)


def join_spans(sentences: list[tuple[str, CodeSpans]]) -> CodeSpans:
    """Return the spans of the text that `join_sentences` makes of these sentences."""
    joined = []
    offset = 0
    for sentence, spans in sentences:
        joined += [(offset + start, offset + end) for start, end in spans]
        offset += len(join_sentences([sentence, "."])) - 1
    return tuple(joined)


def split_cells(row: str, spans: CodeSpans) -> Iterator[tuple[str, CodeSpans]]:
    """Yield each cell of a table's row with its spans."""
    start = -1
    for cell in f" {row} ".split(CELL_SEPARATOR):
        yield cell, spans_within(spans, start, start + len(cell))
        start += len(cell) + len(CELL_SEPARATOR)
