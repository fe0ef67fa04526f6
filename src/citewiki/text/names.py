"""Name keys: two spellings are one name when their keys are equal."""

import re
import unicodedata
from functools import lru_cache

import regex

from citewiki.text.compatibility import UNIT_POWER

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[\w--[{UNSPACED}]]"

OPENING_DOT = r"""(?<![^\s(\[/"“'‘`])\.(?=\p{L}{2,}(?![-\w]))"""
"""It makes ".NET" and ".git" other names than "net" and "Git". A compound is clear without it."""

_AFTER_A_LETTER = r"(?=\*|--)(?<=(?<![\w.'’*-])[A-Za-z])"
_STAR = r"(?<!(?<![\w*])\*+\w[^*]{0,200})\*(?![\w*(]|\.\w)"
_LETTER_SIGN = rf"{_AFTER_A_LETTER}(?:{_STAR}|(?<![AIai])--(?![\w>-]))"
"""As in "F*" and "C--". After a longer word they are a footnote and a dash. "*plan B*" is emphasis."""
CLOSING_SIGN = rf"(?:(?:\+\+?|\#)(?!\w)|{_LETTER_SIGN})"

_OFF_BASELINE = rf"(?:(?<=\p{{L}})[₀-₉]+{_LETTER}*)*(?:{UNIT_POWER})?"
"""As in "H₂O" and "m²". Any other raised digit may be the mark of a note, and is no part of the word."""

# A word keeps inner dots and closing signs, so "pyproject.toml", "3.11", "C++" and "C#" stay whole.
WORD = regex.compile(
    rf"[{UNSPACED}]|(?:{OPENING_DOT})?{_LETTER}+{_OFF_BASELINE}(?:[.'’]{_LETTER}+)*{CLOSING_SIGN}?",
    regex.VERSION1,
)

_ASCII_WORD = re.compile(
    r"""(?:(?<![^\s(\[/"'`])\.(?=[A-Za-z]{2,}(?![-\w])))?\w+(?:[.']\w+)*(?:(?:\+\+?|#)(?!\w))?""", re.ASCII
)
"""What `WORD` comes to in ASCII with no star or dash, where it is several times quicker."""

_ARTICLES = frozenset({"the"})
_LEGAL_FORMS = frozenset(
    {"ag", "b.v", "bv", "co", "corp", "gmbh", "inc", "kgaa", "llc", "llp", "ltd", "n.v", "oy", "oyj", "plc"}
    | {"pty", "pvt", "s.a", "s.p.a", "s.r.l", "sarl", "srl"}
    | {"incorporated", "k.k", "l.l.c", "ltda", "mbh", "ohg", "s.a.s", "s.l"}
)
_CASED_LEGAL_FORM = regex.compile(
    r"(?<=\p{Lu}\p{L}*\p{Ll}|Co\.|\p{Lu}{3}(?! AS))(?<!\b(?:Type|Group|Class|Series|Model|Line|Side))"
    r",? (?:AB|AS|A/S|ASA|ApS|KG|KK|NV|SA|SAS|SpA|UG)\b"
)
"""These are other words too, so they count only in this spelling and after a name."""
_NOT_PLURAL = frozenset(
    {"alias", "atlas", "bias", "canvas", "chaos", "lens", "mars", "means", "news", "series", "species"}
    | {"pandas", "rails", "windows"}
)
_PLURAL_ENDINGS = (
    ("indices", "index"),
    ("matrices", "matrix"),
    ("caches", "cache"),
    ("cookies", "cookie"),
    ("movies", "movie"),
    ("analyses", "analysis"),
    ("theses", "thesis"),
    ("iases", "ias"),
    ("statuses", "status"),
    ("viruses", "virus"),
    ("atoes", "ato"),
    ("adoes", "ado"),
    ("volcanoes", "volcano"),
    ("heroes", "hero"),
    ("loaves", "loaf"),
    ("knives", "knife"),
    ("shelves", "shelf"),
    ("sses", "ss"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("xes", "x"),
    ("ies", "y"),
    ("s", ""),
)


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """The name's folded words. Capitals, hyphens, English plurals and a legal form do not count."""
    form = _CASED_LEGAL_FORM.search(name) if " " in name and not name.islower() else None
    words = folded_words(name[: form.start()] if form and form.end() == len(name) else name)
    if len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS and not name.endswith(" CO"):
        del words[-1]
    return " ".join(words)


def spelling_at(text: str, start: int, end: int) -> str:
    """The name that stands there, with the legal form that follows it."""
    if form := _CASED_LEGAL_FORM.match(text, end):
        return text[start : form.end()]
    following = WORD.match(text, end + 1) if text[end : end + 1] == " " else None
    return text[start : following.end() if following and fold(following[0]) in _LEGAL_FORMS else end]


def folded_words(text: str) -> list[str]:
    return list(map(fold, _word_in(text).findall(text)))


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _word_in(text).finditer(text)]


def _word_in(text: str) -> re.Pattern[str] | regex.Pattern[str]:
    return _ASCII_WORD if text.isascii() and "*" not in text and "--" not in text else WORD


def numbers_in(key: str) -> list[str]:
    """Names that differ here are different things, however alike they are otherwise."""
    return regex.findall(rf"\d+|\+|#|{_LETTER_SIGN}|(?<!\S)\.|\b[ivx]{{2,4}}\b", key)


@lru_cache(maxsize=100_000)
def fold(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).replace("’", "'").removesuffix("'s")
    if word.isdecimal():
        return word.lstrip("0") or "0"
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        return word[:-1].casefold()
    folded = word.casefold()
    return folded if word.isupper() and len(word) <= 4 else _singular(folded)


def _singular(word: str) -> str:
    if not regex.fullmatch(r"(?=.*[aeiouy])[a-z]{3,}s(?<!ss|us|sis|xis|ris|ics)", word):
        return word
    if word in _NOT_PLURAL:
        return word
    plural, singular = next(pair for pair in _PLURAL_ENDINGS if word.endswith(pair[0]))
    return word.removesuffix(plural) + singular
