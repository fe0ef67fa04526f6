"""Unicode's compatibility form (NFKC), without the numbers and words that it would fuse.

NFKC alone makes "106" of "10⁶", "11⁄2" of "1½" and "AcmeTM" of "Acme™".
"""

import unicodedata

import regex

from citewiki.text.patterns import lazy_compile

RAISED = "⁰¹²³⁴-⁹⁺⁻⁼⁽⁾ⁿ"
LOWERED = "₀-₉₊₋₌₍₎"
"""These two go between the brackets of a character class."""
UNIT_POWER = r"(?<=(?<![\p{L}\d])\d*[\p{Latin}µμ]{1,2})[²³]" + f"(?![{RAISED}])"
"""The power in "m²" or "cm³", which people type as "m2" or "cm3"."""

_SEAM = lazy_compile(
    rf"""(?<=\w|[{LOWERED}]) (?<![{RAISED}]) (?!{UNIT_POWER}) (?=[{RAISED}™℠])
       | (?<=[{RAISED}{LOWERED}\p{{No}}]) (?=\d)
       | (?<=\d) (?=[\p{{No}}{LOWERED}])
       | (?<=\p{{L}}) (?=[¼-¾⅐-⅞①-⑳])
    """,
    regex.VERBOSE,
)


def compatible_form(text: str) -> str:
    """Return the text in NFKC, with a space wherever NFKC would join two numbers, or a word and a mark."""
    if unicodedata.is_normalized("NFKC", text):
        return text
    return unicodedata.normalize("NFKC", _SEAM.sub(" ", text))
