"""Carrying inline code and formulas through to the finished sentences, without changing their text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from citewiki.core.records.documents import Block, CodeSpans, InlineSpan, Run
from citewiki.text.sentences import visible


def with_runs(draft: Block, runs: Iterable[Run]) -> Block:
    """Note which pieces a draft's text was made of. If they are all prose, nothing is noted."""
    runs = tuple(runs)
    return replace(draft, runs=runs) if any(run.is_code or run.is_formula for run in runs) else draft


def runs_of(draft: Block) -> tuple[Run, ...]:
    return draft.runs or tuple(Run(sentence, is_code=draft.kind == "code") for sentence in draft.sentences)


def locate_code(blocks: Sequence[Block], runs: Sequence[Run]) -> list[Block]:
    """Give the finished blocks of one draft the spans of its code and its formulas."""
    sentences = list(chain.from_iterable(block.sentences for block in blocks))
    spans_of_sentences = iter(find_spans(sentences, runs))
    located = []
    for block in blocks:
        code = tuple(next(spans_of_sentences) for _ in block.sentences)
        located.append(replace(block, code=code if any(code) else (), runs=()))
    return located


def find_spans(sentences: Sequence[str], runs: Sequence[Run]) -> list[CodeSpans]:
    """Return the spans of code and of formulas in each sentence.

    Finishing changes white space and may add or drop a label, so the runs are found in order in the text
    without its white space. A run that is not found is passed over.
    """
    letter_spans = _spans_among_letters("".join("".join(sentences).split()), runs)
    ends = [span.end for span in letter_spans]
    spans_of_sentences = []
    offset = 0
    for sentence in sentences:
        positions = [position for position, letter in enumerate(sentence) if not letter.isspace()]
        nearby = letter_spans[bisect_right(ends, offset) : bisect_right(ends, offset + len(positions)) + 1]
        spans_of_sentences.append(_spans_in_sentence(positions, nearby, offset))
        offset += len(positions)
    return spans_of_sentences


def _spans_among_letters(letters: str, runs: Sequence[Run]) -> list[InlineSpan]:
    spans = []
    cursor = 0
    for run in runs:
        wanted = "".join(visible(run.text).split())
        start = letters.find(wanted, cursor)
        if not wanted or start < 0:
            continue
        cursor = start + len(wanted)
        if run.is_formula:
            spans.append(InlineSpan(start, cursor, "formula"))
        elif run.is_code:
            spans.append(InlineSpan(start, cursor))
    return spans


def _spans_in_sentence(positions: list[int], letter_spans: Iterable[InlineSpan], offset: int) -> CodeSpans:
    """`positions` are those of a sentence's letters, and `offset` counts the letters before the sentence."""
    spans: list[InlineSpan] = []
    for letter_span in letter_spans:
        inside = positions[max(letter_span.start - offset, 0) : letter_span.end - offset]
        if not inside:
            continue
        start = inside[0]
        if spans and spans[-1].end == start and spans[-1].kind == letter_span.kind == "code":
            start = spans.pop().start
        spans.append(InlineSpan(start, inside[-1] + 1, letter_span.kind))
    return tuple(spans)
