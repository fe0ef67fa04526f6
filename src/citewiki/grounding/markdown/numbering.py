"""A source with numbered sentences, as writers and judges see it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import regex

from citewiki.core.records.sources import Quote
from citewiki.grounding.markdown.code import code_span, without_guards
from citewiki.grounding.markdown.marks import Reference
from citewiki.text.code_spans import split_runs
from citewiki.text.quotes import citable, join_quotes

LONGEST_QUOTE = 1_200
"""Characters. A longer run of cited sentences becomes several quotes."""
GAP = "…"
_OWN_NUMBER = regex.compile(r"\[([0-9]+)\]")
_SHIELDED_NUMBER = regex.compile(r"⟦([0-9]+)⟧")


def shield_brackets(text: str) -> str:
    """A source's own "[12]" must not look like a sentence number."""
    return _OWN_NUMBER.sub(r"⟦\1⟧", text)


def restore_brackets(text: str) -> str:
    return _SHIELDED_NUMBER.sub(r"[\1]", text)


class NumberedSource:
    """The sentences of one version of a source. Numbers count from 1, and headings have none."""

    def __init__(self, key: str, sentences: Iterable[Quote]) -> None:
        self.key = key
        self.sentences = citable(sentences)

    @property
    def numbers(self) -> range:
        return range(1, len(self.sentences) + 1)

    def sentence(self, number: int) -> Quote:
        return self.sentences[number - 1]

    def quotes(self, numbers: Iterable[int]) -> list[Quote]:
        """Adjacent sentences of one block make one quote. Each row of a table is its own."""
        runs: list[list[Quote]] = []
        previous = 0
        for number in sorted(set(numbers)):
            sentence = self.sentence(number)
            if runs and number == previous + 1 and _continues(runs[-1], sentence):
                runs[-1].append(sentence)
            else:
                runs.append([sentence])
            previous = number
        return [join_quotes(run) for run in runs]

    def numbers_of(self, quote: Quote) -> range:
        """The sentences of a quote. The range is empty if the quote does not stand in this version."""
        for first in self.block(quote.block):
            if not quote.text.startswith(self.sentence(first).text):
                continue
            length = 0
            for last in range(first, self.block(quote.block).stop):
                length += len(self.sentence(last).text)
                if length > len(quote.text):
                    break
                if join_quotes(self.sentences[first - 1 : last]).text == quote.text:
                    return range(first, last + 1)
        return range(0)

    def block(self, block: str) -> range:
        return self._blocks.get(block, range(0))

    def section(self, number: int) -> range:
        """The sentences that stand under the same heading as this one."""
        headings = self.sentence(number).headings
        first = last = number
        while first > 1 and self.sentence(first - 1).headings == headings:
            first -= 1
        while last < len(self.sentences) and self.sentence(last + 1).headings == headings:
            last += 1
        return range(first, last + 1)

    def references(self, numbers: Iterable[int]) -> list[Reference]:
        references: list[Reference] = []
        for number in sorted(set(numbers)):
            if references and references[-1].last == number - 1:
                references[-1] = replace(references[-1], last=number)
            else:
                references.append(Reference(self.key, number, number))
        return references

    def size(self, numbers: Iterable[int]) -> int:
        return sum(len(self.sentence(number).text) + 6 for number in numbers)

    def text(self, numbers: Collection[int], *, marks_gaps: bool = True) -> str:
        """These sentences under their headings, with a line for each block."""
        return "".join(self._pieces(sorted(numbers), marks_gaps=marks_gaps)).strip()

    def _pieces(self, numbers: Sequence[int], *, marks_gaps: bool) -> Iterator[str]:
        headings: tuple[str, ...] = ()
        previous, speaker = 0, ""
        for number in numbers:
            sentence = self.sentence(number)
            if marks_gaps and number != previous + 1:
                yield f"\n{GAP}"
            for depth, heading in enumerate(sentence.headings, 1):
                if sentence.headings[:depth] != headings[:depth]:
                    yield f"\n{'#' * depth} {shield_brackets(heading)}"
            is_same_block = previous > 0 and self.sentence(previous).block == sentence.block
            runs_on = is_same_block and number == previous + 1 and sentence.kind != "table"
            yield " " if runs_on else "\n"
            yield _opening(sentence, speaker, runs_on=runs_on) + f"[{number}] {sentence_words(sentence)}"
            headings, previous, speaker = sentence.headings, number, sentence.place.speaker

    @cached_property
    def _blocks(self) -> dict[str, range]:
        blocks: dict[str, range] = {}
        for number, sentence in enumerate(self.sentences, 1):
            first = blocks[sentence.block].start if sentence.block in blocks else number
            blocks[sentence.block] = range(first, number + 1)
        return blocks


def _continues(run: list[Quote], sentence: Quote) -> bool:
    if sentence.block != run[-1].block or sentence.kind in ("table", "code"):
        return False
    return sum(len(quote.text) for quote in (*run, sentence)) <= LONGEST_QUOTE


def _opening(sentence: Quote, last_speaker: str, *, runs_on: bool) -> str:
    if runs_on:
        return ""
    speaker = sentence.place.speaker
    opening = f"{shield_brackets(speaker)}: " if speaker and speaker != last_speaker else ""
    if sentence.kind == "description":
        opening += "(a model's description of an image) "
    elif sentence.voice == "model":
        opening += "(a language model's words) "
    return opening + ("- " if sentence.kind == "item" else "")


def sentence_words(sentence: Quote) -> str:
    """Return the sentence as a writer sees it, with the marks of its code."""
    if sentence.kind == "code":
        return f"```\n{shield_brackets(sentence.text)}\n```"
    runs = split_runs(sentence.text, sentence.code)
    pieces = [without_guards(code_span(run.text)) if run.is_code else run.text for run in runs]
    return shield_brackets("".join(pieces))
