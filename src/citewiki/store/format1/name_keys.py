"""The name keys that format 1 stored. This must stay as it is, whatever happens to `text/names.py`."""

import unicodedata

import regex

from citewiki.text.patterns import lazy_compile

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_OPENING_DOT = r"""(?<![^\s(\[/"“'‘`])\.(?=\p{L}{2,}(?![-\w]))"""
_STAR = r"(?<!(?<![\w*])\*+\w[^*]{0,200})\*(?![\w*(]|\.\w)"
_LETTER_SIGN = rf"(?<=(?<![\w.'’*-])[A-Za-z])(?:{_STAR}|(?<![AIai])--(?![\w>-]))"
_CLOSING_SIGN = rf"(?:(?:\+\+?|\#)(?!\w)|{_LETTER_SIGN})"
_WORD = lazy_compile(
    rf"[{_UNSPACED}]|(?:{_OPENING_DOT})?{_LETTER}+(?:[.'’]{_LETTER}+)*{_CLOSING_SIGN}?", regex.VERSION1
)
_LEGAL_FORMS = frozenset(
    {"ag", "b.v", "bv", "co", "corp", "gmbh", "inc", "kgaa", "llc", "llp", "ltd", "n.v", "oy", "oyj", "plc"}
    | {"pty", "pvt", "s.a", "s.p.a", "s.r.l", "sarl", "srl"}
    | {"incorporated", "k.k", "l.l.c", "ltda", "mbh", "ohg", "s.a.s", "s.l"}
)
_CASED_LEGAL_FORM = lazy_compile(
    r"(?<=\p{Lu}\p{L}*\p{Ll}|Co\.|\p{Lu}{3}(?! AS))(?<!\b(?:Type|Group|Class|Series|Model|Line|Side))"
    r",? (?:AB|AS|A/S|ASA|ApS|KG|KK|NV|SA|SAS|SpA|UG)\b"
)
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


def format1_key(name: str) -> str:
    """Return the key under which format 1 filed a name."""
    legal_form = _CASED_LEGAL_FORM.search(name) if " " in name and not name.islower() else None
    bare_name = name[: legal_form.start()] if legal_form and legal_form.end() == len(name) else name
    words = [_fold(word) for word in _WORD.findall(bare_name)]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS and not name.endswith(" CO"):
        del words[-1]
    return " ".join(words)


def _fold(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).replace("’", "'").removesuffix("'s")
    if word.isdecimal():
        return word.lstrip("0") or "0"
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        return word[:-1].casefold()
    folded = word.casefold()
    return folded if word.isupper() and len(word) <= 4 else _singular(folded)


def _singular(word: str) -> str:
    if word in _NOT_PLURAL or not regex.fullmatch(
        r"(?=.*[aeiouy])[a-z]{3,}s(?<!ss|us|sis|xis|ris|ics)", word
    ):
        return word
    plural, singular = next(pair for pair in _PLURAL_ENDINGS if word.endswith(pair[0]))
    return word.removesuffix(plural) + singular
