"""When one number supports another, and which of the evidence's numbers a statement means."""

from collections.abc import Iterator
from decimal import Decimal
from math import sqrt

from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage

_ABOUT = Decimal("0.1")
_SILENT_ROUNDING = Decimal("0.02")
_NEIGHBOURS = 4


def is_same(given: Number, said: Number) -> bool:
    """Whether `said` is `given` in another spelling, another unit or a fair rounding."""
    if said.form == "version" or not said.values or not given.values:
        return (
            f"{given.digits}.".replace(",", ".").startswith(f"{said.digits}.") or said.digits == given.digits
        )
    if said.form == "decade":
        return any(
            _in_decade(value, said.values[0])
            for value in given.values
            if given.form != "embedded" and (given.form != "amount" or said.values[0] < 100)
        )
    if said.form == "year":
        step = {"above": 1, "below": -1}.get(said.bound, 0) if given.form == "year" else 0
        return said.values[0] in given.values or said.values[0] + step in given.values
    if given.form == "version" and not said.unit and given.digits.startswith(f"{said.digits}."):
        return True
    may_round = given.form in ("amount", "spelled") or bool(said.unit)
    return any(
        ours == theirs or (may_round and _rounds_to(theirs, ours, said.bound == "about"))
        for ours, theirs in _readings(given, said)
    )


def is_rival(given: Number, said: Number) -> bool:
    """Whether `given` is another number of the same sort."""
    is_like = given.form == said.form or {given.form, said.form} == {"amount", "spelled"}
    return is_like and not is_same(given, said)


def satisfies(given: Number, said: Number) -> bool:
    """Whether `given` lies on the side of `said` that "more than" or "at most" asks for."""
    for ours, theirs in _readings(given, said):
        if ours == theirs:
            return said.bound in ("at_least", "at_most") or (
                given.bound != "exactly" and not _opposed(given, said)
            )
        return (theirs > ours) == (said.bound in ("above", "at_least")) and not _opposed(given, said)
    return False


def counterpart(said: Number, statement: Passage, grounds: list[Passage]) -> Number | None:
    """The number that a bound is about: of like kind, near in size, and among the same words."""
    around = neighbours(said, statement)

    def likeness(candidate: tuple[Number, Passage]) -> float:
        given, passage = candidate
        ours, theirs = next(_readings(given, said))
        distance = abs(float(((abs(ours) + 1) / (abs(theirs) + 1)).ln()))
        same_unit = (given.unit and given.unit.dimension) == (said.unit and said.unit.dimension)
        shared = sum(min(weight, around.get(stem, 0)) for stem, weight in neighbours(given, passage).items())
        return shared + same_unit - 2 * sqrt(distance)

    candidates = [
        (given, passage)
        for passage in grounds
        for given in passage.numbers
        if (given.form in ("amount", "spelled", "version") or given.values[:1] == said.values[:1])
        and any(_readings(given, said))
    ]
    return max(candidates, key=likeness)[0] if candidates else None


def neighbours(number: Number, passage: Passage) -> dict[str, float]:
    """The stems of the nearest content words. The nearer, the more weight."""
    weights: dict[str, float] = {}
    for side in (passage.words_before(number.start), passage.words_after(number.end)):
        content = [word.stem for word in side if word.is_content and not word.text[0].isdigit()]
        for rank, stem in enumerate(content[:_NEIGHBOURS], 1):
            weights[stem] = max(weights.get(stem, 0), 1 / rank)
    return weights


def _readings(given: Number, said: Number) -> Iterator[tuple[Decimal, Decimal]]:
    """Each (value said, value given), in the statement's unit."""
    factor = Decimal(1)
    if given.unit and said.unit and given.unit != said.unit:
        if given.unit.dimension != said.unit.dimension:
            # "5m" is metres, minutes or millions, but no area.
            has_bare_m = "m" in (given.text[-1], said.text[-1])
            if not has_bare_m or "area" in (given.unit.dimension, said.unit.dimension):
                return
        elif given.unit.size and said.unit.size:
            factor = given.unit.size / said.unit.size
        else:
            return
    as_written = given.digits == said.digits
    for ours in said.values:
        for theirs in given.values if as_written or len(said.values) == 1 else given.values[:1]:
            yield ours, theirs * factor
            if said.unit and said.unit.dimension == "share" and not given.unit and 0 < theirs < 1:
                yield ours, theirs * 100
            if given.unit and given.unit.dimension == "share" and not said.unit and 0 < ours < 1:
                yield ours, theirs / 100
            if theirs < 0 < ours:  # "fell by 3%" for "-3%"
                yield ours, -theirs * factor


def _rounds_to(exact: Decimal, rounded: Decimal, is_hedged: bool) -> bool:
    error = abs(exact - rounded)
    if is_hedged and error <= _ABOUT * abs(exact) and error <= _last_place(rounded.normalize()):
        return True
    if 2 * error <= _last_place(rounded) and error <= _ABOUT * abs(exact):
        return True
    trailing_zeros = 2 * error <= _last_place(rounded.normalize())
    return trailing_zeros and abs(exact) >= 1000 and error <= _SILENT_ROUNDING * abs(exact)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _in_decade(year: Decimal, decade: Decimal) -> bool:
    if min(year, decade) < 100:
        return year % 100 // 10 == decade % 100 // 10
    return 0 <= year - decade < (100 if decade % 100 == 0 and decade < 2000 else 10)


def _opposed(given: Number, said: Number) -> bool:
    upward, downward = ("above", "at_least"), ("below", "at_most")
    return (given.bound in upward and said.bound in downward) or (
        given.bound in downward and said.bound in upward
    )
