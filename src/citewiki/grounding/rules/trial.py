"""A passage beside its evidence, read once for all the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.rules.markup import Span, formula_spans, split_code_blocks, unwrap_plain_maths
from citewiki.text.sentences import split_sentences
from citewiki.text.unasserted import struck_parts, without_struck

Kind = Literal["fact", "inference", "heading"]

_FEW_WORDS = 6


@dataclass(frozen=True)
class Trial:
    text: str
    evidence: Sequence[Evidence]
    kind: Kind = "fact"
    known: Sequence[str] = ()

    @cached_property
    def code_blocks(self) -> list[str]:
        return split_code_blocks(self.text)[1]

    @cached_property
    def statement(self) -> Passage:
        """The passage without its code blocks.

        A few words, such as a table cell, show no language, so they are taken to be in the quote's.
        """
        prose = unwrap_plain_maths(without_struck(split_code_blocks(self.text)[0]))
        statement = read(prose)
        lower_case = [word for word in statement.words if word.text.islower()]
        if len(lower_case) >= _FEW_WORDS or statement.language in ("zh", "ja", "ko", "th"):
            return statement
        for quote in self.quotes:
            reread = read(prose, quote.language)
            quoted_stems = {word.stem for word in quote.words}
            stems = [word.stem for word in reread.words if word.text.islower()]
            if 2 * sum(stem in quoted_stems for stem in stems) > len(stems):
                return reread
        return statement

    @cached_property
    def _formulas(self) -> list[Span]:
        return formula_spans(self.statement.text)

    def is_in_formula(self, position: int) -> bool:
        """Whether this position of the statement is in a code span or in maths."""
        return any(position in span for span in self._formulas)

    @cached_property
    def quotes(self) -> list[Passage]:
        """The cited quotes, without their struck text."""
        quotes = []
        for cited in self.evidence:
            quotes.append(read(unwrap_plain_maths(without_struck(cited.quote.text)), _language(cited)))
        return quotes

    @cached_property
    def grounds(self) -> list[Passage]:
        """All that counts as evidence: the quotes, their context, and the names that need none."""
        grounds = list(self.quotes)
        for cited, quote in zip(self.evidence, self.quotes, strict=True):
            grounds += [read(text, quote.language) for text in _context(cited) if text]
        grounds += [read(name, self.statement.language) for name in self.known]
        return list(dict.fromkeys(grounds))

    @cached_property
    def given_stems(self) -> set[str]:
        return {word.stem for passage in self.grounds for word in passage.words}

    @cached_property
    def given_numbers(self) -> list[tuple[Number, Passage]]:
        return [(number, passage) for passage in self.grounds for number in passage.numbers]

    @cached_property
    def given_dates(self) -> list[Date]:
        return [date for passage in self.grounds for date in passage.dates]

    @cached_property
    def is_translated(self) -> bool:
        return any(quote.language != self.statement.language for quote in self.quotes)

    @cached_property
    def is_verbatim(self) -> bool:
        """Whether the statement is a cited quote, or whole sentences of one."""
        said = _wording(self.statement.text)
        for quote in self.quotes:
            if said == _wording(quote.text):
                return True
            if said in _wording(quote.text):
                sentences = {_wording(sentence) for sentence in split_sentences(quote.text, quote.language)}
                if sentences.issuperset(map(_wording, split_sentences(self.statement.text, quote.language))):
                    return True
        return False


def _wording(text: str) -> str:
    return "".join(text.replace("`", "").casefold().split()).strip('.。"“”')


def _language(cited: Evidence) -> str:
    """A source may quote other languages, so its language counts only for a quote too short to tell."""
    is_short = sum(word.islower() for word in cited.quote.text.split()) < _FEW_WORDS
    return cited.metadata.language if is_short and cited.quote.text.isascii() else ""


def _context(cited: Evidence) -> Iterator[str]:
    quote, source = cited.quote, cited.metadata
    yield from struck_parts(quote.text)
    yield from (quote.before, *quote.headings, quote.place.speaker, quote.place.sheet, quote.place.file)
    yield from (source.title, source.label, source.date, source.standing, *source.authors, *source.aliases)
    yield from (*source.replaces, *source.replaced_by, *cited.replaced_by)
