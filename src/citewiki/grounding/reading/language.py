"""Telling a sentence's language."""

from collections import defaultdict
from functools import cache, lru_cache

import regex

from citewiki.text.frequency import zipf

_PROSE_WORD = regex.compile(r"(?<![\w./-])\p{L}[\p{Ll}\p{M}\p{Lo}]*(?![\w/]|\.\w)")
_UNSPACED_SCRIPTS = (
    ("ja", regex.compile(r"[\p{Hiragana}\p{Katakana}]"), 0.3),
    ("zh", regex.compile(r"\p{Han}"), 1.0),
    ("ko", regex.compile(r"\p{Hangul}"), 1.0),
    ("th", regex.compile(r"\p{Thai}"), 1.0),
)
_RAREST_TELLING_ZIPF = 4.0
_ENGLISH_HEAD_START = 1.0


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """An ISO 639-1 code. Latin text that gives no sign of another language counts as English."""
    latin_words = len(regex.findall(r"\b[a-z]{2,}\b", text))
    for language, script, share in _UNSPACED_SCRIPTS:
        if len(script.findall(text)) > latin_words * share:
            return language
    words = _PROSE_WORD.findall(text)
    # Capitals mark names, which belong to no language.
    telling = [word.casefold() for word in words[:1] + [word for word in words[1:] if not word.istitle()]]
    if _is_plainly_english(telling):
        return "en"
    scores: dict[str, float] = defaultdict(float)
    cyrillic = len(regex.findall(r"\p{Cyrillic}", text)) > len(regex.findall("[a-z]", text))
    scores["ru" if cyrillic else "en"] = _ENGLISH_HEAD_START
    for language, weights in _common_words().items():
        scores[language] += sum(weights.get(word, 0.0) for word in telling)
    return max(scores, key=scores.__getitem__)


def _is_plainly_english(words: list[str]) -> bool:
    known = [word for word in words if zipf(word) >= _RAREST_TELLING_ZIPF]
    return len(known) >= 0.7 * len(words) and any(len(word) > 2 and zipf(word) > 6 for word in known)


@cache
def _common_words() -> dict[str, dict[str, float]]:
    """Each language's commonest words. wordfreq lists them in bands of 0.01, from Zipf 9 downward."""
    import wordfreq

    bands = round((9 - _RAREST_TELLING_ZIPF) * 100)
    return {
        language: {
            word: (bands - rank) / 100 + 0.5
            for rank, band in enumerate(wordfreq.read_cBpack(path)[:bands])
            for word in band
        }
        for language, path in sorted(wordfreq.available_languages("small").items())
        if language not in ("zh", "ja", "ko")
    }
