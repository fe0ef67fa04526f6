"""The words that loosen a number or a date: "more than", "about", "before"."""

from typing import Literal

import regex

from citewiki.text.patterns import lazy_compile

Bound = Literal["exactly", "about", "above", "below", "at_least", "at_most"]

_LEADING: dict[Bound, str] = {
    "at_least": r"at least|not? (?:less|fewer) than|a minimum of|>=|≥|mindestens|au moins|не менее|至少",
    "at_most": r"at most|up to|not? more than|within|a maximum of|<=|≤"
    r"|höchstens|bis zu|jusqu'à|не более|最多",
    "above": r"(?:more|greater|higher|larger|bigger|longer|older|better)(?: \p{L}+){0,2} than|over|above"
    r"|exceed(?:s|ed|ing)?|surpass(?:es|ed|ing)?|in excess of|upwards of|>|mehr als|über|plus de|más de"
    r"|mais de|più di|более(?: чем)?|больше|свыше|超过|多于|逾",
    "below": r"(?:less|lesser|fewer|lower|smaller|shorter|younger|worse)(?: \p{L}+){0,2} than|under|below|<"
    r"|weniger als|unter|moins de|menos de|meno di|менее(?: чем)?|меньше|不到|少于|不足",
    "about": r"about|around|roughly|approximately|approx\.?|nearly|almost|some|circa|ca?\.|close to|~|≈"
    r"|an estimated|etwa|rund|ungefähr|knapp|fast|gut|environ|près de|cerca de|casi|quase|около|примерно"
    r"|почти|约|近",
}
_TRAILING: dict[Bound, str] = {
    "at_least": r"\+(?! ?\d)|or more|or higher|以上|多|余",
    "at_most": r"or (?:less|fewer|lower)|以下",
    "about": r"or so|左右",
}
_LEADING_IN_TIME: dict[Bound, str] = {
    "at_most": r"by|as of|on or before",
    "above": r"after|later than|nach(?: dem)?|après(?: le)?|после",
    "below": r"before|prior to|earlier than|vor(?: dem)?|avant(?: le)?",
}


def _named_groups(table: dict[Bound, str]) -> str:
    return "|".join(f"(?P<{bound}>{words})" for bound, words in table.items())


_NOT_IN_A_WORD = r"(?<![\p{Latin}\p{Cyrillic}])"
_BEFORE = lazy_compile(rf"{_NOT_IN_A_WORD}(?:{_named_groups(_LEADING)}) ?(?:an? )?$", regex.IGNORECASE)
_BEFORE_DATE = lazy_compile(
    rf"{_NOT_IN_A_WORD}(?:{_named_groups(_LEADING_IN_TIME)}) (?:the )?(?:year )?$", regex.IGNORECASE
)
_AFTER = lazy_compile(rf" ?(?:{_named_groups(_TRAILING)})", regex.IGNORECASE)
_BOUNDS: dict[str | None, Bound] = {bound: bound for bound in _LEADING}
_LONGEST_BOUND = 40


def bound_around(text: str, start: int, end: int) -> tuple[Bound, int, int]:
    """Return how the number at text[start:end] is meant, and its span with the words that say so."""
    if match := _BEFORE.search(text, max(0, start - _LONGEST_BOUND), start):
        return _BOUNDS[match.lastgroup], match.start(), end
    if match := _AFTER.match(text, end):
        return _BOUNDS[match.lastgroup], start, match.end()
    return "exactly", start, end


def bound_before_date(text: str, start: int) -> tuple[Bound, int]:
    """Return how the date at `start` is meant, and where the words that say so begin."""
    match = _BEFORE_DATE.search(text, max(0, start - _LONGEST_BOUND), start)
    return (_BOUNDS[match.lastgroup], match.start()) if match else ("exactly", start)
