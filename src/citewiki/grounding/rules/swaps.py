"""A number of the evidence may not be put in the place of another."""

from itertools import takewhile

import regex

from citewiki.grounding.reading.amounts import is_rival, is_same, neighbours
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.numbers import is_idiom
from citewiki.grounding.rules.trial import Trial

_PLAIN_ALIGNMENT = 3
"""Words that must stand in a row around both numbers before one counts as put in the other's place."""
_CLEAR_LEAD = 2
_ONLY_NUMBERS = regex.compile(r"[\d\s,.(]*+(?:and|or|und|и)?[\d\s,]*")


def swapped_number(trial: Trial) -> str | None:
    for said in trial.statement.numbers:
        if said.form == "embedded" or said.is_comparison or trial.is_in_formula(said.end - 1):
            continue
        if rival := _displaced(said, trial):
            return f"where the statement has “{said.text}”, the evidence has “{rival.text}”"
    return None


def _displaced(said: Number, trial: Trial) -> Number | None:
    """The number whose words the statement has around `said`, if they fit no place of `said` itself."""

    def fit(place: tuple[Number, Passage]) -> int:
        return _alignment(said, trial.statement, *place)

    places = [place for place in trial.given_numbers if is_same(place[0], said)]
    # The rule for numbers leaves "one" and "second" alone, so they may have no place of their own.
    is_unchecked = said.form == "spelled" and is_idiom(said, trial.statement)
    if not places and not (is_unchecked and trial.statement.language == "en"):
        return None
    rival = max((place for place in trial.given_numbers if is_rival(place[0], said)), key=fit, default=None)
    if not rival or fit(rival) < max(_PLAIN_ALIGNMENT, max(map(fit, places), default=0) + _CLEAR_LEAD):
        return None
    is_doubled = sum(is_same(number, said) for number in trial.statement.numbers) > len(places)
    is_reordered = any(
        _is_listed_with(place, rival) or _keeps_its_word(said, trial.statement, *place) for place in places
    )
    return rival[0] if is_doubled or not is_reordered else None


def _alignment(said: Number, statement: Passage, given: Number, quote: Passage) -> int:
    """How many words in a row are the same to the left and to the right of both numbers."""
    sides = (
        zip(statement.words_before(said.start), quote.words_before(given.start), strict=False),
        zip(statement.words_after(said.end), quote.words_after(given.end), strict=False),
    )
    words = [ours for side in sides for ours, _ in takewhile(lambda pair: pair[0].stem == pair[1].stem, side)]
    return len(words) if any(word.is_content for word in words) else 0


def _is_listed_with(place: tuple[Number, Passage], rival: tuple[Number, Passage]) -> bool:
    """The words before "in 2016 and 2018" hold for both."""
    first, second = sorted((place[0], rival[0]), key=lambda number: number.start)
    return place[1] == rival[1] and bool(_ONLY_NUMBERS.fullmatch(place[1].text, first.end, second.start))


def _keeps_its_word(said: Number, statement: Passage, given: Number, quote: Passage) -> bool:
    """Whether a paraphrase has the number beside the same word as the evidence has."""
    ours, theirs = neighbours(said, statement), neighbours(given, quote)
    shares_nearest = any(weight == 1 == theirs.get(stem) for stem, weight in ours.items())
    return shares_nearest and _wording(statement) not in _wording(quote)


def _wording(passage: Passage) -> str:
    return regex.sub(r"\d+", "", passage.letters)
