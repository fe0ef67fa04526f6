"""When one number supports another, and which of the evidence's numbers a statement means."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from math import sqrt

from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage

_HEDGED_ERROR = Decimal("0.1")
_UNHEDGED_ERROR = Decimal("0.02")
_NEIGHBOURS = 4
_UPWARD = ("above", "at_least")
_DOWNWARD = ("below", "at_most")


def is_same(evidence: Number, stated: Number) -> bool:
    """Tell whether `stated` is `evidence` in another spelling, another unit or a fair rounding."""
    if stated.form == "version" or not stated.values or not evidence.values:
        is_prefix = f"{evidence.digits}.".replace(",", ".").startswith(f"{stated.digits}.")
        return is_prefix or stated.digits == evidence.digits
    if stated.form == "decade":
        decade = stated.values[0]
        if evidence.form == "embedded" or (evidence.form == "amount" and decade >= 100):
            return False
        return any(_in_decade(value, decade) for value in evidence.values)
    if stated.form == "year":
        # A year supports "after" the one before it, and "before" the one after it.
        step = {"above": 1, "below": -1}.get(stated.bound, 0) if evidence.form == "year" else 0
        return stated.values[0] in evidence.values or stated.values[0] + step in evidence.values
    if evidence.form == "version" and not stated.unit and evidence.digits.startswith(f"{stated.digits}."):
        return True
    may_round = evidence.form in ("amount", "spelled") or bool(stated.unit)
    for stated_value, evidence_value in _readings(evidence, stated):
        if stated_value == evidence_value:
            return True
        if may_round and _rounds_to(evidence_value, stated_value, is_hedged=stated.bound == "about"):
            return True
    return False


def is_rival(evidence: Number, stated: Number) -> bool:
    """Tell whether `evidence` is another number of the same sort."""
    is_like = evidence.form == stated.form or {evidence.form, stated.form} == {"amount", "spelled"}
    return is_like and not is_same(evidence, stated)


def satisfies(evidence: Number, stated: Number) -> bool:
    """Tell whether `evidence` lies on the side of `stated` that "more than" or "at most" asks for."""
    likeliest = next(_readings(evidence, stated), None)
    if likeliest is None:
        return False
    stated_value, evidence_value = likeliest
    bounds_agree = not _have_opposite_bounds(evidence, stated)
    if stated_value == evidence_value:
        return stated.bound in ("at_least", "at_most") or (evidence.bound != "exactly" and bounds_agree)
    return bounds_agree and (evidence_value > stated_value) == (stated.bound in _UPWARD)


def counterpart(stated: Number, statement: Passage, grounds: list[Passage]) -> Number | None:
    """Return the number that a bound is about: of like kind, near in size, and among the same words."""
    stated_neighbours = neighbours(stated, statement)
    best = None
    best_likeness = float("-inf")
    for passage in grounds:
        for evidence in passage.numbers:
            is_quantity = evidence.form in ("amount", "spelled", "version")
            if not is_quantity and evidence.values[:1] != stated.values[:1]:
                continue
            likeliest = next(_readings(evidence, stated), None)
            if likeliest is None:
                continue
            likeness = _shared_weight(neighbours(evidence, passage), stated_neighbours)
            if _dimension(evidence) == _dimension(stated):
                likeness += 1
            likeness -= 2 * sqrt(_log_distance(*likeliest))
            if likeness > best_likeness:
                best = evidence
                best_likeness = likeness
    return best


def neighbours(number: Number, passage: Passage) -> dict[str, float]:
    """Return the stems of the nearest content words, each with a weight that falls with its distance."""
    weights: dict[str, float] = {}
    for side in (passage.words_before(number.start), passage.words_after(number.end)):
        content = [word.stem for word in side if word.is_content and not word.text[0].isdigit()]
        for rank, stem in enumerate(content[:_NEIGHBOURS], 1):
            weights[stem] = max(weights.get(stem, 0), 1 / rank)
    return weights


def _shared_weight(weights: dict[str, float], other_weights: dict[str, float]) -> float:
    return sum(min(weight, other_weights.get(stem, 0)) for stem, weight in weights.items())


def _log_distance(first: Decimal, second: Decimal) -> float:
    return abs(float(((abs(first) + 1) / (abs(second) + 1)).ln()))


def _dimension(number: Number) -> str | None:
    return number.unit.dimension if number.unit else None


def _readings(evidence: Number, stated: Number) -> Iterator[tuple[Decimal, Decimal]]:
    """Yield each pair of a stated value and a value of the evidence, in the statement's unit."""
    factor = _conversion_factor(evidence, stated)
    if factor is None:
        return
    is_unambiguous = evidence.digits == stated.digits or len(stated.values) == 1
    evidence_values = evidence.values if is_unambiguous else evidence.values[:1]
    for stated_value, evidence_value in product(stated.values, evidence_values):
        yield stated_value, evidence_value * factor
        if _dimension(stated) == "share" and not evidence.unit and 0 < evidence_value < 1:
            yield stated_value, evidence_value * 100
        if _dimension(evidence) == "share" and not stated.unit and 0 < stated_value < 1:
            yield stated_value, evidence_value / 100
        if evidence_value < 0 < stated_value:  # "fell by 3%" stands for "-3%".
            yield stated_value, -evidence_value * factor


def _conversion_factor(evidence: Number, stated: Number) -> Decimal | None:
    """Return the factor from the evidence's unit to the statement's, or None if there is none."""
    if not evidence.unit or not stated.unit or evidence.unit == stated.unit:
        return Decimal(1)
    if evidence.unit.dimension != stated.unit.dimension:
        # "5m" is metres, minutes or millions, but no area.
        has_bare_m = "m" in (evidence.text[-1], stated.text[-1])
        has_area = "area" in (evidence.unit.dimension, stated.unit.dimension)
        return Decimal(1) if has_bare_m and not has_area else None
    if evidence.unit.size and stated.unit.size:
        return evidence.unit.size / stated.unit.size
    return None


def _rounds_to(exact: Decimal, rounded: Decimal, *, is_hedged: bool) -> bool:
    error = abs(exact - rounded)
    if is_hedged and error <= _HEDGED_ERROR * abs(exact) and error <= _last_place(rounded.normalize()):
        return True
    if 2 * error <= _last_place(rounded) and error <= _HEDGED_ERROR * abs(exact):
        return True
    fits_trailing_zeros = 2 * error <= _last_place(rounded.normalize())
    return fits_trailing_zeros and abs(exact) >= 1000 and error <= _UNHEDGED_ERROR * abs(exact)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _in_decade(year: Decimal, decade: Decimal) -> bool:
    if min(year, decade) < 100:
        return year % 100 // 10 == decade % 100 // 10
    return 0 <= year - decade < (100 if decade % 100 == 0 and decade < 2000 else 10)


def _have_opposite_bounds(first: Number, second: Number) -> bool:
    bounds = {first.bound, second.bound}
    return not bounds.isdisjoint(_UPWARD) and not bounds.isdisjoint(_DOWNWARD)
