"""A number must be in the evidence, or be a fair rounding or bound of one that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

import regex

from citewiki.grounding.reading.amounts import counterpart, is_rival, is_same, neighbours, satisfies
from citewiki.grounding.reading.number_words import IMPLIED
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.markup import CODE_SPAN
from citewiki.grounding.rules.trial import Trial

_NO_COUNT = regex.compile(
    r"seconds?\b|third[ -]part|(?:neuf|acht|sept|dos|sei|семью)\b|一两"
    r"|(?<=\b(?:a|one)[ -])\w+(?:th|rd)\b(?= of|\W*$)|(?:\w+ ){0,2}\w+[ -](?:third|quarter|fifth|tenth)s\b",
    regex.IGNORECASE,
)
_BETWEEN_ITEMS = regex.compile(r"(?:[,;] )?\b(?:and|or|und|oder|et|и) |[,;] |[、和]")
_LONGEST_ITEM = 5
_LARGEST_COUNT = 12
_SMALLEST_NUMBER_WORD = 100
"""Words for less, such as "both" and "half", are too common to be taken for a changed number."""
_CLOSE = Decimal("0.25")
_BEFORE_HYPHEN = regex.compile(r"(?r)\b\p{Lu}\p{L}*-")
_DIGITS = regex.compile(r"\d+(?:\.\d+)?")
_ORDINAL = regex.compile(r"(?<=^(?:\p{L}+ )?)\d+(?:[:.)] | —)|(?<=\()\d+\) ")
_LIMIT = regex.compile(r"\b(?:limit|maxim|minim|threshold|ceiling|cap(?:ped)?\b)", regex.IGNORECASE)
_CENTURY = regex.compile(r"(?:st|nd|rd|th)?[ -]centur|\. Jahrh| ?世纪| век")


@dataclass(frozen=True)
class Mismatch:
    """A number of the statement that cannot be derived from the evidence."""

    reason: str
    is_certain: bool
    """False where a reader might still derive it, as with a count of things or the number of a step."""
    has_rival: bool
    """Whether the evidence has another number for it, and is not merely silent."""


def mismatches(trial: Trial) -> list[Mismatch]:
    found = []
    for said in _checked(trial):
        if said.is_comparison and (meant := counterpart(said, trial.statement, trial.grounds)):
            if not satisfies(meant, said) and not _is_no_comparison(said, trial):
                reason = f"“{said.text}” does not follow from the evidence, which has “{meant.text}”"
                is_certain = not _may_mean_another(said, trial)
                has_rival = is_certain and meant.bound in ("exactly", "about", said.bound)
                found.append(Mismatch(reason, is_certain, has_rival))
        elif not _is_given(said, trial):
            reason = _not_found(said, trial)
            if _bounds_a_given_year(said, trial) or _is_part_of_a_new_name(said, trial):
                found.append(Mismatch(reason, is_certain=False, has_rival=False))
            else:
                found.append(Mismatch(reason, _is_certain(said, trial), _has_rival(said, trial)))
    return found


def unfounded_number(trial: Trial) -> str | None:
    found = mismatches(trial)
    return found[0].reason if found else None


def prose_numbers(trial: Trial) -> Iterator[Number]:
    """The statement's numbers, without those in identifiers, idioms, code and maths."""
    for number in trial.statement.numbers:
        if _counts_something(number, trial.statement) and not trial.is_in_formula(number.end - 1):
            yield number


def _checked(trial: Trial) -> Iterator[Number]:
    """An inference may compute amounts, and a heading may count what stands under it."""
    for number in prose_numbers(trial):
        is_label = number.form in ("year", "decade", "version")
        is_figure = number.form == "amount" and not _is_ordinal(number, trial.statement)
        if trial.kind == "fact" or is_label or (trial.kind == "heading" and is_figure):
            yield number


