"""What can be told of a word without a tagger: how common it is, and which forms of it exist."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import regex

from citewiki.text.names import WORD, fold

_LISTS = tomllib.loads(files(__package__).joinpath("english.toml").read_text(encoding="utf-8"))
DETERMINERS = frozenset(_LISTS["determiners"].split())
BEFORE_VERBS = frozenset(_LISTS["before_verbs"].split())
FUNCTION_WORDS = frozenset(_LISTS["function_words"].split()) | DETERMINERS | BEFORE_VERBS
VERBS = frozenset(_LISTS["verbs"].split())
PLAIN_MODIFIERS = frozenset(_LISTS["plain_modifiers"].split())
VAGUE_NOUNS = frozenset(_LISTS["vague_nouns"].split())
NEVER_NAMES = frozenset(_LISTS["calendar_and_peoples"].split())
GENERIC = frozenset(_LISTS["broad_nouns"].split()) | VAGUE_NOUNS | PLAIN_MODIFIERS | NEVER_NAMES | VERBS

_GUESSES = {
    r"\p{Latin}": ("en", "de", "fr", "es", "pt", "it", "nl", "pl", "sv", "tr"),
    r"\p{Cyrillic}": ("ru", "uk"),
    r"[\p{Hiragana}\p{Katakana}]": ("ja",),
    r"\p{Han}": ("zh",),
}


@dataclass(frozen=True)
class Language:
    code: str

    def zipf(self, word: str) -> float:
        """3 is once in a million words, 6 once in a thousand, and 0 is unknown."""
        frequency = _frequencies(self.code).get(word.casefold().replace("’", "'"))
        return math.log10(frequency) + 9 if frequency else 0.0

    def is_function_word(self, word: str) -> bool:
        if self.code != "en":
            return self.zipf(word) >= 5.4
        return regex.sub(r"(n['’]t|['’]\w+)$", "", word.lower()) in FUNCTION_WORDS


ENGLISH = Language("en")


def language_of(text: str, stated: str) -> Language:
    """The language in which the text's words are most common."""
    sample = text[:4000]
    words = WORD.findall(sample)
    script = max(_GUESSES, key=lambda script: sum(bool(regex.match(script, word)) for word in words))
    if script == r"\p{Latin}" and sum(word in FUNCTION_WORDS for word in words if word != "a") > len(words) / 6:
        return ENGLISH
    codes = [stated] if stated and _frequencies(stated) else _GUESSES[script]
    return max(map(Language, codes), key=lambda language: sum(max(3, language.zipf(w)) for w in words))


@lru_cache(maxsize=50_000)
def can_be_verb(word: str) -> bool:
    """Whether the English word has a past or an -ing form in fair use."""
    base = fold(word)
    stems = (base.removesuffix("e"), base + base[-1], base.removesuffix("y") + "i")
    forms = max(ENGLISH.zipf(stem + ending) for stem in stems for ending in ("ed", "ing"))
    return forms > max(2.0, ENGLISH.zipf(base) - 1.3)


@lru_cache(maxsize=50_000)
def is_no_noun(word: str) -> bool:
    """Whether the English word is a verb form or an adverb that no term holds."""
    base = fold(word)
    unsuffixed = regex.sub(r"(ing|es)$", "", word)
    return (
        not VERBS.isdisjoint((base, unsuffixed, unsuffixed + "e"))
        or bool(regex.search(r"..[^e]ed$", word))
        or (word.endswith("ly") and ENGLISH.zipf(word[:-1] + "ies") < 2.5)
    )


@lru_cache(maxsize=50_000)
def is_adjective(word: str) -> bool:
    """Whether the English word has an adjective's ending or an adverb, and hardly a plural."""
    zipf = ENGLISH.zipf(word)
    if ENGLISH.zipf(word + "s") > max(1.5, zipf - 1.2):
        return False
    ending = regex.search(r"..(al|ic|ous|ive|[ai]ble|ful|less|ish|ian|ese|ary|ory|est|ward|[ae]nt)$", word)
    return bool(ending and zipf) or ENGLISH.zipf(word + "ly") > max(1.5, zipf - 2)


@cache
def _frequencies(code: str) -> Mapping[str, float]:
    import wordfreq

    # Only English needs its rare words, and each large list takes tens of megabytes.
    size = "large" if code == "en" else "small"
    known = code in wordfreq.available_languages(size)
    return dict(wordfreq.get_frequency_dict(code, size)) if known else {}
