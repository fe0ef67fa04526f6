"""Finds the dates and figures in which two passages differ."""

from collections.abc import Iterator
from itertools import product

from citewiki.grounding.reading.amounts import is_same, satisfies
from citewiki.grounding.reading.dates import Date, Day
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage


def differing_times(one: Passage, other: Passage) -> Iterator[tuple[Number | Date, Number | Date]]:
    """Yield each pair of dates, and of years, of which neither is in the other passage."""
    unshared_dates = _unshared_dates(one.dates, other.dates)
    other_unshared_dates = _unshared_dates(other.dates, one.dates)
    for date, other_date in product(unshared_dates, other_unshared_dates):
        if date.bound == other_date.bound:
            yield date, other_date

    years = {number.values[0]: number for number in one.numbers if number.form == "year"}
    other_years = {number.values[0]: number for number in other.numbers if number.form == "year"}
    for year, other_year in product(years.keys() - other_years.keys(), other_years.keys() - years.keys()):
        if years[year].bound == other_years[other_year].bound:
            yield years[year], other_years[other_year]


def differing_figures(one: Passage, other: Passage) -> Iterator[tuple[Number, Number]]:
    """Yield each pair of figures of one dimension, of which neither is in the other passage."""
    for figure, other_figure in product(unshared_figures(one, other), unshared_figures(other, one)):
        if _have_same_dimension(figure, other_figure):
            yield figure, other_figure


def unshared_time_positions(passage: Passage, other: Passage) -> set[int]:
    """Return where the passage's dates and years start that the other passage lacks."""
    positions = {date.start for date in _unshared_dates(passage.dates, other.dates)}
    other_years = {number.values[0] for number in other.numbers if number.form == "year"}
    for number in passage.numbers:
        if number.form == "year" and number.values[0] not in other_years:
            positions.add(number.start)
    return positions


def unshared_figures(passage: Passage, other: Passage) -> list[Number]:
    """Return the passage's figures that the other passage neither repeats, rounds nor allows."""
    figures = []
    for number in passage.numbers:
        is_footnote_mark = passage.text.endswith(("[", "^"), 0, number.start)
        if is_footnote_mark or number.form in ("year", "embedded"):
            continue
        if not any(_follows_from(number, given) or _follows_from(given, number) for given in other.numbers):
            figures.append(number)
    return figures


def _unshared_dates(dates: list[Date], other_dates: list[Date]) -> list[Date]:
    other_days: list[Day] = []
    for other_date in other_dates:
        other_days += other_date.readings
    unshared = []
    for date in dates:
        if not any(_are_compatible(day, other_day) for day, other_day in product(date.readings, other_days)):
            unshared.append(date)
    return unshared


def _are_compatible(one: Day, other: Day) -> bool:
    """Return whether the days agree in every part that both have."""
    for part, other_part in ((one.year, other.year), (one.month, other.month), (one.day, other.day)):
        if part and other_part and part != other_part:
            return False
    return True


def _follows_from(stated: Number, given: Number) -> bool:
    if "embedded" in (stated.form, given.form):
        return False
    if stated.is_comparison and not given.is_comparison:
        return satisfies(given, stated)
    if not stated.values or not given.values or stated.form == "version":
        return is_same(given, stated)
    # 650,000 rounds 652,723, but 120 is another figure than 122.
    is_rounded = _significant_digits(given) - _significant_digits(stated) > 1
    is_approximate = is_rounded or stated.bound == "about" or stated.unit != given.unit
    return is_same(given, stated) and (is_approximate or not set(stated.values).isdisjoint(given.values))


def _significant_digits(number: Number) -> int:
    return len(number.values[0].normalize().as_tuple().digits)


def _have_same_dimension(one: Number, other: Number) -> bool:
    if (one.form == "version") != (other.form == "version"):
        return False
    if one.unit and other.unit:
        return one.unit.dimension == other.unit.dimension
    return not one.unit and not other.unit
