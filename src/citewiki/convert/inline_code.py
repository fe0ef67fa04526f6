"""Carrying a format's inline code through to the finished sentences, without changing their text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.documents import Block, CodeSpans, Run
from citewiki.text.sentences import visible


def with_runs(draft: Block, runs: Iterable[Run]) -> Block:
    """Note which pieces of prose and code a draft's text was made of. Without code, nothing is noted."""
    runs = tuple(runs)
    return replace(draft, runs=runs) if any(run.is_code or run.is_formula for run in runs) else draft


def runs_of(draft: Block) -> tuple[Run, ...]:
    return draft.runs or tuple(Run(sentence, is_code=draft.kind == "code") for sentence in draft.sentences)


def locate_code(blocks: Sequence[Block], runs: Sequence[Run]) -> list[Block]:
    """Give the finished blocks of one draft the spans of its code.

    Finishing changes white space and may add or drop a label, so the runs are found in order in the text
    without its white space. A run that is not found is passed over.
    """
    sentences = [sentence for block in blocks for sentence in block.sentences]
    ranges = _code_ranges("".join("".join(sentences).split()), runs)
    ends = [end for _, end in ranges]
    located = []
    offset = 0
    for block in blocks:
        code = []
        for sentence in block.sentences:
            positions = [position for position, letter in enumerate(sentence) if not letter.isspace()]
            nearby = ranges[bisect_right(ends, offset) : bisect_right(ends, offset + len(positions)) + 1]
            code.append(_spans(positions, nearby, offset))
            offset += len(positions)
        located.append(replace(block, code=tuple(code) if any(code) else (), runs=()))
    return located


def _code_ranges(letters: str, runs: Sequence[Run]) -> list[tuple[int, int]]:
    ranges = []
    cursor = 0
    for run in runs:
        wanted = "".join(visible(run.text).split())
        start = letters.find(wanted, cursor)
        if wanted and start >= 0:
            cursor = start + len(wanted)
            if run.is_code:
                ranges.append((start, cursor))
    return ranges


def _spans(positions: list[int], ranges: Iterable[tuple[int, int]], offset: int) -> CodeSpans:
    """`positions` are those of a sentence's letters, and `offset` counts the letters before the sentence."""
    spans: list[tuple[int, int]] = []
    for range_start, range_end in ranges:
        inside = positions[max(range_start - offset, 0) : range_end - offset]
        if not inside:
            continue
        touches_last = bool(spans) and spans[-1][1] == inside[0]
        start = spans.pop()[0] if touches_last else inside[0]
        spans.append((start, inside[-1] + 1))
    return tuple(spans)
