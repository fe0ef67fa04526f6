"""What can be told of a word without a tagger, by how common it is and which forms of it exist."""

import tomllib
from functools import lru_cache
from importlib.resources import files

import regex

from citewiki.text.frequency import zipf
from citewiki.text.names import fold

_LISTS = tomllib.loads(
    files("citewiki.llm.backends.builtin").joinpath("words.toml").read_text(encoding="utf-8")
)


def _words(*lists: str) -> frozenset[str]:
    return frozenset(word for name in lists for word in _LISTS[name].split())


DETERMINERS = _words("determiners")
ARTICLES = _words("articles")
BEFORE_VERBS = _words("before_verbs")
FUNCTION_WORDS = _words("function_words", "determiners", "before_verbs")
PLAIN_MODIFIERS = _words("plain_modifiers")
VAGUE_NOUNS = _words("vague_nouns")
LABELS = _words("labels")
GENERIC = _words("broad_nouns", "vague_nouns", "labels", "plain_modifiers", "never_names", "verbs")
CHINESE_FUNCTION_WORDS = _words("chinese_function_words")
_VERBS = _words("verbs")


@lru_cache(maxsize=50_000)
def is_function_word(word: str, language: str = "en") -> bool:
    if language != "en":
        return zipf(word, language) >= 5.5 and not (language == "de" and word.istitle() and len(word) > 6)
    return regex.sub(r"(n['’]t|['’](s|re|ve|ll|d|m))$", "", word.lower()) in FUNCTION_WORDS


@lru_cache(maxsize=50_000)
def can_be_verb(word: str) -> bool:
    """Whether the English word has a past or an -ing form in fair use."""
    base = fold(word)
    stems = (base.removesuffix("e"), base + base[-1:], base.removesuffix("y") + "i")
    return max(zipf(stem + end) for stem in stems for end in ("ed", "ing")) > max(2.0, zipf(base) - 1.3)


@lru_cache(maxsize=50_000)
def is_no_noun(word: str) -> bool:
    """Whether the English word is a verb form or an adverb that no term holds."""
    stem = regex.sub(r"(ing|es)$", "", word)
    return (
        not _VERBS.isdisjoint((fold(word), stem, stem + "e"))
        or bool(regex.search(r"[aeiouy].*[^e]ed$", word))
        or (word.endswith("ly") and zipf(word[:-1] + "ies") < 2.5)
    )


def has_plural(word: str, gap: float = 1.2) -> bool:
    """Whether the plural is at most `gap` Zipf points rarer."""
    plurals = (word + "s", word + "es", word.removesuffix("y") + "ies")
    return max(map(zipf, plurals)) > max(1.5, zipf(word) - gap)


@lru_cache(maxsize=50_000)
def is_adjective(word: str) -> bool:
    """Whether the English word has an adjective's ending or an adverb, and hardly a plural."""
    if word.endswith(("able", "ible", "less")) and not has_plural(word):
        return True
    ending = regex.search(r"..(al|ic|ous|ive|ful|ish|ian|ese|ary|ory|est|ward|[^m][ae]nt)$", word)
    has_adverb = zipf(word + "ly") > max(1.5, zipf(word) - 2)
    return (has_adverb or bool(ending and zipf(word) > 2.5)) and not has_plural(word)


def is_ordinary(word: str) -> bool:
    """Whether the English word is in use without a capital. A common name has a possessive, and no plural."""
    base = fold(word)
    if zipf(base) < 3.3:
        return zipf(word) > 2 and word.endswith(("ed", "ing", "able"))
    inflects = has_plural(base, gap=1.8) or can_be_verb(base) or is_adjective(word) or is_no_noun(word)
    lacks_possessive = zipf(word) > 4.2 and zipf(word + "'s") < zipf(word) - 2.4
    return inflects or lacks_possessive or word.endswith("ing") or zipf(word) > 5.5


def singular(name: str) -> str:
    """Of an English term or an abbreviation; "Rolling Stones" and "setuptools" stay as they are."""
    last = regex.split(r" (?!.* )|(?<=\b(?:co|non|post|pre|sub))-", name)[-1]
    if len(last) > 2 and last.endswith("s") and last[:-1].isupper():
        return name[:-1]
    known = last.isalpha() and last.islower() and zipf(fold(last)) > max(1.0, zipf(last) - 1)
    return name.removesuffix(last) + fold(last) if known and last.endswith("s") else name
