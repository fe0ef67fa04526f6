"""Taking sentences out of the numbered sources of a task that was too long for its model.

This works on the task's input alone, since the worker that calls the model has no vault.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.marks import Reference
from citewiki.grounding.markdown.numbering import GAP
from citewiki.text.patterns import lazy_compile

SentenceId = tuple[str, int]
"""A source's key, and a sentence's number."""

_NUMBER = lazy_compile(r"\[([0-9]+)\] ")
_HEADING = lazy_compile(r"(#+) ")


@dataclass
class _Sentence:
    number: int
    headings: list[str]
    """The lines of all the headings that it stands under."""
    starts_line: bool
    text: str
    """With its number, and with the bullet or the speaker before that."""

    @property
    def is_row(self) -> bool:
        return self.starts_line and " | " in self.text


def sentences_in(sources: Iterable[Json]) -> list[SentenceId]:
    sentence_ids = []
    for source in sources:
        sentence_ids += [(source["key"], int(number)) for number in _NUMBER.findall(source["text"])]
    return sentence_ids


def sentences_around(references: Iterable[Reference]) -> set[SentenceId]:
    """Return the cited sentences, and the sentence before each run of them."""
    wanted: set[SentenceId] = set()
    for reference in references:
        wanted.update((reference.key, number) for number in range(reference.first - 1, reference.last + 1))
    return wanted


def with_sentences(sources: Iterable[Json], wanted: Container[SentenceId]) -> list[Json]:
    """Return the sources with only these sentences, under their headings and the headers of their tables."""
    shortened = []
    for source in sources:
        kept: dict[int, _Sentence] = {}
        header = None
        for sentence in _parse(source["text"]):
            if not sentence.is_row:
                header = None
            elif header is None:
                header = sentence
            if (source["key"], sentence.number) in wanted:
                if header:
                    kept[header.number] = header
                kept[sentence.number] = sentence
        if kept:
            shortened.append(source | {"text": _joined(kept.values())})
    return shortened


def _parse(text: str) -> list[_Sentence]:
    """Read what `NumberedSource.text` wrote. Code ends with a fence, so none of its lines is a heading."""
    sentences: list[_Sentence] = []
    headings: list[str] = []
    start = 0
    for number in _NUMBER.finditer(text):
        lines = text[start : number.start()].split("\n")
        starts_line = len(lines) > 1 or not sentences
        opening = lines.pop() if starts_line else ""
        # The first line ends the sentence before, if there is one. Headings and gaps follow that sentence.
        lines_to_keep = 1 if sentences else 0
        between: list[str] = []
        while len(lines) > lines_to_keep and (lines[-1] == GAP or _HEADING.match(lines[-1])):
            between.insert(0, lines.pop())
        for line in between:
            if heading := _HEADING.match(line):
                headings = [*headings[: len(heading[1]) - 1], line]
        if sentences:
            sentences[-1].text += "\n".join(lines).rstrip()
        sentences.append(_Sentence(int(number[1]), headings, starts_line, opening + number[0]))
        start = number.end()
    if sentences:
        sentences[-1].text += text[start:]
    return sentences


def _joined(sentences: Iterable[_Sentence]) -> str:
    text = ""
    previous = 0
    headings: list[str] = []
    for sentence in sentences:
        has_gap = sentence.number != previous + 1
        if has_gap:
            text += f"\n{GAP}"
        for depth, heading in enumerate(sentence.headings, 1):
            if sentence.headings[:depth] != headings[:depth]:
                text += f"\n{heading}"
        separator = "\n" if has_gap or sentence.starts_line else " "
        text += separator + sentence.text
        previous = sentence.number
        headings = sentence.headings
    return text.strip()