def unfounded_maths_number(trial: Trial) -> str | None:
    """Doubt a number in a formula. The smallest ones are part of the notation, as in a square or a half."""
    code = [range(*found.span()) for found in CODE_SPAN.finditer(trial.statement.text)]
    given = {digits for passage in trial.grounds for digits in _DIGITS.findall(passage.text)}
    for found in _DIGITS.finditer(trial.statement.text):
        is_maths = trial.is_in_formula(found.start()) and not any(found.start() in span for span in code)
        if is_maths and found[0] not in given and found[0] not in ("0", "1", "2"):
            return f"the number “{found[0]}” in the formula is not in the evidence"
    return None


def _counts_something(number: Number, passage: Passage) -> bool:
    return number.form != "embedded" and not (number.form == "spelled" and is_idiom(number, passage))


def _may_mean_another(said: Number, trial: Trial) -> bool:
    """Whether a comparison holds for some number of the evidence that is close to it."""
    for given, _ in trial.given_numbers:
        if given.form not in ("amount", "spelled") or not satisfies(given, said):
            continue
        if abs(given.values[0] - said.values[0]) <= _CLOSE * abs(said.values[0]):
            return True
    return False


def _bounds_a_given_year(said: Number, trial: Trial) -> bool:
    """Whether "before 1992" may rest on an event that the evidence puts in 1990."""
    if said.form != "year" or said.bound == "exactly":
        return False
    years = [given for given, _ in trial.given_numbers if given.form == "year"]
    if any(given.bound == said.bound for given in years):
        return False
    return any((given.values[0] > said.values[0]) == (said.bound == "above") for given in years)


def _is_part_of_a_new_name(said: Number, trial: Trial) -> bool:
    """Whether the number ends a name such as "K-12", of which the evidence has no other number."""
    name = _BEFORE_HYPHEN.match(trial.statement.text, 0, said.start)
    return name is not None and not any(name[0] in passage.text for passage in trial.grounds)


def _is_certain(said: Number, trial: Trial) -> bool:
    if said.unit or said.form not in ("amount", "spelled"):
        return True
    if _is_counted_otherwise(said, trial):
        return True
    is_small_count = said.form == "spelled" and said.values[0] <= _LARGEST_COUNT
    return not is_small_count and not _is_ordinal(said, trial.statement)


def _is_ordinal(number: Number, statement: Passage) -> bool:
    """Whether the writer numbers a part of the page with it, as in "Step 2:" or "(3)"."""
    is_small = number.digits.isdecimal() and int(number.digits) <= _LARGEST_COUNT
    return is_small and bool(_ORDINAL.match(statement.text, number.start))


def _has_rival(said: Number, trial: Trial) -> bool:
    """Whether a number of the same sort is left over in the evidence, or stands beside the same word."""
    is_count = said.form == "spelled" and not said.digits.endswith(("th", "rd"))
    if is_count and any(count > 2 for count in _counts(trial)):
        return True
    is_time = said.form in ("year", "decade")
    if not is_time and any(value >= _SMALLEST_NUMBER_WORD for value in _implied(trial)):
        return True
    for given, passage in trial.given_numbers:
        if given.form == "embedded" and not _is_beside_same_word(said, trial.statement, given, passage):
            continue
        if is_time != (given.form in ("year", "decade")):
            continue
        is_used = any(is_same(given, number) for number in trial.statement.numbers)
        if not is_used or _is_beside_same_word(said, trial.statement, given, passage):
            return True
    return False


def _is_beside_same_word(said: Number, statement: Passage, given: Number, quote: Passage) -> bool:
    given_neighbours = neighbours(given, quote)
    return any(
        weight == 1 == given_neighbours.get(stem) for stem, weight in neighbours(said, statement).items()
    )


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
    implied = _implied(trial)
    if said.form == "spelled" and not said.unit:
        implied.update(_counts(trial))
    return any(said.values[0] == value for value in implied) and not _is_counted_otherwise(said, trial)


def _implied(trial: Trial) -> set[int]:
    """The numbers that words such as "both" and "dozen" give."""
    values: set[int] = set()
    for quote in trial.quotes:
        for word in quote.words:
            values.update(IMPLIED.get(word.text.casefold(), ()))
    return values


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
