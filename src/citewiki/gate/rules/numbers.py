"""A number must be in the evidence, and belong to the same thing there."""

from collections.abc import Iterator
from itertools import takewhile

import regex

from citewiki.gate.amounts import counterpart, is_same, neighbours, satisfies
from citewiki.gate.reading.number_words import IMPLIED
from citewiki.gate.reading.numbers import Number
from citewiki.gate.reading.passage import Passage
from citewiki.gate.trial import Trial

_PLAIN_ALIGNMENT = 3
"""Words that must stand in a row around both numbers before one counts as put in the other's place."""


def unfounded_number(trial: Trial) -> str | None:
    for said in _checked(trial):
        if said.is_comparison:
            meant = counterpart(said, trial.statement, trial.grounds)
            if meant and not satisfies(meant, said) and not _is_repeated(said, trial):
                return f"“{said.text}” does not follow from the evidence, which has “{meant.text}”"
            if meant:
                continue
        if not _is_given(said, trial):
            return _not_found(said, trial)
    return None


def swapped_number(trial: Trial) -> str | None:
    for said in _checked(trial):
        if said.is_comparison:
            continue
        fits = [
            (given, _alignment(said, trial.statement, given, quote), quote) for given, quote in _given(trial)
        ]
        own = [(given, fit, quote) for given, fit, quote in fits if is_same(given, said)]
        rivals = [(given, fit) for given, fit, _ in fits if _is_rival(given, said)]
        if not own or not rivals:
            continue
        rival, fit = max(rivals, key=lambda pair: pair[1])
        if fit >= _PLAIN_ALIGNMENT and all(
            fit >= own_fit + _PLAIN_ALIGNMENT - 1
            and not _shares_words(said, trial.statement, given, quote, rival)
            for given, own_fit, quote in own
        ):
            return f"where the statement has “{said.text}”, the evidence has “{rival.text}”"
    return None


def _checked(trial: Trial) -> Iterator[Number]:
    for number in trial.statement.numbers:
        if number.form == "embedded" or (number.form == "spelled" and _is_idiom(number, trial.statement)):
            continue
        if trial.kind == "fact" or number.form in ("year", "decade", "version"):
            yield number


def _is_idiom(number: Number, statement: Passage) -> bool:
    """ "One", "second" and "third party" seldom count anything, and Han numerals fill ordinary words."""
    if regex.match(r"\p{Han}", number.digits):
        return (
            not number.unit and not regex.match("[个名位次种年人条项家座]", statement.text[number.end :])
        ) or (number.values[0] < 2)
    is_ordinal_two = number.values[0] == 2 and statement.language == "en" and number.digits.lower() != "two"
    is_article = number.values[0] < 2 or number.digits.lower() in ("neuf", "acht", "sept", "dos", "sei")
    follows = regex.match(r"[ -]part(y|ies)", statement.text[number.end :])
    return is_ordinal_two or is_article or bool(follows)


def _given(trial: Trial) -> list[tuple[Number, Passage]]:
    return [(number, passage) for passage in trial.grounds for number in passage.numbers]


def _is_given(said: Number, trial: Trial) -> bool:
    if any(is_same(given, said) for given, _ in _given(trial)):
        return True
    if said.form not in ("amount", "spelled"):
        return False
    implied = (IMPLIED.get(word.text.casefold(), ()) for quote in trial.quotes for word in quote.words)
    return any(said.values[0] in values for values in implied if said.form == "spelled" or values > (1,)) or (
        not said.unit and said.values[0] in _counts(trial)
    )


def _counts(trial: Trial) -> Iterator[int]:
    """What a reader can count without thought: the cited quotes, their sources, the items of a list."""
    yield len(trial.evidence)
    yield len({cited.quote.source for cited in trial.evidence})
    for quote in trial.quotes:
        item = r"(?:(?!and |or )[^\s,;]+ ?){1,4}+"
        for found in regex.finditer(
            rf"(?:(?P<item>[,;、]) ?{item})*(?:[,;] ?)?\b(?:and|or|und|et|и) ", quote.text
        ):
            yield len(found.captures("item")) + 2
        for found in regex.finditer(rf"(?:(?P<item>[,;、]) ?{item}){{2,}}", quote.text):
            yield len(found.captures("item")) + 1


def _is_repeated(said: Number, trial: Trial) -> bool:
    """ "Over 3 days" is no comparison, but the evidence will then have the same words."""
    return any(given.bound == said.bound and is_same(given, said) for given, _ in _given(trial))


def _not_found(said: Number, trial: Trial) -> str:
    noun = said.form if said.form in ("year", "decade", "version") else "number"
    alike = [given.text for given, _ in _given(trial) if _is_rival(given, said)]
    offer = f", which has {', '.join(list(dict.fromkeys(alike))[:4])}" if alike else ""
    return f"the {noun} “{said.text}” is not in the evidence{offer}"


def _is_rival(given: Number, said: Number) -> bool:
    is_like = given.form == said.form or {given.form, said.form} == {"amount", "spelled"}
    return is_like and not is_same(given, said)


def _alignment(said: Number, statement: Passage, given: Number, quote: Passage) -> int:
    """How many words in a row are the same to the left and to the right of both numbers."""
    runs = [
        [ours for ours, _ in takewhile(lambda pair: pair[0].stem == pair[1].stem, zip(*sides, strict=False))]
        for sides in (
            (
                [word for word in reversed(statement.words) if word.end <= said.start],
                [word for word in reversed(quote.words) if word.end <= given.start],
            ),
            (
                [word for word in statement.words if word.start >= said.end],
                [word for word in quote.words if word.start >= given.end],
            ),
        )
    ]
    words = [*runs[0], *runs[1]]
    return len(words) if any(word.is_content for word in words) else 0


def _shares_words(said: Number, statement: Passage, given: Number, quote: Passage, rival: Number) -> bool:
    """Whether the number keeps its own nearest word, or is listed right beside its rival."""
    ours, theirs = neighbours(said, statement), neighbours(given, quote)
    between = quote.text[min(given.end, rival.end) : max(given.start, rival.start)]
    is_listed = regex.fullmatch(r"[\d\s,.(]*(?:and|or|und|и)?[\d\s,]*", between) and rival in quote.numbers
    is_placed_twice = sum(is_same(number, said) for number in statement.numbers) > 1
    keeps = any(weight == 1 and theirs.get(stem) == 1 for stem, weight in ours.items())
    return bool(is_listed and not is_placed_twice) or (
        keeps and not is_placed_twice and not _is_whole(statement, quote)
    )


def _is_whole(statement: Passage, quote: Passage) -> bool:
    """Whether the statement is the quote's own wording, numbers aside."""
    return regex.sub(r"\d", "", statement.letters) in regex.sub(r"\d", "", quote.letters)
