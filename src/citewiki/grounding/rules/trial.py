"""A statement beside its evidence, as the rules see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage, read
from citewiki.records.pages import StatementKind
from citewiki.records.sources import Evidence
from citewiki.text.sentences import split_sentences

_FEW_WORDS = 6


@dataclass(frozen=True)
class Trial:
    text: str
    evidence: Sequence[Evidence]
    kind: StatementKind = "fact"
    known: Sequence[str] = ()

    @cached_property
    def statement(self) -> Passage:
        """A few words, such as a table cell, show no language: they are taken to be in the quote's."""
        statement = read(self.text)
        lower_case = [word.stem for word in statement.words if word.text.islower()]
        if len(lower_case) < _FEW_WORDS and statement.language not in ("zh", "ja", "ko", "th"):
            for quote in self.quotes:
                again = read(self.text, quote.language)
                stems = {word.stem for word in quote.words}
                own = [word.stem for word in again.words if word.text.islower()]
                if own and 2 * sum(stem in stems for stem in own) > len(own):
                    return again
        return statement

    @cached_property
    def quotes(self) -> list[Passage]:
        return [read(cited.quote.text, _language(cited)) for cited in self.evidence]

    @cached_property
    def grounds(self) -> list[Passage]:
        """All that counts as evidence: the quotes, their context, and the names that need none."""
        context = [
            read(text, quote.language)
            for cited, quote in zip(self.evidence, self.quotes, strict=True)
            for text in _context(cited)
            if text
        ]
        known = [read(name, self.statement.language) for name in self.known]
        return list(dict.fromkeys([*self.quotes, *context, *known]))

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
    """A source may quote other languages, so its own counts only for a quote too short to tell."""
    is_short = sum(word.islower() for word in cited.quote.text.split()) < _FEW_WORDS
    return cited.metadata.language if is_short and cited.quote.text.isascii() else ""


def _context(cited: Evidence) -> Iterator[str]:
    quote, source = cited.quote, cited.metadata
    yield from (quote.before, *quote.headings, quote.place.speaker, quote.place.sheet, quote.place.file)
    yield from (source.title, source.label, source.date, source.standing, *source.authors, *source.aliases)
    yield from (*source.replaces, *source.replaced_by, *cited.replaced_by)
