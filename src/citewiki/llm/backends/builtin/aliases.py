"""Abbreviations that a source spells out, as in "World Health Organization (WHO)"."""

from collections.abc import Iterator

import regex

from citewiki.llm.backends.builtin.lexicon import is_function_word
from citewiki.text.frequency import zipf

_COMPOUND_LENGTH = 12
"""So long a word may give an inner letter too, as "triphosphate" does in ATP."""

_SHORT = r"\p{L}[\p{L}\d]{1,9}"
_SHORT_LAST = regex.compile(rf"""\((?:or |aka |hereinafter )?["“]?({_SHORT})["”]?\)""")
_SHORT_FIRST = regex.compile(rf"""\b({_SHORT})["”]? \((?:the )?([\p{{L}} -]{{6,80}})\)""")
_WORDS_BEFORE = regex.compile(r"""(?r)\b((?:[\p{L}'’]+[ -]){1,7}[\p{L}'’]+)["”]? $""")


def abbreviations(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each (long form, short form)."""
    for match in _SHORT_LAST.finditer(text):
        if before := _WORDS_BEFORE.search(text[max(0, match.start() - 120) : match.start()]):
            words = before[1].split()
            endings = (" ".join(words[-count:]) for count in range(len(words), 0, -1))
            if long := next((end for end in endings if _abbreviates(match[1], end, language)), ""):
                yield long, match[1]
    for short, long in _SHORT_FIRST.findall(text):
        if _abbreviates(short, long, language):
            yield long, short


def _abbreviates(short: str, long: str, language: str) -> bool:
    """Whether `short` is made of the beginnings of the words of `long`. Small words may be left out."""
    words = regex.findall(r"[\p{L}'’]+", long.lower())
    if not 2 <= len(words) <= 8 or is_function_word(words[0], language) or short.lower() in words:
        return False
    if short.islower() and zipf(short, language) >= 3:
        return False
    rests = {short.lower(), short.removesuffix("s").lower()}
    for index, word in enumerate(words):
        skippable = 0 < index < len(words) - 1 and is_function_word(word, language)
        sizes = range(0 if skippable else 1, len(word))
        parts = {word[:size] for size in sizes}
        if short.isupper() and len(word) >= _COMPOUND_LENGTH:
            parts |= {word[0] + letter for letter in word[3:]}
        rests = {rest.removeprefix(part) for rest in rests for part in parts if rest.startswith(part)}
    return "" in rests
