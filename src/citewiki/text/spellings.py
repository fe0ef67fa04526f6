"""Finding a person's name, however a text spells and inflects it.

An ending can make another person's name, as Paula is to Paul, and that name is found too. Nicknames, other
scripts, Finnish endings and Arabic prefixes are not found.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

import regex

from citewiki.text.names import UNSPACED
from citewiki.text.patterns import lazy_compile

GLUED = rf"[{UNSPACED}\p{{Hangul}}]"
"""Letters that touch the next word. Korean has spaces, but none before a particle."""
_LETTER = rf"[[\p{{L}}\p{{M}}]--{GLUED}]"
_WORD = lazy_compile(rf"(?V1){GLUED}|[{_LETTER}\d]+")
_EDGE = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d)\d|[\p{{M}}\p{{Hangul_Syllable_Type=T}}])"
_GAP = r"[\W_]{0,8}(?:\p{Ll}[.\s]{1,2}|\w{2,12}(?:вич|вн)\w{0,2}\s){0,3}"
"""Middle initials or a patronymic may stand between two words of a name."""
_MIDDLE_INITIALS = lazy_compile(r"(?<=\w\w\s)(?:[\p{Lu}\p{Ll}](?:\.\s?|\s))+(?=\w\w)")
_SHORTEST_PART = 3
_SHORTEST_GLUED_PART = 2
_NO_MATCH = "(?!)"
_BASE_LETTER = lazy_compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w\w?)(?: WITH .*)?")
_SILENT = lazy_compile(r"[\p{Block=CombiningDiacriticalMarks}\p{Cf}]")
_WITHOUT_BASE = str.maketrans({"ð": "d", "þ": "th", "ʼ": "'", "ʻ": "'"})
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_DECLENSIONS = (
    (r"(\p{Cyrillic}{2,}?)(?:[иыо]и|ая|[аяиьо])?", "[аеиоуыюяієь]{0,2}(?:м[иу]?|го|х|ві)?"),
    (r"(\p{Cyrillic}{2,})[ео]([клц])", "(?:[аеуы]|[ео]м)"),
    (r"(\p{Greek}{3,}?)[οηα]σ?", "(?:[οηαε]σ?|ου)"),
    (r"([a-z]{4,}?)a?", "(?:[aeiuy]|ie[jm]?|[eo]?m|ou|o[vw]i|e[gh]o|emu)"),
    (r"([a-z]{2,})", "s"),
)
"""The stem of a bare word, and its endings. Stemmers fail on names: "Иван" and "Ивану" get two stems."""


class Spellings:
    """Finds names in a text. Capitals, accents, punctuation and case endings do not count.

    The last name may come first.
    """

    def __init__(self, names: Iterable[str]) -> None:
        patterns: set[str] = set()
        for name in names:
            patterns.update(_name_patterns(name))
            patterns.update(_name_patterns(_composed(name).translate(_WRITTEN_OUT)))
        longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
        choice = "|".join(longest_first) or _NO_MATCH
        self._pattern = regex.compile(rf"(?V1)(?=\w){_EDGE}(?:{choice}){_EDGE}")

    def are_in(self, text: str) -> bool:
        return bool(self._pattern.search(_bare(text)))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each name in the text."""
        bare_spans = [match.span() for match in self._pattern.finditer(_bare(text))]
        if not bare_spans:
            return
        # A letter may become several bare ones, or none, so positions are mapped back.
        letter_ends = list(accumulate(len(_bare_letter(letter)) for letter in text))
        for bare_start, bare_end in bare_spans:
            start = bisect_right(letter_ends, bare_start)
            end = max(bisect_left(letter_ends, bare_end) + 1, bisect_right(letter_ends, bare_end))
            yield start, end

    def capitalised(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the spans that have a capital. As a part of a name, "Rose" counts and "rose" does not."""
        return ((start, end) for start, end in self.spans(text) if not text[start:end].islower())


def parts_of(name: str) -> list[str]:
    """Return the words that name someone alone, so neither initials nor "van"."""
    parts = []
    for word in regex.findall(r"\w+(?:['’]\w{2,})*", name):
        shortest = _SHORTEST_GLUED_PART if regex.match(GLUED, word) else _SHORTEST_PART
        if len(word) >= shortest and not (word.islower() or word.isdecimal()):
            parts.append(word)
    return parts


def _name_patterns(name: str) -> list[str]:
    """Return a pattern for each order in which the name's words may stand."""
    if "@" in name:
        return [r"[\W_]+".join(_WORD.findall(_bare(name))) or _NO_MATCH]
    word_patterns = [_word_pattern(word) for word in _MIDDLE_INITIALS.sub("", name).split()]
    in_order = [pattern for pattern in word_patterns if pattern]
    if not in_order:
        return []
    last_name_first = in_order[-1:] + in_order[:-1]
    first_name_last = in_order[1:] + in_order[:1]
    return [_GAP.join(patterns) for patterns in (in_order, last_name_first, first_name_last)]


def _word_pattern(word: str) -> str:
    """The pieces of "O'Brien" and of "山田太郎" may stand apart or together."""
    gap = r"[\s・·_-]?" if regex.fullmatch(f"{GLUED}+", word) else r"[\W_]{0,3}"
    return gap.join(_declension_pattern(_bare(piece)) for piece in _WORD.findall(_composed(word)))


def _declension_pattern(word: str) -> str:
    forms = [regex.escape(word)]
    for stem_pattern, endings in _DECLENSIONS:
        stem = regex.fullmatch(stem_pattern, word)
        if stem:
            forms.append("".join(stem.groups()) + endings)
    return f"(?:{'|'.join(forms)})"


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _bare(text: str) -> str:
    """Return the text in lower case and without accents."""
    return text.lower() if text.isascii() else "".join(map(_bare_letter, text))


@cache
def _bare_letter(letter: str) -> str:
    """Unicode does not take "ł", "ø" or "ı" apart, but its names for them tell the letter beneath."""
    bare = ""
    for piece in _SILENT.sub("", unicodedata.normalize("NFKD", letter).casefold()).translate(_WITHOUT_BASE):
        base = _BASE_LETTER.fullmatch(unicodedata.name(piece, ""))
        bare += base[1].lower() if base else piece
    return bare
