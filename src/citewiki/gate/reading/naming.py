"""Which words of a sentence are names. A capital tells, except at its start and in German."""

from collections.abc import Iterator

import regex

from citewiki.gate.reading.language import zipf
from citewiki.gate.reading.passage import Passage
from citewiki.gate.reading.words import Word

_IDENTIFIER = regex.compile(r"\p{L}.*\d.*|.*\w_.*|_.+|\w{2,}(?:\.\w+)+|\p{L}+(?:\+\+|#)")
_OPENS = regex.compile(r"""(?:^|[.!?:;|•—–。]|(?<!\w)-|["“„«‘(\[]|(?<!\w)'|``)[\s"'“”)\]*_>]*$""")
_COMMON_ENDING = regex.compile(
    r".{3,}(?:tions?|sions?|ments?|ness|it(?:y|ies)|[ae]nc(?:es?|y|ies)|isms?|ships?|ings?|ed|ly|[ai]ble|ive"
    r"|ous|ful|less|ical|ional|ware|ology|i[sz]es?|ures?|wise|ward|ories|atory)"
)
_GERMAN_ENDING = regex.compile(
    r".{3,}(?:ung|heit|keit|schaft|tion|tät|nis|ismus|tum|ment|enz|anz)(?:en|se|s|e)?"
)
_NEVER_NAMES = frozenset({"i", "i'm", "i've", "i'd", "i'll", "ok", "mr", "mrs", "ms", "dr", "am", "pm", "tv"})
_EVERYDAY = 5.5


def names_in(passage: Passage) -> Iterator[Word]:
    for word, following in zip(passage.words, [*passage.words[1:], None], strict=False):
        if word.text.casefold() in _NEVER_NAMES or word.text[0].isdigit() or passage.in_date(word.start):
            continue
        if is_identifier(word.text) or _is_marked(word, following, passage):
            yield word


def is_identifier(word: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(word)) and not word[0].isdigit()


def is_proper(word: str) -> bool:
    """Whether the word would be a name even at the start of an English sentence."""
    return is_identifier(word) or word[1:] != word[1:].lower() or _is_english_name(word.casefold())


def opens_sentence(word: Word, passage: Passage) -> bool:
    lead = passage.text[max(0, word.start - 8) : word.start]
    after_initial = regex.search(r"(?:\b\p{Lu}|\bDr|\bMrs?|\bSt)\. $", lead)
    return bool(_OPENS.search(lead if word.start <= 8 else "x" + lead)) and not after_initial


def _is_marked(word: Word, following: Word | None, passage: Passage) -> bool:
    text = regex.sub(r"^\p{L}{1,2}'(?=\p{L}{3})|'\p{Ll}{1,2}$", "", word.text)
    if text == text.lower():
        return False
    if text[1:] != text[1:].lower():
        return not (text.isupper() and len(text) > 2 and zipf(text) > _EVERYDAY)  # MUST and NOT only stress.
    if passage.language == "de":
        return _is_german_name(text.casefold())
    if not opens_sentence(word, passage):
        return True
    if passage.language != "en":
        return _is_foreign_name(text.casefold(), passage.language)
    leads_a_name = following and following.text.istitle() and following.start == word.end + 1
    return _is_english_name(text.casefold(), bool(leads_a_name))


def _is_english_name(word: str, leads_a_name: bool = False) -> bool:
    """Ordinary words come in families (build, builds, builder); names take a possessive instead."""
    own = zipf(word)
    if own >= _EVERYDAY or _COMMON_ENDING.fullmatch(word):
        return False
    if zipf(word + "'s") > zipf(word + "s") + 0.1 and zipf(word + "'s") > own - 1.75:
        return word not in (
            "everyone",
            "someone",
            "nobody",
            "everybody",
            "anyone",
            "today",
            "children",
            "women",
        )
    if any(zipf(relative) > max(0, own - 1.5) for relative in _relatives(word)):
        return False
    return own < (4.6 if leads_a_name else 4.0) and not _is_compound(word, "en")


def _relatives(word: str) -> Iterator[str]:
    root = regex.sub(r"e$", "", regex.sub(r"(?<![aeiou])y$", "i", word))
    yield from (word + "s", word + "ly", root + "es", root + "ed", root + "ing", root + "ly", word + "ally")
    for ending, bases in (
        ("ies", "y"),
        ("ers", " e"),
        ("er", " e"),
        ("est", " e"),
        ("es", " "),
        ("s", " "),
        ("al", " e"),
    ):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            yield from (word.removesuffix(ending) + base.strip() for base in bases)


def _is_german_name(word: str) -> bool:
    """A name is also found in English text, and is no ordinary word in either language."""
    if _GERMAN_ENDING.fullmatch(word) or zipf(word, "de") >= 5.3:
        return False
    if not zipf(word):
        return False
    return _is_english_name(word) and not any(
        zipf(word + end, "de") > zipf(word, "de") - 1 for end in ("e", "en", "n")
    )


def _is_foreign_name(word: str, language: str) -> bool:
    return zipf(word) > max(0, zipf(word, language) - 0.5) and _is_english_name(word)


def _is_compound(word: str, language: str) -> bool:
    prefixed = regex.fullmatch(
        r"(?:un|non|re|pre|sub|multi|meta|inter|over|under|auto|de|mis|co)(.{4,})", word
    )
    return bool(prefixed and zipf(prefixed[1], language) >= 3.5)
