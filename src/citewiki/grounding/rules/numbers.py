"""A number must be in the evidence, or be a fair rounding or bound of one that is."""

from collections.abc import Iterator
from itertools import groupby

import regex

from citewiki.grounding.reading.amounts import counterpart, is_rival, is_same, satisfies
from citewiki.grounding.reading.number_words import IMPLIED
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.trial import Trial

_NO_COUNT = regex.compile(
    r"seconds?\b|third[ -]part|(?:neuf|acht|sept|dos|sei|семью)\b|一两"
    r"|(?<=\b(?:a|one)[ -])\w+(?:th|rd)\b(?= of|\W*$)|(?:\w+ ){0,2}\w+[ -](?:third|quarter|fifth|tenth)s\b",
    regex.IGNORECASE,
)
_BETWEEN_ITEMS = regex.compile(r"(?:[,;] )?\b(?:and|or|und|oder|et|и) |[,;] |[、和]")
_LONGEST_ITEM = 5
_LIMIT = regex.compile(r"\b(?:limit|maxim|minim|threshold|ceiling|cap(?:ped)?\b)", regex.IGNORECASE)
_CENTURY = regex.compile(r"(?:st|nd|rd|th)?[ -]centur|\. Jahrh| ?世纪| век")


def unfounded_number(trial: Trial) -> str | None:
    for said in _checked(trial):
        if said.is_comparison:
            meant = counterpart(said, trial.statement, trial.grounds)
            if meant and not satisfies(meant, said) and not _is_no_comparison(said, trial):
                return f"“{said.text}” does not follow from the evidence, which has “{meant.text}”"
            if meant:
                continue
        if not _is_given(said, trial):
            return _not_found(said, trial)
    return None


def _checked(trial: Trial) -> Iterator[Number]:
    for number in trial.statement.numbers:
        if number.form == "embedded" or (number.form == "spelled" and is_idiom(number, trial.statement)):
            continue
        if trial.kind == "fact" or number.form in ("year", "decade", "version"):
            yield number


def is_idiom(number: Number, statement: Passage) -> bool:
    """Words such as "one", "second" and "third party" seldom count, and Han numerals fill ordinary words."""
    sequel = statement.text[number.end : number.end + 12]
    if number.values[0] < 2 or _NO_COUNT.match(statement.text, number.start):
        return True
    if regex.match(r"\p{Han}", number.digits):
        return not number.unit and not regex.match("[个名位次种年人条项家座]", sequel)
    return number.digits.istitle() and statement.language == "en" and sequel[1:2].isupper()


def _is_given(said: Number, trial: Trial) -> bool:
    if any(is_same(given, said) for given, _ in trial.given_numbers):
        return True
    if "." in said.digits and any(_is_in_a_name(said, quote) for quote in trial.quotes):
        return True
    if said.form not in ("amount", "spelled"):
        return False
    # Inflected number words ("трёх") escape the reader, so evidence with no number in it is for the judge.
    if said.form == "spelled" and trial.is_translated and not any(quote.numbers for quote in trial.quotes):
        return True
    if said.form == "spelled" and any(
        said.text.casefold() in quote.text.casefold()
        for quote in trial.quotes
        if quote.language != trial.statement.language
    ):
        return True
    if _CENTURY.match(trial.statement.text, said.end):
        years = (given.values[0] for given, _ in trial.given_numbers if given.form in ("year", "decade"))
        return any(year // 100 + 1 == said.values[0] for year in years)
    implied = {n for quote in trial.quotes for w in quote.words for n in IMPLIED.get(w.text.casefold(), ())}
    if said.form == "spelled" and not said.unit:
        implied.update(_counts(trial))
    return any(said.values[0] == value for value in implied) and not _is_counted_otherwise(said, trial)


def _is_in_a_name(version: Number, quote: Passage) -> bool:
    """Tags and file names spell 2.17 as 2_17."""
    return bool(regex.search(rf"(?<!\d_?){regex.escape(version.digits.replace('.', '_'))}(?!\d)", quote.text))


def _is_counted_otherwise(said: Number, trial: Trial) -> bool:
    """Whether the evidence gives a number of its own for the same things."""

    def things(number: Number, passage: Passage) -> object:
        return number.unit or [word.stem for word in passage.words_after(number.end)[:1]]

    return things(said, trial.statement) in (things(*place) for place in trial.given_numbers)


def _counts(trial: Trial) -> Iterator[int]:
    """What a reader can count without thought: the cited quotes, their sources, the items of a list."""
    yield len(trial.evidence)
    yield len({cited.quote.source for cited in trial.evidence})
    for quote in trial.quotes:
        for sentence in regex.split(r"[.:] |。", quote.text):
            pieces = _BETWEEN_ITEMS.split(sentence)
            # The first and the last item run on into the sentence, so only the inner ones are short.
            inner = [len(piece.split()) <= _LONGEST_ITEM for piece in pieces[1:-1]]
            yield from (len(list(run)) + 2 for is_item, run in groupby(inner) if is_item)
            yield min(2, len(pieces))


def _is_no_comparison(said: Number, trial: Trial) -> bool:
    """As in "over three days" and "under 2019 rules", or where the evidence sets the same limit."""
    is_span = said.form == "spelled" or (said.unit is not None and said.unit.dimension == "time")
    is_preposition = is_span and said.text.lower().startswith(("over", "under", "über"))
    return any(
        is_preposition or given.bound == said.bound or given.form == "year" or _LIMIT.search(passage.text)
        for given, passage in trial.given_numbers
        if is_same(given, said)
    )


def _not_found(said: Number, trial: Trial) -> str:
    noun = said.form if said.form in ("year", "decade", "version") else "number"
    alike = [
        given.text
        for given, passage in trial.given_numbers
        if is_rival(given, said) and not (given.form == "spelled" and is_idiom(given, passage))
    ]
    offer = f", which has {', '.join(list(dict.fromkeys(alike))[:4])}" if alike else ""
    return f"the {noun} “{said.text}” is not in the evidence{offer}"
