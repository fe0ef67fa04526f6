"""Hiding formulas from the sentence splitter, which would cut them at their full stops and spaces."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from citewiki.convert.inline.inline_code import find_spans
from citewiki.core.records.documents import Block, Run
from citewiki.text.patterns import lazy_compile

_LONGEST_FORMULA = 4000
"""Characters. A longer one is cut like prose, so that the length of a sentence stays bounded."""

# Unicode sets these noncharacters aside for a program's internal use.
_FIRST = "\ufdd0"
_REST = "\ufdd1"
_PLACEHOLDERS = lazy_compile(f"[{_FIRST}{_REST}]+")


class HiddenFormulas:
    """`text` has a placeholder of the same length for each formula in one line of text."""

    def __init__(self, line: str, runs: Sequence[Run]) -> None:
        line = _PLACEHOLDERS.sub("", line)
        (spans,) = find_spans([line], runs)
        pieces = []
        formulas = []
        done = 0
        for start, end, kind in spans:
            if kind == "formula" and end - start <= _LONGEST_FORMULA:
                pieces += [line[done:start], _FIRST + _REST * (end - start - 1)]
                formulas.append(line[start:end])
                done = end
        self.text = "".join([*pieces, line[done:]])
        self._hidden = "".join(formulas)
        self._restored = 0

    def restore(self, blocks: Iterable[Block]) -> list[Block]:
        """Put the formulas back into the blocks that were made of `text`, each whole in one sentence."""
        restored = []
        for block in blocks:
            sentences: list[str] = []
            for masked in block.sentences:
                sentence = _PLACEHOLDERS.sub(self._next_hidden, masked)
                if sentences and masked.startswith(_REST):
                    sentences[-1] += sentence
                else:
                    sentences.append(sentence)
            restored.append(replace(block, sentences=tuple(sentences)))
        return restored

    def _next_hidden(self, placeholder: regex.Match[str]) -> str:
        start = self._restored
        self._restored += len(placeholder[0])
        return self._hidden[start : self._restored]
